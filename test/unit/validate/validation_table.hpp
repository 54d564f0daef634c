// Tables of inputs, each with exactly the errors that it must have.
#pragma once

#include <catch2/catch.hpp>

#include "support/flow_text.hpp"
#include "validate/validate.hpp"

namespace jobflow::testing {

struct Row {
  std::string input;
  std::string_view errors;  // as brief() gives them; empty for an input that is valid
};

// "flows[0].name Required, suspend TypeInvalid", with `prefix` taken off each path that has it.
inline std::string brief(const model::Errors& errors, std::string_view prefix = {}) {
  std::string text;
  for (const model::FieldError& error : errors) {
    const std::string_view type = model::cause_reason(error.type).substr(std::string_view("FieldValue").size());
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ",
                        error.path.substr(error.path.starts_with(prefix) ? prefix.size() : 0), type);
  }
  return text;
}

inline model::Errors errors_of(std::string_view spec, const validate::ValidationOptions& options = {}) {
  return validate::read_flow(flow_with(spec), options).errors;
}

template <class Validate>
void check_rows(std::string_view prefix, const Validate& validate, std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    INFO(row.input.substr(0, 400));
    CHECK(brief(validate(row.input), prefix) == row.errors);
  }
}

// Each input takes the place of the `@` in `spec`.
inline void check_specs(std::string_view spec, std::string_view prefix, std::initializer_list<Row> rows) {
  const auto validate = [&](const std::string& input) {
    return errors_of(std::string(spec).replace(spec.find('@'), 1, input));
  };
  check_rows(prefix, validate, rows);
}

}  // namespace jobflow::testing
