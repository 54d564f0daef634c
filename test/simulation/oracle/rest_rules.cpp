// The flow converges: at rest the operator knows all that has happened, and has done all that follows from it.
#include <algorithm>

#include "simulation/breach.hpp"
#include "simulation/oracle/control_rules.hpp"
#include "simulation/oracle/outcomes.hpp"
#include "simulation/oracle/rules.hpp"
#include "simulation/oracle/staleness.hpp"
#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

using model::NodeState;

// What follows from a spec and the states of its steps.
struct Standing {
  const Spec& spec;
  const model::Record& record;

  const model::NodeRecord& of(std::string_view step) const { return record[model::node_id(step)]; }
  static bool is_stopped(const model::NodeRecord& step) { return step.stopped(); }

  bool can_never_meet(const Step& step, const std::string& target) const {
    if (step.when == When::Finished) return false;
    const NodeState wrong_end = step.when == When::Failed ? NodeState::Succeeded : NodeState::Failed;
    return is_stopped(of(target)) || of(target).state == wrong_end;
  }
  bool has_lost_condition(const Step& step) const {
    return !step.enough_targets([&](const std::string& target) { return !can_never_meet(step, target); });
  }

  // A skip with several causes may go by any of them, so `surely` asks that no failure be among them.
  bool counts_for_success(const std::string& name, bool surely) const {
    if (of(name).state == NodeState::Succeeded) return true;
    const Step& step = *spec.find(name);
    if (spec.any_success || !is_stopped(of(name))) return false;
    // A halt may have come before its `if` was judged, or from that skip.
    if (!spec.allows(step) && of(name).skip_cause == model::SkipCause::Condition) return true;
    if (!has_lost_condition(step)) return false;
    if (surely && of(name).run.number != 0) return false;
    Names causes = step.targets;
    std::erase_if(causes, [&](const std::string& target) { return !can_never_meet(step, target); });
    const auto harmless = [&](const std::string& target) { return counts_for_success(target, surely); };
    return surely ? std::ranges::all_of(causes, harmless) : std::ranges::any_of(causes, harmless);
  }
  bool meets_success(bool surely) const {
    const Names targets = spec.steps_for_success();
    const auto counts = [&](const std::string& name) { return counts_for_success(name, surely); };
    return spec.any_success && !targets.empty() ? std::ranges::any_of(targets, counts)
                                                : std::ranges::all_of(targets, counts);
  }

  bool is_stopped_by_failure() const {
    return spec.failure_action != FailureAction::Continue && std::ranges::any_of(spec.steps, [&](const Step& step) {
             return !step.finally && of(step.name).state == NodeState::Failed;
           });
  }
  bool is_interrupted() const { return spec.stop || record.flow().timed_out(); }
  bool fails_whatever_its_success_policy() const {
    const bool needs_every_step = !spec.any_success && spec.success_targets.empty();
    return std::ranges::any_of(spec.steps, [&](const Step& step) {
      const bool has_failed = step.finally && of(step.name).state == NodeState::Failed;
      return of(step.name).skip_cause == model::SkipCause::Interruption ||
             (has_failed && (needs_every_step || spec.failure_action != FailureAction::Continue));
    });
  }
};

class RestRules : Standing {
 public:
  explicit RestRules(const Ledger& ledger)
      : Standing{ledger.spec(ledger.generation()), *ledger.stored.record},
        ledger_(ledger),
        live_(std::ranges::count_if(ledger.attempts, [](const Attempt& each) { return each.life->alive(); })) {}

  void check() const {
    require(ledger_.stored.status.observed_generation == ledger_.generation(), "the last edit is not observed");
    const bool planned = record.flow().generation == ledger_.generation();
    check_jobs_are_tracked(planned && (!spec.suspend || is_interrupted()));
    for (const model::NodeRecord& step : record.nodes()) check_block(step, planned);
    if (!planned) return check_refusal();
    require(record.steps().size() == spec.steps.size(), "the record has other steps than the spec");
    for (const Step& step : spec.steps) {
      check_state(step);
      if (of(step.name).run.number != 0 && !ledger_.is_exempt(step.name))
        check_freshness(step, *ledger_.latest(step.name));
    }
    check_controls_at_rest(ledger_, spec);
    check_phase();
    check_clean_up();
  }

 private:
  // Null unless the step has a live job.
  const Life* live_job(std::string_view step) const {
    const auto found = std::ranges::find_if(
        ledger_.attempts, [&](const Attempt& each) { return each.step == step && each.life->alive(); });
    return found == ledger_.attempts.end() ? nullptr : found->life;
  }

  void check_jobs_are_tracked(bool may_cancel) const {
    for (const model::NodeRecord& step : record.nodes()) {
      require(step.state != NodeState::Live || live_job(step.name), "the end of {} is not noticed", step.name);
    }
    for (const Attempt& attempt : ledger_.attempts) {
      if (!attempt.life->alive()) continue;
      const model::NodeRecord* step = ledger_.recorded(attempt.step);
      require(step != nullptr && step->attempt >= attempt.claim.attempt, "{} is not recorded", attempt.job->name);
      const bool wanted = step->state == NodeState::Live && step->job == attempt.job->name && spec.find(attempt.step);
      require((wanted && live_job(attempt.step) == attempt.life) || !may_cancel, "{} is left running",
              attempt.job->name);
    }
  }

  bool has_free_slot() const { return !spec.parallelism || live_ < *spec.parallelism; }

  // Every cause of a block has been lifted. But only a create tells that of a refusal, and a create needs a slot.
  void check_block(const model::NodeRecord& step, bool planned) const {
    if (!step.details.block) return;
    const bool refused = step.details.block->reason == "CreateRefused" || step.details.block->reason == "NameTaken";
    require(planned && refused && !has_free_slot(), "{} stays blocked", step.name);
  }

  void check_refusal() const {
    if (!spec.valid()) return;
    require(spec.update_policy == UpdatePolicy::Reject, "a valid spec is not planned");
    require(!ledger_.met_limit.empty() || std::ranges::any_of(ledger_.attempts, &Attempt::may_be_forgotten) ||
                std::ranges::any_of(ledger_.attempts,
                                    [&](const Attempt& each) {
                                      if (ledger_.latest(each.step) != &each) return false;
                                      if (spec.find(each.step) == nullptr) return each.life->alive();
                                      return may_be_stale(ledger_, each, ledger_.generation());
                                    }),
            "a harmless edit is rejected");
  }

  bool is_met(const Step& step, const std::string& target) const {
    const Life* job = live_job(target);
    if (job != nullptr) return of(target).state == NodeState::Live && passes_while_live(step, *job);
    return of(target).finished() && !can_never_meet(step, target);
  }

  void check_state(const Step& step) const {
    const model::NodeRecord& state = of(step.name);
    const bool halts = ledger_.halted_since_last_edit && !spec.is_handler(step);
    if (is_stopped(state)) {
      const bool may_halt =
          !spec.is_handler(step) && (is_stopped_by_failure() || meets_success(false) || is_interrupted());
      const bool is_refused = spec.stop && step.needs_approval;
      require(may_halt || is_refused || has_lost_condition(step) || !spec.allows(step),
              "{} stays skipped or cancelled without cause", step.name);
    } else if (state.state == NodeState::Live) {
      const bool cancels = !is_stopped_by_failure() || spec.failure_action == FailureAction::Cancel;
      require(!halts || !cancels || spec.suspend, "{} is not cancelled", step.name);
    } else if (!state.finished()) {
      require(state.state != NodeState::AttemptFailed, "the failure of {} is not judged", step.name);
      require(!halts && (!has_lost_condition(step) || waits_for_other_steps(ledger_, spec, step)), "{} is not skipped",
              step.name);
      const bool has_slot = has_free_slot() || step.overlaps_targets();
      const bool ready = step.enough_targets([&](const std::string& target) { return is_met(step, target); });
      require(!ready || !has_slot || spec.holds_starts() || is_held_by_controls(ledger_, spec, step),
              "{} could start, and does not", step.name);
    }
  }

  void check_freshness(const Step& step, const Attempt& run) const {
    require(!rerun_is_due(ledger_, run, spec), "{} ignores its raised rerun", step.name);
    const auto surely_follows = [&](const std::string& target) {
      return !of(target).run.outdated && run.ancestry.runs.contains({target, of(target).run.number});
    };
    const auto may_follow = [&](const std::string& target) {
      if (!run.ancestry.has_skip || of(target).run.outdated) return surely_follows(target);
      return of(target).run.number == 0 ? is_stopped(of(target))
                                        : ledger_.latest(target)->run_started < run.run_started;
    };
    const bool same = step.definition == run.definition;
    if (of(step.name).run.outdated) {
      require(!spec.reruns_stale(), "{} is outdated, and does not run again", step.name);
      // Under Any, a target that has ended otherwise than the step asks cannot be the one that let it start.
      const auto suffices = [&](const std::string& target) {
        return surely_follows(target) && (step.overlaps_targets() || !can_never_meet(step, target));
      };
      const bool follows_all = (step.enough_targets(suffices) || std::ranges::all_of(step.targets, surely_follows)) &&
                               std::ranges::all_of(step.definition.inputs, surely_follows);
      require(!same || !follows_all || ledger_.may_follow_a_template(), "{} is outdated without cause", step.name);
    } else {
      require(same && step.enough_targets(may_follow), "{} is stale, and that is not noticed", step.name);
    }
  }

  void check_phase() const {
    const auto unfinished = [&](const Step& step) { return !of(step.name).finished(); };
    const auto unfinished_handler = [&](const Step& step) { return unfinished(step) && spec.is_handler(step); };
    const bool failed = record.flow().phase == model::Phase::Failed;
    const bool succeeded = record.flow().phase == model::Phase::Succeed;
    const bool waits = std::ranges::any_of(spec.steps, unfinished);
    if (is_stopped_by_failure()) {
      const bool handles = std::ranges::any_of(spec.steps, unfinished_handler);
      const bool may_be_reopened = waits && !ledger_.halted_since_last_edit;
      require(!succeeded && (failed ? !handles : handles || may_be_reopened), "the phase is wrong after a failure");
    } else if (waits) {
      require(!failed && !succeeded, "the flow has ended with steps still to run");
    } else if (fails_whatever_its_success_policy()) {
      require(failed, "the flow does not fail");
    } else if (live_ == 0) {
      require(succeeded ? meets_success(false) : failed && !meets_success(true), "the flow ends in the wrong phase");
    }
  }

  void check_clean_up() const {
    const bool deletes_jobs = spec.delete_jobs && record.flow().phase == model::Phase::Succeed;
    for (const Attempt& attempt : ledger_.attempts) {
      const bool expired = attempt.life->ended && (deletes_jobs || attempt.definition.ttl);
      require(!expired || attempt.life->gone, "{} is not cleaned up", attempt.job->name);
    }
  }

  const Ledger& ledger_;
  const std::ptrdiff_t live_;
};

}  // namespace

void check_rest(const Ledger& ledger) {
  require(ledger.stored.record.has_value(), "the flow has no record");
  RestRules(ledger).check();
}

void check_templates_are_followed(const Ledger& ledger, const Store& store) {
  const Spec& spec = ledger.spec(ledger.generation());
  if (!spec.follows_templates || ledger.stored.record->flow().generation != ledger.generation()) return;
  for (const Step& step : spec.steps) {
    const ObjectPtr source = store.find(Kind::Template, step.template_name());
    const Attempt* run = ledger.latest(step.name);
    const model::NodeRecord& node = *ledger.recorded(step.name);
    if (!source || !node.has_run() || ledger.is_exempt(step.name) || !run->template_revision) continue;
    require(run->template_revision == template_revision(source->text) || node.run.outdated,
            "{} does not follow its template", step.name);
  }
}

bool is_surely_halted(const Spec& spec, const model::Record& record) {
  const Standing standing{spec, record};
  return standing.is_stopped_by_failure() || standing.meets_success(true);
}

}  // namespace jobflow::simulation
