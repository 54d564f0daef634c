// Decides which jobs to delete, and when to delete the flow. Nothing is deleted until the reason for it is stored.
#pragma once

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

class Cleanup {
 public:
  // Call this for each node whose record or jobs have changed. Returns when to review the node again, if at all.
  std::optional<model::Time> review(const Pass& pass, const model::NodeRecord& node);
  // Adds the next few deletions to the plan, and sets Plan::delete_flow.
  void select(Pass& pass);

 private:
  void select_from(Pass& pass, std::set<model::NodeId>& nodes, bool cancellations);

  std::set<model::NodeId> to_cancel_;
  std::set<model::NodeId> to_clean_up_;
  std::set<model::NodeId> set_aside_;  // nodes to clean up once a revision later than `stored_` is stored
  model::Revision stored_ = 0;
  bool deleting_all_ = false;
};

}  // namespace jobflow::plan
