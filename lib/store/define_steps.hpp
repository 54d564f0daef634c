// Hashes what each step runs. A stored format: a change to it would rerun users' steps.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::store {

// Sets the `definition` of each step of `flow`, which must have been read from `object`.
void define_steps(const json::Value& object, model::Flow& flow);

}  // namespace jobflow::store
