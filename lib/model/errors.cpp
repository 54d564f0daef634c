#include "model/errors.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"

namespace jobflow::model {
namespace {

struct Wording {
  std::string_view text;
  std::string_view reason;
};

Wording wording(ErrorType type) {
  constexpr std::array<Wording, 9> by_type = {{{"Required value", "FieldValueRequired"},
                                               {"Invalid value", "FieldValueInvalid"},
                                               {"Invalid value", "FieldValueTypeInvalid"},
                                               {"Not found", "FieldValueNotFound"},
                                               {"Duplicate value", "FieldValueDuplicate"},
                                               {"Unsupported value", "FieldValueNotSupported"},
                                               {"Forbidden", "FieldValueForbidden"},
                                               {"Too long", "FieldValueTooLong"},
                                               {"Too many", "FieldValueTooMany"}}};
  return by_type.at(static_cast<std::size_t>(type));
}

std::string count_of_rest(std::size_t count) {
  return count == 0 ? "" : fmt::format("; and {} more {}", count, count == 1 ? "error" : "errors");
}

}  // namespace

std::string error_body(const FieldError& error) {
  std::string body(wording(error.type).text);
  if (!error.value.empty()) body.append(": ").append(error.value);
  if (!error.detail.empty()) body.append(": ").append(error.detail);
  return printable(body);
}

std::string to_string(const FieldError& error) {
  return error.path.empty() ? error_body(error) : printable(error.path) + ": " + error_body(error);
}

std::string to_string(const Errors& errors, std::size_t limit) {
  if (errors.empty()) return {};
  // The first error is always shown, in part if need be.
  const std::size_t reserved = count_of_rest(errors.size() - 1).size();
  std::string line = shorten(to_string(errors.front()), limit > reserved ? limit - reserved : limit);
  std::size_t listed = 1;
  for (; listed < errors.size(); ++listed) {
    const std::string next = "; " + to_string(errors[listed]);
    if (line.size() + next.size() + count_of_rest(errors.size() - listed - 1).size() > limit) break;
    line += next;
  }
  return shorten(line + count_of_rest(errors.size() - listed), limit);
}

std::string_view cause_reason(ErrorType type) {
  return wording(type).reason;
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest_name = 253;
  return quote(shorten(text, longest_name));
}

}  // namespace jobflow::model
