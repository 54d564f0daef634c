#include "jobs/pod_status/output_file.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>

#include "json/json.hpp"
#include "json/source.hpp"
#include "model/pipeline/reference.hpp"

namespace jobflow::jobs {
namespace {

constexpr std::string_view spaces = " \t\r\n";

bool is_among(std::string_view name, std::span<const std::string> names) {
  return std::ranges::find(names, name) != names.end();
}

// On their way to the operator, bytes that are not UTF-8 are replaced by U+FFFD.
WrittenOutput checked_for_encoding(std::string text, std::string_view source) {
  const bool intact = source.find("\uFFFD") == std::string_view::npos && utf8::is_valid(text.begin(), text.end());
  return {std::move(text), intact ? "" : "it is not UTF-8; encode it, for example with base64"};
}

void read_object(std::string_view content, std::span<const std::string> names, OutputFile& file) {
  for (const auto& [name, source] : json::split_source(content)) {
    if (is_among(name, names) && source != "null")
      file.outputs[name] = checked_for_encoding(json::source_as_text(source), source);
  }
}

// A line with `=` is mostly an output that the step does not declare. But file names such as dt=01 have one too, and so
// does the end of base 64 that was wrapped.
bool may_continue(std::string_view line, std::string_view value) {
  constexpr std::size_t shortest_wrapped_line = 60;
  const std::size_t sign = line.find('=');
  if (sign == std::string_view::npos) return line.find_first_not_of(spaces) != std::string_view::npos;
  const bool ends_in_padding = line.find_first_not_of('=', sign) == std::string_view::npos;
  std::string name(line.substr(0, sign));
  std::ranges::replace(name, '.', '_');  // as in val.loss
  return !model::is_value_name(name) || value.starts_with(line.substr(0, sign + 1)) ||
         (ends_in_padding && value.size() >= shortest_wrapped_line);
}

void read_lines(std::string_view content, std::span<const std::string> names, OutputFile& file) {
  std::string latest;
  for (int number = 1; !content.empty(); ++number) {
    std::string_view line = content.substr(0, content.find('\n'));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);

    const std::size_t sign = line.find('=');
    if (sign != std::string_view::npos && is_among(line.substr(0, sign), names)) {
      latest = line.substr(0, sign);
      file.outputs[latest] = checked_for_encoding(std::string(line.substr(sign + 1)), line);
    } else if (!latest.empty() && may_continue(line, file.outputs[latest].text)) {
      file.outputs[latest].flaw = fmt::format(
          "line {} {}, so it may be the rest of that value; write a value of several lines in a JSON object", number,
          sign == std::string_view::npos ? "has no `=`" : "is no declared output");
      return;
    }
  }
}

}  // namespace

OutputFile parse_output_file(std::string_view content, std::span<const std::string> names) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (content.starts_with(byte_order_mark)) content.remove_prefix(byte_order_mark.size());
  OutputFile file;
  if (content.substr(std::min(content.find_first_not_of(spaces), content.size())).starts_with('{')) {
    try {
      read_object(content, names, file);
      return file;
    } catch (const json::ParseError& error) {
      file.json_error = error.what();
    }
  }
  read_lines(content, names, file);
  return file;
}

}  // namespace jobflow::jobs
