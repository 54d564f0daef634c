// Gives a step's `script` to its first container as a file. The text travels in an annotation of the pod, which the
// downward API turns into that file, so it needs neither a ConfigMap nor the helper.
#pragma once

#include "json/json.hpp"
#include "values/filled_step.hpp"

namespace jobflow::jobs {

void add_script(json::Editor pod_template, std::string_view script, const values::FilledStep& filled);

}  // namespace jobflow::jobs
