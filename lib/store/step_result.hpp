// A StepResult object. A stored format.
#pragma once

#include "json/json.hpp"
#include "model/step_result.hpp"

namespace jobflow::store {

std::string encode_result(const model::StepResult& result);
// Empty if the object is none.
std::optional<model::StepResult> decode_result(const json::Value& object);

}  // namespace jobflow::store
