// YAML or JSON text, read as kubectl reads it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "json/json.hpp"

namespace jobflow::json {

// Limits on one input text. The last two count each alias as if it were expanded. Nesting is limited to max_depth.
inline constexpr std::size_t max_yaml_size = std::size_t{8} << 20U;
inline constexpr std::size_t max_yaml_values = 2'000'000;
inline constexpr std::size_t max_yaml_expanded_size = std::size_t{64} << 20U;

// what() gives the cause without the line.
struct YamlError : ParseError {
  YamlError(int at_line, const std::string& cause) : ParseError(cause), line(at_line) {}
  int line;  // from 1
};

struct YamlNode;

// An unquoted key or value that YAML reads as something other than its text: 010 means 8, and NO means false.
struct YamlReading {
  int line = 0;
  std::string written;
  std::string read;
};

class YamlDocument {
 public:
  explicit YamlDocument(std::shared_ptr<const YamlNode> root);

  const Value& value() const { return value_; }
  // The line, from 1, of a field such as `spec.flows[2].name` or `metadata.labels[example.com/team]`. For an absent
  // field it is the line of the nearest enclosing field.
  int line_of(std::string_view path) const;
  // Finds the keys and values, at any depth of that field, that YAML reads as something other than their text.
  std::vector<YamlReading> readings_in(std::string_view path) const;

 private:
  std::shared_ptr<const YamlNode> root_;
  Document value_;
};

// Returns the documents that are not empty. Scalars follow YAML 1.1, so `on` is true and `010` is 8. Throws YamlError.
std::vector<YamlDocument> parse_yaml(std::string_view text);

}  // namespace jobflow::json
