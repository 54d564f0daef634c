// When a stored result may take the place of a job, and what a step's key takes from its targets.
#pragma once

#include "plan/expand/nodes.hpp"
#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// A retry is never replaced.
inline bool may_reuse(const model::Step& step, const model::NodeRecord& node) {
  return step.has_cache() && !node.has_run() && !node.must_run;
}
// Whether its next start makes no job, but looks a result up or takes one.
bool asks_store(const Pass& pass, const model::Step& step, const model::NodeRecord& node);
// Whether it is young enough for the step, and has the step's outputs and artifacts and no others.
bool serves(const model::StepResult& result, const model::Step& step, model::Time now);

// Tells the node's latest attempt from those of every other node and flow. A stored format.
std::string latest_attempt_name(const model::Flow& flow, const model::NodeRecord& node);

// Records the success, and names the result in the plan if its step has `cache`.
void record_success(Pass& pass, const model::Job& job, const model::TextMap& outputs);

// Says what a node's targets have made, for its cache key. It lasts as long as the nodes that it is asked about.
class MadeByTargets {
 public:
  // A stored format.
  std::string of(const Node& node, std::string_view flow_uid);

 private:
  std::string made_by(const Node& target, std::string_view flow_uid);

  std::map<const Group*, std::string> of_items_;  // of each step that has fanned out and succeeded
};

}  // namespace jobflow::plan
