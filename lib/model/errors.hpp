// Validation errors in Kubernetes' own form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::model {

enum class ErrorType : std::uint8_t {
  Required,
  Invalid,
  TypeInvalid,
  NotFound,
  Duplicate,
  NotSupported,
  Forbidden,
  TooLong,
  TooMany
};

struct FieldError {
  ErrorType type = ErrorType::Invalid;
  std::string path;   // spec.flows[2].dependsOn.targets[0]
  std::string value;  // as it is shown: quoted if it is a text. May be empty.
  std::string detail;

  bool operator==(const FieldError&) const = default;
};

using Errors = std::vector<FieldError>;

// Validation stops at about this many errors, which bounds its time and memory. That still allows one for each step.
inline constexpr std::size_t max_errors = 5000;

// Whether the error says that the object as a whole is too large to store.
inline bool reports_size(const FieldError& error) {
  return error.type == ErrorType::TooLong && error.path == "spec";
}

// The error without its path, such as: Not found: "prep"
std::string error_body(const FieldError& error);
// The whole error, such as: spec.flows[2].dependsOn.targets[0]: Not found: "prep"
std::string to_string(const FieldError& error);
// Joins the errors into one line of at most `limit` bytes, which ends by counting those that did not fit.
std::string to_string(const Errors& errors, std::size_t limit);
// The reason of a cause in a Status, such as FieldValueNotFound.
std::string_view cause_reason(ErrorType type);
// Prepares a text for FieldError::value: quotes it, and cuts it if it is longer than any name can be.
std::string shown(std::string_view text);

}  // namespace jobflow::model
