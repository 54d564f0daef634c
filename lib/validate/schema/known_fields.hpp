// The names and types of the fields that flows, templates, jobs and pods have.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace jobflow::validate {

enum class Shape : std::uint8_t { One, List, Map };

struct KnownField {
  std::string_view name;
  // Of its value, or of each item or entry. Empty if that is not described. Besides the types that have fields, there
  // are string, integer, boolean, quantity and object.
  std::string_view type;
  Shape shape = Shape::One;
};

inline constexpr std::string_view step_type = "JobFlow.spec.flows";

// Null for a type that is not described. The roots are JobFlow and JobTemplate. JobSpec stands for VolcanoJobSpec,
// BatchJobSpec or JobSetSpec, whichever the step runs. No type contains itself.
const std::vector<KnownField>* known_fields(std::string_view type);

}  // namespace jobflow::validate
