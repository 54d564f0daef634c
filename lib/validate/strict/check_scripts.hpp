// Refuses a parameter or an item that would become shell code.
#pragma once

#include "model/flow.hpp"

namespace jobflow::validate {

// Adds to the flow's errors. It sees only the commands that the flow itself holds, and the values that are known before
// it runs. Other cases are found when a job is rendered.
void check_scripts(model::Flow& flow);

}  // namespace jobflow::validate
