// Records what the pods of a job say. A step with outputs succeeds only once they are read, and only if the record has
// room for them. An attempt fails only once the cause is known.
#pragma once

#include <set>
#include <span>

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// Whether a job that reports success must not count as succeeded, because its pods say otherwise or are yet to be
// checked.
bool doubts_success(const Pass& pass, const model::Job& job);

class FindingIntake {
 public:
  // Records the controller's findings about the changed nodes. Call this after observe().
  void take_in(Pass& pass, std::span<const model::NodeId> changed);
  // Adds the next few jobs whose pods have to be read to Plan::unread_jobs.
  void list_unread(Pass& pass) const;
  // Returns whether the record has room for these outputs. If it has not, this fails the node's attempt.
  bool admit_outputs(Pass& pass, model::NodeId node, const model::TextMap& outputs);
  // Call this when new items may have taken some of the record's room.
  void forget_room() { known_room_ = 0; }
  // Whether a failed job's pods are yet to be read. The failure policy may depend on the cause, so the pass must wait.
  bool awaits_cause_of_failure() const { return !failed_.empty(); }

 private:
  void take_in_success(Pass& pass, const model::Job& job, model::TextMap outputs);
  bool make_room(const Pass& pass, std::size_t bytes);

  std::set<model::NodeId> failed_;
  std::set<model::NodeId> succeeded_;
  std::size_t known_room_ = 0;  // at least this many bytes are free, which saves a walk of the record per output
};

}  // namespace jobflow::plan
