#include "cli/input/label_selector.hpp"

#include <algorithm>
#include <string>

namespace jobflow::cli {
namespace {

std::string without_spaces(std::string_view text) {
  std::string packed(text);
  std::erase(packed, ' ');
  return packed;
}

bool matches_term(const json::Value& labels, std::string_view term) {
  term.remove_prefix(std::min(term.find_first_not_of(' '), term.size()));
  if (term.starts_with('!')) return json::at(labels, without_spaces(term.substr(1))).IsNull();
  const std::string_view key = term.substr(0, term.find_first_of(" =!"));
  const json::Value& label = json::at(labels, key);
  const std::string rest = without_spaces(term.substr(key.size()));
  if (rest.empty()) return key.empty() || !label.IsNull();
  const std::size_t start = rest.find_last_of("=(") + 1;
  const std::string values = "," + rest.substr(start, rest.find(')') - start) + ",";
  const bool is_among = !label.IsNull() && values.find("," + std::string(json::text(label)) + ",") != std::string::npos;
  return is_among != (rest.starts_with('!') || rest.starts_with("notin"));
}

}  // namespace

bool matches_selector(const json::Value& labels, std::string_view selector) {
  while (!selector.empty()) {
    std::size_t end = selector.find_first_of(",(");
    if (end != std::string_view::npos && selector[end] == '(') end = selector.find(',', selector.find(')', end));
    if (!matches_term(labels, selector.substr(0, end))) return false;
    selector.remove_prefix(end == std::string_view::npos ? selector.size() : end + 1);
  }
  return true;
}

}  // namespace jobflow::cli
