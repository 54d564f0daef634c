// A step's `if`.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/values/reference.hpp"
#include "model/values/short_form.hpp"

namespace jobflow::model {

// Empty unless the text is a finite number, with nothing but white space around it.
std::optional<double> parse_number(std::string_view text);

// The first that does not hold, in words: `"9.5" is not above "10"`. Throws InvalidValue.
std::optional<std::string> first_unmet(std::span<const Requirement> requirements, const Resolve& resolve);

}  // namespace jobflow::model
