// What the planner's units share during one pass.
#pragma once

#include "plan/plan.hpp"

namespace jobflow::plan {

struct Pass {
  const Inputs& in;
  model::Record& record;
  Plan& out;

  const model::FlowSpec& spec() const { return in.flow.spec; }

  // By `stop`, or by the flow's `timeout`.
  bool interrupted() const { return spec().stop || record.flow().timed_out(); }
  // A suspended flow cancels a job only for those, or because its attempt has failed.
  bool may_cancel(const model::NodeRecord& node) const { return !spec().suspend || interrupted() || node.aborted; }

  // The job of the node's latest attempt, or null.
  const model::Job* latest_job(const model::NodeRecord& node) const;
  // What is being done about its next attempt, or null.
  const Launch* launch(const model::NodeRecord& node) const;
  bool is_launch(const model::NodeRecord& node, Launch::State state) const;
  // The reply to a create is awaited, though the job may have been seen already.
  bool create_in_flight(model::NodeId id) const;
  // Whether pods of the node may be running.
  bool occupied(const model::NodeRecord& node) const;
  // False, and a pass is asked for at that time, if it has yet to come.
  bool is_due(model::Time time) const;
};

}  // namespace jobflow::plan
