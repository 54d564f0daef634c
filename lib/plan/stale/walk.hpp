// What the rules of the first phase share, and the ways in which they take a run or a skip away.
#pragma once

#include "plan/judge/skip.hpp"
#include "plan/stale/invalidate.hpp"
#include "plan/stale/own_change.hpp"

namespace jobflow::plan {

// What the walk has found out about a node. The nodes that depend on it are judged by this.
struct Mark {
  bool redone = false;  // it runs again, or has yet to start and follows a node that does
  bool forced = false;  // it runs again under every update policy
  bool unskipped = false;
  bool stale = false;            // it is stale, but its run or skip is kept
  bool newly_stale = false;      // this edit made it stale, so `updatePolicy: Reject` refuses the edit
  bool has_rerun_items = false;  // set on a head when one of its items reruns, until the head is visited
  model::SparseText cause;       // why it is stale. It follows "because".
};

class Walk {
 public:
  Walk(Pass& for_pass, const Nodes& of_nodes)
      : pass(for_pass), nodes(of_nodes), counters(pass, nodes), own(pass), marks_(nodes.size()) {}

  Mark& mark(const Node& node) { return marks_[node.index]; }
  bool has_kept_skips() const { return has_kept_skips_; }

  // Takes the node's run away, and says why. The runs after a `forced` one go too, whatever the update policy.
  void rerun(const Node& node, const std::string& cause, bool forced);
  // Takes away the outcome of a step that fans out. Its items keep their runs.
  void reopen(const Node& head, bool forced);
  // Takes a skip or a cancellation away.
  void unskip(const Node& node);

  // A node without a run is needed again if one of its targets is, so the halt of a policy spares it.
  void follow_redone_targets(const Node& node);
  // Call this last in each visit of a node.
  void leave(const Node& node);

  Pass& pass;
  const Nodes& nodes;
  Counters counters;
  const OwnChanges own;
  Skipper skipper;
  std::map<model::StepIndex, Verdict> step_ifs;  // the verdict on each step's `if` that has been judged again
  Halts halts;                                   // the halts that still apply, so that their skips stay
  bool has_reopened_flow = false;
  Invalidated result;

 private:
  void take_run_away(const Node& node, bool forced);

  std::vector<Mark> marks_;
  bool has_kept_skips_ = false;
  bool forced_a_failure_ = false;
  bool forced_a_success_target_ = false;
};

// Adds a change of the node to `changes`. Call this before the node is reset, so that it can tell if a job is live.
void report(std::vector<Change>& changes, const Node& node, Change::Kind kind, std::string cause);

}  // namespace jobflow::plan
