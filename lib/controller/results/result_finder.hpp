// Looks for a StepResult before a step with `cache` gets a job. A lookup that fails counts as a miss.
#pragma once

#include "controller/act/launch_table.hpp"
#include "controller/flow_context.hpp"

namespace jobflow::controller {

class ResultFinder {
 public:
  using Key = std::function<std::string()>;
  // Takes the result in place of the job. False if the step may not reuse it after all.
  using Reuse = std::function<bool(const model::StepResult&)>;

  ResultFinder(const FlowContext& context, LaunchTable& launches) : context_(context), launches_(launches) {}

  // True once it is known that the node needs a job. Until then, each call takes the search a step further.
  bool needs_job(const model::NodeRecord& node, const model::Step& step, const Key& key, const Reuse& reuse);

 private:
  void look_up(model::NodeId node, model::Attempt attempt, const Key& key);
  void note_answer(model::NodeId node, model::Attempt attempt, std::optional<model::StepResult> found);

  const FlowContext& context_;
  LaunchTable& launches_;
};

}  // namespace jobflow::controller
