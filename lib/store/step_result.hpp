// Writes and reads a StepResult, the object that holds a cached result. Its form must stay readable across releases.
#pragma once

#include "json/json.hpp"
#include "model/step_result.hpp"

namespace jobflow::store {

std::string encode_result(const model::StepResult& result);
// Returns nothing if the object holds no usable result.
std::optional<model::StepResult> decode_result(const json::Value& object);

}  // namespace jobflow::store
