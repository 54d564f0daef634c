// Records what the pods of a job say. A step with outputs succeeds only once they are read, and only if the record has
// room for them. An attempt fails only once the cause is known.
#pragma once

#include <set>
#include <span>

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// Whether a finding of this pass keeps a job that says it has succeeded from counting so.
bool doubts_success(const Pass& pass, const model::Job& job);

class FindingIntake {
 public:
  // After observe().
  void take_in(Pass& pass, std::span<const model::NodeId> changed);
  // Names the next few jobs to read in the plan.
  void list_unread(Pass& pass) const;
  // Fails the node's attempt if the record has no room for them.
  bool admit_outputs(Pass& pass, model::NodeId node, const model::TextMap& outputs);
  // For when items have taken some of the room.
  void forget_room() { known_room_ = 0; }
  // What follows from a failure can depend on its cause, so nothing may be decided meanwhile.
  bool awaits_cause_of_failure() const { return !failed_.empty(); }

 private:
  void take_in_success(Pass& pass, const model::Job& job, model::TextMap outputs);
  bool make_room(const Pass& pass, std::size_t bytes);

  std::set<model::NodeId> failed_;
  std::set<model::NodeId> succeeded_;
  std::size_t known_room_ = 0;  // at least this much is free, so that not every output needs a walk of the record
};

}  // namespace jobflow::plan
