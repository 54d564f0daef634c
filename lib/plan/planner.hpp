// Decides what a flow does next. Pure: no I/O, no clock, no JSON.
#pragma once

#include <memory>

#include "model/pipeline/reference.hpp"
#include "model/status.hpp"
#include "plan/observe/findings.hpp"
#include "plan/pass/pass.hpp"

namespace jobflow::plan {

class Nodes;
class Scheduler;

// What goes into the job of a start. `values` lasts until the next pass.
struct NextJob {
  model::AttemptRecord attempt;
  model::Item item;
  model::Resolve values;
  std::string made_by_targets;               // what its targets made, for its cache key or those in its sub-flow
  std::string previous_attempt;              // with `cache`: its last attempt, as a StepResult names it
  const model::Job* edited_child = nullptr;  // the child flow that the attempt keeps, in place of making one
  bool must_run = false;                     // its `rerun` was raised
};

// Each flow has its own Planner. The first pass, one that applies an edit and one that reads a list walk the whole
// flow; any other looks only at what has changed. Make a new Planner whenever the record is replaced, or the same
// generation is decoded again.
class Planner {
 public:
  Planner();
  ~Planner();
  Planner(Planner&&) noexcept;
  Planner& operator=(Planner&&) noexcept;

  // Brings `record` up to date with the jobs and the spec, and says what to do.
  Plan pass(const Inputs& inputs, model::Record& record);

  // The functions below rely on the last pass. This one says what goes into the job of a start that the pass has named.
  NextJob next_job(const Inputs& inputs, model::Record& record, model::NodeId node) const;
  // The node's item, or an empty one if the node is not an item of the present spec.
  model::Item item_of(model::NodeId node) const;
  // How many items the list of the node's step has, or 0 if it does not fan out.
  std::size_t list_size_of(model::NodeId node) const;
  // Marks the node as succeeded with a stored result, which must have that job's key, so that it needs no job.
  void reuse(const Inputs& inputs, model::Record& record, model::NodeId node, const model::StepResult& result);
  // Builds the flow's status. The `since` of every condition is the present time.
  model::Status describe(const Inputs& inputs, model::Record& record, const Plan& plan) const;
  // Every item of a step, where describe() names only some.
  std::vector<model::ItemStatus> describe_items(const Inputs& inputs, model::Record& record,
                                                model::StepIndex step) const;

 private:
  struct RefusedEdit;

  bool follow_spec(Pass& pass, std::span<const model::NodeId> changed);
  void run_scheduler(Pass& pass, std::span<const model::NodeId> changed);
  void begin_scheduling(Pass& pass, std::shared_ptr<Nodes> nodes);
  bool try_edit(Pass& pass);
  void list_missing_jobs(Pass& pass, std::span<const model::NodeId> changed);

  bool first_pass_ = true;
  bool may_have_blocks_ = true;
  std::unique_ptr<Scheduler> scheduler_;  // null while the spec is not followed
  std::unique_ptr<RefusedEdit> refused_;  // the last refusal, kept so that it is not worked out at each pass
  std::set<model::NodeId> missing_jobs_;
  std::vector<model::NodeId> postponed_;  // changes that the scheduler has yet to hear of
  bool templates_changed_ = false;
  FindingIntake findings_;
};

}  // namespace jobflow::plan
