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

// Validation stops at about this many errors, which bounds its time and memory. Each step may still have a mistake.
inline constexpr std::size_t max_errors = 5000;

// The object as a whole is too large to store.
inline bool reports_size(const FieldError& error) {
  return error.type == ErrorType::TooLong && error.path == "spec";
}

// Not found: "prep"
std::string error_body(const FieldError& error);
// spec.flows[2].dependsOn.targets[0]: Not found: "prep"
std::string to_string(const FieldError& error);
// On one line of at most `limit` bytes, which ends by counting the errors that did not fit.
std::string to_string(const Errors& errors, std::size_t limit);
// The reason of a cause in a Status, such as FieldValueNotFound.
std::string_view cause_reason(ErrorType type);
// A text as FieldError::value: quoted, and cut if it is longer than any name.
std::string shown(std::string_view text);

}  // namespace jobflow::model
