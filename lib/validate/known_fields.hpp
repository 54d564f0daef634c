// The names of the fields that flows, templates, jobs and pods have.
#pragma once

#include <string_view>
#include <vector>

namespace jobflow::validate {

struct KnownField {
  std::string_view name;
  std::string_view type;  // of its value, or of each item of a list. Empty if that is not described.
};

// Null for a type that is not described. The roots are JobFlow and JobTemplate. JobSpec stands for VolcanoJobSpec,
// BatchJobSpec or JobSetSpec, whichever the step runs. No type contains itself.
const std::vector<KnownField>* known_fields(std::string_view type);

}  // namespace jobflow::validate
