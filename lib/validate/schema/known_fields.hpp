// The names and types of the fields that flows, templates, jobs and pods have.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace jobflow::validate {

enum class Shape : std::uint8_t { One, List, Map };

struct KnownField {
  std::string_view name;
  // The type of the field's value, or of each item or entry. It is string, integer, boolean, quantity, object, or a
  // type that known_fields() describes. Empty if the type is not described.
  std::string_view type;
  Shape shape = Shape::One;
};

inline constexpr std::string_view step_type = "JobFlow.spec.flows";

// Returns the fields of a type, or null if it is not described. The root types are JobFlow and JobTemplate. JobSpec
// stands for VolcanoJobSpec, BatchJobSpec or JobSetSpec, whichever the step runs. No type contains itself.
const std::vector<KnownField>* known_fields(std::string_view type);

}  // namespace jobflow::validate
