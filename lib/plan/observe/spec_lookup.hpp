// Finds steps in a spec that may be invalid, and that the record may not follow yet.
#pragma once

#include <unordered_map>

#include "model/record.hpp"

namespace jobflow::plan {

class SpecLookup {
 public:
  explicit SpecLookup(const model::FlowSpec& spec) : spec_(spec) {}

  const model::Step* find(model::StepKey key) {
    if (steps_.empty()) {
      for (const model::Step& step : spec_.steps) steps_.emplace(model::step_key(step.name), &step);
    }
    const auto found = steps_.find(key);
    return found == steps_.end() ? nullptr : found->second;
  }

 private:
  const model::FlowSpec& spec_;
  std::unordered_map<model::StepKey, const model::Step*> steps_;
};

}  // namespace jobflow::plan
