// When a stored result may take the place of a job, and what a step's key takes from its targets.
#pragma once

#include "plan/expand/nodes.hpp"
#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// Whether a stored result may replace the node's job. It never replaces a retry, or a rerun that the user asked for.
inline bool may_reuse(const model::Flow& flow, const model::Step& step, const model::NodeRecord& node) {
  return step.has_cache() && !node.has_run() && !node.must_run && !flow.spec.short_form->caller.must_run;
}
// Whether the node's next start will look up or take a stored result, and so makes no job.
bool asks_store(const Pass& pass, const model::Step& step, const model::NodeRecord& node);
// Whether the result is young enough for the step, and has exactly the step's outputs and artifacts.
bool serves(const model::StepResult& result, const model::Step& step, model::Time now);

// A name for the node's latest attempt that is unique across nodes and flows. StepResults hold it, so it must not
// change.
std::string latest_attempt_name(const model::Flow& flow, const model::NodeRecord& node);

// Records the job's success. If its step has `cache`, this also adds the result to the plan, to be stored.
void record_success(Pass& pass, const model::Job& job, const model::TextMap& outputs);

// Describes what a node's targets have made, for its cache key. It remembers answers, so it must not outlive the Nodes.
class MadeByTargets {
 public:
  // Cache keys are hashed from this text, so a change to its form would make stored results unreachable.
  std::string of(const Node& node, std::string_view flow_uid);

 private:
  std::string made_by(const Node& target, std::string_view flow_uid);

  std::map<const Group*, std::string> of_items_;  // the answer for each step that has fanned out and succeeded
};

}  // namespace jobflow::plan
