// Warns where the outputs of a flow's items are unlikely to fit in its record, or a job's pods on one node.
#pragma once

#include "model/flow.hpp"

namespace jobflow::validate {

model::Errors room_warnings(const model::Flow& flow);

}  // namespace jobflow::validate
