#include "json/yaml_text.hpp"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <iterator>

#include "json/yaml.hpp"

namespace jobflow::json {
namespace {

constexpr std::string_view separator = "---";
constexpr std::string_view document_end = "...";

bool says_nothing(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r");
  return first == std::string_view::npos || text[first] == '#';
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[second ? at + 1 : at]); };
    units += static_cast<char16_t>(byte(!big_endian) << 8U | byte(big_endian));
  }
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    throw YamlError(1 + static_cast<int>(std::ranges::count(text, '\n')), "the text is not UTF-16");
  }
  return text;
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(bytes.substr(2), true);
  return std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

std::string with_plain_lines(std::string_view text) {
  std::string result;
  bool ended = false;
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);

    const bool separates = line.starts_with(separator);
    if (line.find("\r---") != std::string_view::npos || (separates && line.find('\r') != std::string_view::npos)) {
      throw YamlError(number, "kubectl cannot split documents whose lines end in a lone CR");
    }
    if (separates && !says_nothing(line.substr(separator.size()))) {
      throw YamlError(number, "only a comment may follow --- on its line");
    }
    if (ended && !separates && !says_nothing(line)) {
      throw YamlError(number, "kubectl passes over a document that does not start with ---");
    }
    ended = !separates && (ended || line == document_end);
    std::ranges::replace_copy(line, std::back_inserter(result), '\r', '\n');
    result += '\n';
  }
  return result;
}

}  // namespace jobflow::json
