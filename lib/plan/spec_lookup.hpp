// Finds steps in a spec that may be invalid, and that the record may not follow yet.
#pragma once

#include <unordered_map>

#include "api/record.hpp"

namespace jobflow::plan {

class SpecLookup {
 public:
  explicit SpecLookup(const api::FlowSpec& spec) : spec_(spec) {}

  const api::Step* find(api::StepKey key) {
    if (steps_.empty()) {
      for (const api::Step& step : spec_.steps) steps_.emplace(api::step_key(step.name), &step);
    }
    const auto found = steps_.find(key);
    return found == steps_.end() ? nullptr : found->second;
  }

 private:
  const api::FlowSpec& spec_;
  std::unordered_map<api::StepKey, const api::Step*> steps_;
};

}  // namespace jobflow::plan
