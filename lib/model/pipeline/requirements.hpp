// Evaluates the entries of a step's `if`.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/pipeline/decimal.hpp"
#include "model/pipeline/reference.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::model {

// Describes the first entry that does not hold: `"9.5" is not above "10"`. An entry that uses a missing output does not
// hold, whatever its operator. Throws InvalidValue.
std::optional<std::string> first_unmet(std::span<const Requirement> requirements, const Resolve& resolve);

}  // namespace jobflow::model
