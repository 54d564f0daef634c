// Collects a verdict's warnings as lines that the API server passes on whole. The server would cut long ones, and drop
// one that holds a newline.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::admission {

// Lines that the API server passes on whole. It would cut long ones, and drop one that holds a newline.
class Warnings {
 public:
  static constexpr std::size_t max_line_bytes = 256;
  static constexpr std::size_t max_total_bytes = 4096;

  // Add what matters most first: lines that do not fit are only counted.
  void add(std::string_view line);
  // Adds the first few lines, and then a count of the rest, such as "and 7 more unknown fields".
  void add_some(std::span<const std::string> lines, std::string_view plural);

  std::vector<std::string> lines() const;

 private:
  std::vector<std::string> lines_;
  std::size_t bytes_ = 0;
  std::size_t left_out_ = 0;
};

}  // namespace jobflow::admission
