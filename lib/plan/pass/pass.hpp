// What the planner's units share during one pass.
#pragma once

#include "plan/pass/plan.hpp"

namespace jobflow::plan {

// How much work a pass may put into `if`s and backlogs before it leaves the rest to the next. The unit is about a
// nanosecond, but it is counted and not timed, so that equal inputs give equal plans.
inline constexpr std::size_t max_work = 50'000'000;

struct Pass {
  const Inputs& in;
  model::Record& record;
  Plan& out;
  mutable std::size_t work = 0;

  const model::FlowSpec& spec() const { return in.flow.spec; }
  // Whether the spec has a generation that the record has yet to take in.
  bool is_edited() const;
  bool has_worked_enough() const { return work >= max_work; }

  // Whether `stop` is set, or the flow's `timeout` has passed.
  bool interrupted() const { return spec().stop || record.flow().timed_out(); }
  // Whether `suspend` holds starts back. It gives way to `stop`, since a stopped flow ends only after its handlers.
  bool suspended() const { return spec().suspend && !spec().stop; }
  // A suspended flow cancels a job only if it is interrupted, or the job's attempt has failed.
  bool may_cancel(const model::NodeRecord& node) const { return !spec().suspend || interrupted() || node.aborted; }
  // The digest of the step's JobTemplate and ConfigMaps. A half is 0 if the step has no such source, or it is not
  // known.
  model::TemplateDigest template_of(const model::Step& step) const;

  // The job of the node's latest attempt, or null.
  const model::Job* latest_job(const model::NodeRecord& node) const;
  // What the controller is doing about the node's next attempt, or null.
  const Launch* launch(const model::NodeRecord& node) const;
  bool is_launch(const model::NodeRecord& node, Launch::State state) const;
  // Whether the reply to a create is awaited, though the job may have been seen already.
  bool create_in_flight(model::NodeId id) const;
  // Whether the node's next run will edit its child flow. Meanwhile the child goes on, and does not occupy the node.
  bool keeps_child(const model::NodeRecord& node) const {
    return node.keeps_child && node.state == model::NodeState::Waiting && record.in_spec(node.id);
  }
  // Whether pods of the node may be running.
  bool occupied(const model::NodeRecord& node) const;

  // Whether the time has come. If not, the plan asks for a pass at that time.
  bool is_due(model::Time time) const;
  // Asks for another pass as soon as other flows have had their turn.
  void go_on_later() const { out.wake = in.now; }
};

}  // namespace jobflow::plan
