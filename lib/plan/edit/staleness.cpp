#include "plan/edit/staleness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/edit/ancestry.hpp"
#include "plan/edit/own_change.hpp"
#include "plan/edit/templates.hpp"
#include "plan/run/counters.hpp"
#include "plan/run/halt.hpp"
#include "plan/run/timeouts.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;
using model::SkipCause;

struct Mark {
  bool redone = false;  // it runs again, or has yet to start and follows a node that does
  bool forced = false;  // and does so under every update policy
  bool unskipped = false;
  bool stale = false;  // but kept
  bool newly_stale = false;
  std::string cause;
};

class Sweep {
 public:
  explicit Sweep(Pass& pass)
      : pass_(pass),
        record_(pass.record),
        nodes_(expand(pass.in.flow, record_)),
        counters_(pass, nodes_),
        own_(pass, nodes_),
        marks_(nodes_.size()) {}

  Swept run() {
    link_ancestors(record_, nodes_);
    for (const Group& group : nodes_.groups()) force_if_asked(group.head);
    // A rerun or a condition that holds again can lift the halt, which lifts skips, which makes more runs stale. Runs
    // only ever go, and no halt replaces the skip of a condition that is still lost, so this ends.
    for (bool again = true; again;) {
      const Halt halt = counters_.halt(pass_);
      for (NodeIndex index = 0; index < nodes_.size(); ++index) visit(index, halt);
      again = counters_.halt(pass_) != halt;
    }
    for (NodeIndex index = 0; index < nodes_.size(); ++index) keep(index);
    for (const Group& group : nodes_.groups()) report_cancellation(group.head);
    return std::move(swept_);
  }

 private:
  const model::NodeRecord& node(NodeIndex index) const { return *nodes_[index].record; }

  auto targets_of(NodeIndex index) const {
    return std::views::transform(nodes_.group_of(index).targets,
                                 [this](GroupIndex target) { return nodes_.groups()[target].head; });
  }

  // Raising `rerun`, and changing a step that has failed, rerun it under every policy.
  void force_if_asked(NodeIndex index) {
    const model::NodeRecord& entry = node(index);
    const std::int64_t rerun_wanted = nodes_.group_of(index).step->rerun;
    const bool raised = rerun_wanted > entry.rerun;
    record_.raise_rerun(entry.id, rerun_wanted);
    if (auto fix = own_.fix_of_failure(index)) {
      rerun(index, std::move(*fix), true);
    } else if (reran_just_before_template(pass_, entry)) {
      rerun(index, std::string(template_changed), true);
    } else if (raised && entry.has_run()) {
      rerun(index, "its rerun was raised", true);
    } else if (raised && entry.stopped()) {
      marks_[index] = {.redone = true, .forced = true};
      lift_flow_timeout(pass_);
    }
  }

  void rerun(NodeIndex index, std::string cause, bool forced) {
    const model::NodeRecord& entry = node(index);
    swept_.changes.push_back({Change::Kind::Rerun, entry.name, cause, entry.state == NodeState::Live});
    forced_a_failure_ = forced_a_failure_ || (forced && entry.state == NodeState::Failed);
    reset(index);
    record_.details(entry.id).rerun_cause = std::move(cause);
    lift_flow_timeout(pass_);
    counters_.recount(pass_, index);
    marks_[index] = {.redone = true, .forced = forced};
    note_if_forced(index);
  }

  // The record does not show what a `finally` step came after. So no other step starts until it shows the rerun.
  void reset(NodeIndex index) {
    record_.reset(node(index).id);
    if (nodes_.group_of(index).step->finally) record_.raise_start_barrier();
  }

  void note_if_forced(NodeIndex index) {
    const bool runs_again = marks_[index].forced && !node(index).finished();
    forced_a_success_target_ = forced_a_success_target_ || (runs_again && nodes_.group_of(index).success_target);
  }

  void visit(NodeIndex index, Halt halt) {
    const model::NodeRecord& entry = node(index);
    Mark& mark = marks_[index];
    if (nodes_.group_of(index).step->finally) follow_other_steps(index);
    if (entry.has_run()) judge_run(index);
    if (!entry.has_run()) {
      for (const NodeIndex target : targets_of(index)) {
        mark.redone = mark.redone || marks_[target].redone;
        mark.forced = mark.forced || marks_[target].forced;
      }
      if (mark.redone) record_.set_reopened(entry.id, true);
    }
    const bool has_yet_to_start = !entry.has_run() && !pass_.is_launch(entry, Launch::State::Creating);
    if (entry.stopped() || has_yet_to_start) judge_skip(index, halt);
    note_if_forced(index);
    counters_.recount(pass_, index);
  }

  void follow_other_steps(NodeIndex index) {
    const model::NodeRecord& entry = node(index);
    if (counters_.totals().only_finally_unfinished() || (!entry.has_run() && !entry.stopped())) return;
    entry.has_run() ? rerun(index, "it comes after steps that have yet to end", true) : unskip(index);
  }

  void judge_run(NodeIndex index) {
    Mark found = broken_ancestry(index);
    auto change = own_.of_definition(index);
    if (!change) change = own_.of_pending_placement(index);
    if (change) {
      found.stale = found.newly_stale = true;
      found.cause = std::move(*change);
    } else if (is_behind_template(pass_, node(index))) {
      // No edit of the flow is to blame, so `Reject` has nothing to refuse.
      found.stale = true;
      found.cause = template_changed;
    }
    // A suspended flow cancels nothing, so its stale runs wait for the edit that resumes it.
    const bool reruns = pass_.spec().update_policy == model::UpdatePolicy::Rerun && !pass_.spec().suspend;
    if (found.stale && (reruns || found.forced)) {
      rerun(index, std::move(found.cause), found.forced);
    } else {
      marks_[index] = std::move(found);
    }
  }

  Mark broken_ancestry(NodeIndex index) const {
    const auto follows = [&](NodeIndex target) { return directly_follows(node(index), node(target)); };
    const auto valid = [&](NodeIndex target) { return !marks_[target].stale && follows(target); };
    const bool any = nodes_.group_of(index).step->depends_on.strategy == model::Quantifier::Any;
    std::vector<NodeIndex> needed;
    // A step that waits for a failure follows a target that succeeded only for its outputs.
    const bool awaits_failure = nodes_.group_of(index).step->depends_on.when == model::When::Failed;
    const auto suffices = [&](NodeIndex target) {
      return valid(target) && !(awaits_failure && node(target).run.outputs);
    };
    if (!any || std::ranges::none_of(targets_of(index), suffices))
      std::ranges::copy(targets_of(index), std::back_inserter(needed));
    add_sources_of_values(index, needed);

    Mark found;
    for (const NodeIndex target : needed) {
      if (valid(target)) continue;
      const Mark& upstream = marks_[target];
      if (!found.stale || (upstream.forced && !found.forced)) found.cause = target_cause(target);
      found.stale = true;
      found.forced = found.forced || upstream.forced;
      found.newly_stale = found.newly_stale || upstream.newly_stale || !follows(target);
    }
    found.newly_stale = found.newly_stale && !node(index).run.outdated;
    return found;
  }

  // Even under `strategy: Any`, a run stands or falls with each run whose outputs it took.
  void add_sources_of_values(NodeIndex index, std::vector<NodeIndex>& needed) const {
    for (const std::string& name : nodes_.group_of(index).step->short_form->referenced_steps) {
      const model::NodeId id = model::node_id(name);
      const auto first = std::ranges::lower_bound(node(index).after, model::RunRef{id, 1});
      if (first != node(index).after.end() && first->node == id) needed.push_back(*nodes_.find(id));
    }
  }

  std::string target_cause(NodeIndex target) const {
    const Mark& mark = marks_[target];
    const model::NodeRecord& entry = node(target);
    if (mark.unskipped) return fmt::format("{} is no longer skipped", entry.name);
    const bool rejected = mark.newly_stale && pass_.spec().update_policy == model::UpdatePolicy::Reject;
    if (mark.stale) return fmt::format("{} {}", entry.name, rejected ? "would rerun" : "is outdated");
    if (!entry.has_run() && !entry.past.empty()) return fmt::format("{} reruns", entry.name);
    return fmt::format("it did not start after {}", entry.name);
  }

  void judge_skip(NodeIndex index, Halt halt) {
    const model::NodeRecord& entry = node(index);
    const Verdict condition = counters_.condition(pass_, index);
    const SkipCause cause = skip_cause(nodes_, index, condition, halt);
    if (cause == entry.skip_cause) {
      if (condition.unmet && cause == condition.cause) record_.details(entry.id).message = skip_note(condition).message;
      return;
    }
    if (cause == SkipCause::None) return unskip(index);
    if (entry.skip_cause == SkipCause::Interruption && cause == SkipCause::Condition) record_.reset(entry.id);
    // A cancelled node counts as one that its condition skipped only if it never ran.
    if (entry.state != NodeState::Cancelled || cause != SkipCause::Condition)
      skip(pass_, nodes_, index, condition, cause);
  }

  void unskip(NodeIndex index) {
    const model::NodeRecord& entry = node(index);
    // A forced rerun can lift the halt that caused this skip. What ran after the skip then belongs to that rerun.
    // Taking back `stop` or a timeout counts as one.
    const bool lifted_by_force =
        !nodes_.group_of(index).handler && ((entry.skip_cause == SkipCause::Failure && forced_a_failure_) ||
                                            (entry.skip_cause == SkipCause::Success && forced_a_success_target_) ||
                                            entry.skip_cause == SkipCause::Interruption);
    swept_.changes.push_back({Change::Kind::Unskipped, entry.name});
    reset(index);
    Mark& mark = marks_[index];
    mark = {.redone = mark.redone, .forced = mark.forced || lifted_by_force, .unskipped = true};
  }

  void keep(NodeIndex index) {
    const model::NodeRecord& entry = node(index);
    const Mark& mark = marks_[index];
    if (mark.stale && !entry.run.outdated) {
      swept_.changes.push_back({Change::Kind::Outdated, entry.name, mark.cause});
      if (mark.newly_stale) {
        swept_.withheld.push_back({Change::Kind::Rerun, entry.name, mark.cause, entry.state == NodeState::Live});
      }
    }
    if (!entry.has_run()) return;
    const model::Definition& wanted = *nodes_[index].definition;
    const bool differs = own_.of_definition(index).has_value();
    if (!differs && !own_.of_pending_placement(index)) record_.restate_definition(entry.id, wanted);
    const model::TemplateUse& use = entry.run.made_from;
    record_.set_template_use(entry.id, {use.digest, use.newer, is_behind_template(pass_, entry)});
    record_.set_outdated(entry.id, mark.stale, differs ? std::optional(wanted) : std::nullopt);
  }

  void report_cancellation(NodeIndex index) {
    if (node(index).state != NodeState::Live) return;
    const SkipCause cause = cancel_cause(pass_, nodes_, index, counters_.halt(pass_));
    if (cause == SkipCause::None) return;
    const char* policy = cause == SkipCause::Success ? "the successPolicy is met" : "the failurePolicy is Cancel";
    swept_.changes.push_back({Change::Kind::Cancelled, node(index).name,
                              cause == SkipCause::Interruption ? "the flow is stopped" : policy, true});
  }

  Pass& pass_;
  model::Record& record_;
  const Nodes nodes_;
  Counters counters_;
  const OwnChanges own_;
  std::vector<Mark> marks_;
  bool forced_a_failure_ = false;
  bool forced_a_success_target_ = false;
  Swept swept_;
};

}  // namespace

Swept sweep(Pass& pass) {
  return Sweep(pass).run();
}

}  // namespace jobflow::plan
