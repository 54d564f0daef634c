// Decides what a flow does next. Pure: no I/O, no clock, no JSON.
#pragma once

#include <memory>

#include "model/status.hpp"
#include "plan/observe/findings.hpp"
#include "plan/pass.hpp"

namespace jobflow::plan {

class Schedule;

// One for each flow. The first pass, and one that applies an edit, walk the whole flow; any other costs only what has
// changed. Make a new one whenever the record is replaced, or the same generation is decoded again.
class Planner {
 public:
  Planner();
  ~Planner();
  Planner(Planner&&) noexcept;
  Planner& operator=(Planner&&) noexcept;

  // Brings `record` up to date with the jobs and the spec, and says what to do.
  Plan pass(const Inputs& inputs, model::Record& record);

  // These two go by the last pass. What the job of a start must carry:
  model::AttemptRecord next_attempt(const Inputs& inputs, model::Record& record, model::NodeId node) const;
  // Each condition has the present time.
  model::Status describe(const Inputs& inputs, model::Record& record, const Plan& plan) const;

 private:
  struct RefusedEdit;

  bool follow_spec(Pass& pass, std::vector<model::NodeId>& changed);
  bool try_edit(Pass& pass);
  void list_missing_jobs(Pass& pass, std::span<const model::NodeId> changed);

  bool first_pass_ = true;
  bool may_have_blocks_ = true;
  std::unique_ptr<Schedule> schedule_;    // null while the spec is not followed
  std::unique_ptr<RefusedEdit> refused_;  // so that it is not worked out again until something changes
  std::set<model::NodeId> missing_jobs_;
  std::vector<model::NodeId> postponed_;  // changes that the schedule has yet to hear of
  bool templates_changed_ = false;
  FindingIntake findings_;
};

}  // namespace jobflow::plan
