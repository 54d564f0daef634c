// Enters attempts in the record. A job is recorded only once it is known to exist, so the same code serves after an
// ordinary create and after a crash.
#pragma once

#include <unordered_map>

#include "model/flow.hpp"
#include "model/record/record.hpp"

namespace jobflow::plan {

// Finds steps in a spec that may be invalid, and that the record may not follow yet.
class StepLookup {
 public:
  explicit StepLookup(const model::FlowSpec& spec) : spec_(spec) {}
  const model::Step* find(model::NodeId id);

 private:
  const model::FlowSpec& spec_;
  std::unordered_map<model::NodeId, const model::Step*> steps_;  // filled at the first use
};

void record_new_jobs(model::Record& record, const model::Flow& flow, std::vector<const model::Job*> unrecorded);

// Records a first attempt that Volcano's controller made, with today's definition and edges.
void record_adopted(model::Record& record, StepLookup& steps, const std::string& step, std::string job);

// Until a valid spec has been applied, lists the record's own nodes as its steps, so that the status shows their jobs.
void list_steps_without_spec(model::Record& record);

}  // namespace jobflow::plan
