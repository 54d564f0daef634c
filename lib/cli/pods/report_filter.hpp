// Leaves out of a log the lines in which the helper hands long outputs to the operator.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace jobflow::cli {

// The filter holds text back only while that may yet be such a line, or the empty line that the helper puts before
// them.
class ReportFilter {
 public:
  explicit ReportFilter(bool has_timestamps) : has_timestamps_(has_timestamps) {}

  std::string feed(std::string_view piece);
  std::string finish();

 private:
  enum class Line : std::uint8_t { Undecided, Kept, Dropped };

  std::string decide();

  bool has_timestamps_;
  Line line_ = Line::Undecided;
  std::string start_;       // the start of a line that is still undecided
  std::string empty_line_;  // an empty line that came just before it
};

}  // namespace jobflow::cli
