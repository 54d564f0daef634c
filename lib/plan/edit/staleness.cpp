#include "plan/edit/staleness.hpp"

#include <algorithm>

#include "plan/edit/ancestry.hpp"
#include "plan/edit/marks.hpp"
#include "plan/edit/own_change.hpp"
#include "plan/edit/templates.hpp"
#include "plan/judge/conclusion.hpp"
#include "plan/judge/counters.hpp"
#include "plan/judge/halt.hpp"
#include "plan/run/timeouts.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;
using model::SkipCause;

class Sweep {
 public:
  Sweep(Pass& pass, Lists lists)
      : pass_(pass),
        record_(pass.record),
        nodes_(expand(pass.in.flow, record_, std::move(lists))),
        counters_(pass, nodes_),
        own_(pass, nodes_),
        marks_(pass, nodes_, counters_) {
    for (NodeIndex index = 0; index < nodes_.size(); ++index) was_stopped_.push_back(node(index).stopped());
  }

  Swept run() {
    link_ancestors(record_, nodes_);
    for (const Group& group : nodes_.groups()) force_if_asked(group);
    // A rerun or a condition that holds again can lift the halt, which lifts skips, which makes more runs stale. Runs
    // only ever go, and no halt replaces the skip of a condition that is still lost, so this ends.
    for (bool again = true; again;) {
      const Halt halt = counters_.halt(pass_);
      for (NodeIndex head = 0; head < nodes_.size(); head += 1 + nodes_.group_of(head).size()) {
        if (nodes_.is_fanned_out(head)) {
          visit_fanned_out(head, halt);
        } else {
          visit(head, halt);
        }
      }
      again = counters_.halt(pass_) != halt;
    }
    for (NodeIndex index = 0; index < nodes_.size(); ++index) keep(index);
    forget_lifted_skips();
    for (const Group& group : nodes_.groups()) {
      for (NodeIndex index = group.head; index <= group.head + group.size(); ++index) report_cancellation(index);
    }
    return std::move(swept_);
  }

 private:
  const model::NodeRecord& node(NodeIndex index) const { return *nodes_[index].record; }

  // Raising `rerun` or `retry`, and changing a step that has failed, rerun it under every policy.
  void force_if_asked(const Group& group) {
    const model::NodeRecord& head = node(group.head);
    const model::Step& step = *group.step;
    const bool reruns_all = step.rerun > head.rerun;
    // With no record before, there is nothing to tell that the counter was raised since a failure.
    const bool retries = step.retry_failed > head.retry_failed && record_.flow().generation != 0;
    if (step.retry_failed > head.retry_failed) record_.raise_retry(head.id, step.retry_failed);
    for (const NodeIndex index : group.items()) {
      const auto& reruns = step.for_each->reruns;
      const auto own = reruns.empty() ? reruns.end() : reruns.find(model::item_label(nodes_.item(index)));
      const std::int64_t wanted = std::max(step.rerun, own == reruns.end() ? 0 : own->second);
      if (reruns_all || (wanted > step.rerun && wanted > node(index).rerun)) refuse_reuse(index);
      force_if_asked(index, wanted, reruns_all || wanted > node(index).rerun, retries);
    }
    if (reruns_all && !group.fans_out) refuse_reuse(group.head);
    const bool goes_by_items = counters_.items(nodes_[group.head].group).with_run > 0;
    if (!goes_by_items || reruns_all) force_if_asked(group.head, step.rerun, reruns_all, retries);
    // The job of an item does not tell that it was made after its step's counters were raised.
    if (step.for_each && (reruns_all || retries)) record_.raise_start_barrier();
  }

  // The first spec raises nothing.
  void refuse_reuse(NodeIndex index) {
    if (nodes_.group_of(index).step->has_cache() && record_.flow().generation != 0)
      record_.refuse_reuse(node(index).id);
  }

  void force_if_asked(NodeIndex index, std::int64_t rerun_wanted, bool raised, bool retries) {
    const model::NodeRecord& entry = node(index);
    record_.raise_rerun(entry.id, rerun_wanted);
    if (auto fix = own_.fix_of_failure(index)) {
      rerun(index, *fix, true);
    } else if (reran_just_before_template(pass_, entry)) {
      rerun(index, std::string(template_changed), true);
    } else if (raised && entry.has_run()) {
      rerun(index, std::string(rerun_raised), true);
    } else if (retries && entry.state == NodeState::Failed) {
      rerun(index, "its retry was raised", true);
    } else if (entry.stopped() && (raised || (retries && entry.skip_cause == SkipCause::Interruption))) {
      marks_[index] = {.redone = true, .forced = true};
      lift_flow_timeout(pass_);
    }
  }

  void rerun(NodeIndex index, const std::string& cause, bool forced) {
    const model::NodeRecord& entry = node(index);
    report(swept_.changes, index, Change::Kind::Rerun, cause, entry.state == NodeState::Live);
    swept_.rerun.push_back(entry.id);
    forced_a_failure_ = forced_a_failure_ || (forced && entry.state == NodeState::Failed);
    reset(index);
    record_.details(entry.group).rerun_cause = cause;
    lift_flow_timeout(pass_);
    counters_.recount(pass_, index);
    if (entry.is_item()) with_rerun_items_.insert(nodes_[index].group);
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
    if (entry.state == NodeState::FannedOut) rerun(index, "it no longer fans out", false);
    if (nodes_.group_of(index).step->finally) follow_other_steps(index);
    if (entry.has_run()) judge_run(index);
    if (!entry.has_run()) follow_redone_targets(index);
    const bool has_yet_to_start = !entry.has_run() && !pass_.is_launch(entry, Launch::State::Creating);
    if (entry.stopped() || has_yet_to_start) judge_skip(index, halt);
    note_if_forced(index);
    counters_.recount(pass_, index);
  }

  void follow_redone_targets(NodeIndex index) {
    marks_.follow_redone_targets(index);
    if (marks_[index].redone) record_.set_reopened(node(index).id, true);
  }

  void visit_fanned_out(NodeIndex head, Halt halt) {
    const model::NodeRecord& entry = node(head);
    const Mark of_items = visit_items(head, halt);
    if (nodes_.group_of(head).step->finally) follow_other_steps(head);
    if (counters_.items(nodes_[head].group).with_run > 0) {
      marks_[head].stale = of_items.stale;
      marks_[head].newly_stale = of_items.newly_stale;
    } else if (entry.state == NodeState::FannedOut) {
      reset(head);
    } else if (entry.has_run()) {
      judge_run(head);
    }

    const Conclusion now = conclude(pass_, nodes_, counters_, head, halt);
    const bool was_rerun = with_rerun_items_.erase(nodes_[head].group) > 0;
    const bool holds = entry.finished() ? entry.state == now.state || (entry.stopped() && now.stopped()) : true;
    if (!holds || (was_rerun && entry.has_run() && (entry.state != NodeState::Failed || now.state != entry.state)))
      reopen(head, of_items);
    if (!entry.has_run()) {
      marks_[head].redone = marks_[head].redone || of_items.redone;
      marks_[head].forced = marks_[head].forced || of_items.forced;
      follow_redone_targets(head);
    }
    // Success is left to the schedule, so that this walk makes no run that another could follow.
    const Conclusion next = conclude(pass_, nodes_, counters_, head, halt);
    const bool is_news = next.state != entry.state || next.cause != entry.skip_cause;
    if (next.ended() && next.state != NodeState::Succeeded && is_news && !pass_.occupied(entry))
      record_conclusion(pass_, nodes_, head, next);
    note_if_forced(head);
    counters_.recount(pass_, head);
  }

  // Returns their marks, taken together.
  Mark visit_items(NodeIndex head, Halt halt) {
    Mark all;
    for (const NodeIndex index : nodes_.group_of(head).items()) {
      // An item that the edit has added.
      marks_[index].redone = marks_[index].redone || (node(index).reopened && node(head).finished());
      visit(index, halt);
      const Mark& mark = marks_[index];
      all = {.redone = all.redone || mark.redone,
             .forced = all.forced || mark.forced,
             .stale = all.stale || mark.stale,
             .newly_stale = all.newly_stale || mark.newly_stale};
    }
    return all;
  }

  // Takes back how a step that fans out has ended, or the run that steps which overlap it have followed.
  void reopen(NodeIndex head, const Mark& of_items) {
    if (node(head).stopped()) return unskip(head);
    forced_a_failure_ = forced_a_failure_ || (of_items.forced && node(head).state == NodeState::Failed);
    reset(head);
    lift_flow_timeout(pass_);
    marks_[head] = {.redone = true, .stale = false};
  }

  void follow_other_steps(NodeIndex index) {
    const model::NodeRecord& entry = node(index);
    if (counters_.totals().only_finally_unfinished()) return;
    if (entry.has_run()) return rerun(index, "it comes after steps that have yet to end", true);
    if (entry.stopped()) unskip(index);
  }

  void judge_run(NodeIndex index) {
    Mark found = marks_.broken_ancestry(index);
    auto change = own_.of_definition(index);
    if (!change) change = own_.of_pending_placement(index);
    if (change) {
      found.stale = found.newly_stale = true;
      found.cause = *change;
    } else if (is_behind_template(pass_, node(index))) {
      // No edit of the flow is to blame, so `Reject` has nothing to refuse.
      found.stale = true;
      found.cause = template_changed;
    }
    // A suspended flow cancels nothing, so its stale runs wait for the edit that resumes it.
    const bool reruns = pass_.spec().update_policy == model::UpdatePolicy::Rerun && !pass_.spec().suspend;
    if (found.stale && (reruns || found.forced)) {
      rerun(index, *found.cause, found.forced);
    } else {
      marks_[index] = std::move(found);
    }
  }

  void judge_skip(NodeIndex index, Halt halt) {
    const model::NodeRecord& entry = node(index);
    const Verdict condition = counters_.condition(pass_, index);
    const SkipCause cause = skip_cause(nodes_, index, condition, halt);
    if (cause == entry.skip_cause) {
      if (condition.unmet && cause == condition.cause && !entry.is_item())
        record_.details(entry.id).message = why_stopped(pass_, condition, cause).message;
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
    // A node that this walk skips and then lifts was never skipped, as far as users can tell.
    if (was_stopped_[index]) report(swept_.changes, index, Change::Kind::Unskipped, "", false);
    const bool was_interrupted = entry.skip_cause == SkipCause::Interruption;
    reset(index);
    // If it is soon skipped for another cause, a later process could not tell that its handlers must run again.
    if (was_interrupted) record_.raise_start_barrier();
    Mark& mark = marks_[index];
    mark = {.redone = mark.redone, .forced = mark.forced || lifted_by_force, .unskipped = true};
  }

  void keep(NodeIndex index) {
    const model::NodeRecord& entry = node(index);
    const Mark& mark = marks_[index];
    if (mark.stale && !entry.run.outdated) {
      report(swept_.changes, index, Change::Kind::Outdated, mark.cause, false);
      if (mark.newly_stale) {
        report(swept_.withheld, index, Change::Kind::Rerun, mark.cause, entry.state == NodeState::Live);
      }
    }
    if (!entry.has_run()) return;
    const model::Definition& wanted = nodes_.definition(index);
    const bool goes_by_items = nodes_.is_fanned_out(index) && counters_.items(nodes_[index].group).with_run > 0;
    const bool differs = !goes_by_items && own_.of_definition(index).has_value();
    if (!differs && !own_.of_pending_placement(index)) record_.restate_definition(entry.id, wanted);
    const model::TemplateUse& use = entry.run.made_from;
    record_.set_template_use(entry.id, {use.digest, use.newer, is_behind_template(pass_, entry)});
    record_.set_outdated(entry.id, mark.stale, differs ? std::optional(wanted) : std::nullopt);
  }

  // A skip has no number, so a run that outlives one would seem to follow the node's next skip, and all before that.
  void forget_lifted_skips() {
    model::RunRefs lifted;
    for (const Group& group : nodes_.groups()) {
      if (was_stopped_[group.head] && !node(group.head).stopped())
        lifted.push_back({node(group.head).id, model::skipped});
    }
    if (lifted.empty()) return;
    std::ranges::sort(lifted);
    for (const model::NodeRecord& each : record_.nodes()) record_.drop_predecessors(each.id, lifted);
  }

  void report_cancellation(NodeIndex index) {
    if (node(index).state != NodeState::Live) return;
    const SkipCause cause = cancel_cause(pass_, nodes_, index, counters_.halt(pass_));
    if (cause == SkipCause::None) return;
    const char* policy = cause == SkipCause::Success ? "the successPolicy is met" : "the failurePolicy is Cancel";
    report(swept_.changes, index, Change::Kind::Cancelled,
           cause == SkipCause::Interruption ? "the flow is stopped" : policy, true);
  }

  // Items speak for their step.
  void report(std::vector<Change>& changes, NodeIndex index, Change::Kind kind, std::string cause,
              bool cancels_job) const {
    const Group& group = nodes_.group_of(index);
    if (index == group.head && group.size() > 0) return;
    add_change(changes, {kind, group.step->name, std::move(cause), cancels_job, nodes_.is_item(index) ? 1U : 0U});
  }

  Pass& pass_;
  model::Record& record_;
  const Nodes nodes_;
  Counters counters_;
  const OwnChanges own_;
  Marks marks_;
  std::vector<bool> was_stopped_;
  std::set<GroupIndex> with_rerun_items_;  // since their steps were last visited
  bool forced_a_failure_ = false;
  bool forced_a_success_target_ = false;
  Swept swept_;
};

}  // namespace

Swept sweep(Pass& pass, Lists lists) {
  return Sweep(pass, std::move(lists)).run();
}

}  // namespace jobflow::plan
