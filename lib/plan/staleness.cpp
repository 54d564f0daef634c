#include "plan/staleness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/halt.hpp"
#include "plan/runs.hpp"

namespace jobflow::plan {
namespace {

// The digest that follows `letter` in a definition: see api/definition.hpp.
std::string_view definition_part(std::string_view definition, char letter) {
  constexpr std::size_t part_length = 13;
  for (std::size_t at = 0; at < definition.size(); at += part_length) {
    if (definition[at] == letter) return definition.substr(at, part_length);
  }
  return {};
}

std::string definition_change(std::string_view before, std::string_view after) {
  if (definition_part(before, 'j') != definition_part(after, 'j')) return "its job changed";
  if (definition_part(before, 't') != definition_part(after, 't')) return "its template changed";
  return "its patch changed";
}

struct Mark {
  bool redone = false;  // it runs again, or has yet to start and follows a step that does
  bool forced = false;  // and does so under every update policy
  bool unskipped = false;
  bool stale = false;  // but kept
  bool newly_stale = false;
  std::string cause;
};

class Sweep {
 public:
  explicit Sweep(Pass& pass) : pass_(pass), record_(pass.record), marks_(pass.record.present) {}

  Swept run() {
    for (api::StepIndex index = 0; index < record_.present; ++index) force_if_asked(index);
    // A rerun or a condition that holds again can lift the halt, which lifts skips, which makes more runs stale. Runs
    // only ever go, and no halt replaces the skip of a condition that is still lost, so this ends.
    for (bool again = true; again;) {
      const api::Skip halt = find_halt(pass_);
      for (const api::StepIndex index : pass_.graph().order) visit(index, halt);
      again = find_halt(pass_) != halt;
    }
    for (const api::StepIndex index : pass_.graph().order) keep(index);
    return std::move(swept_);
  }

 private:
  void force_if_asked(api::StepIndex index) {
    api::StepRecord& step = record_.steps[index];
    const api::Step& wanted = pass_.spec().steps[index];
    const bool raised = wanted.rerun > step.rerun;
    const bool failed = step.progress == api::Progress::Failed || step.progress == api::Progress::Backoff;
    step.rerun = std::max(step.rerun, wanted.rerun);
    if (failed && wanted.definition != step.definition && wanted.definition != step.newer_definition) {
      rerun(index, definition_change(step.definition, wanted.definition), true);
    } else if (raised && step.run != 0) {
      rerun(index, "its rerun was raised", true);
    } else if (raised && step.skip != api::Skip::None) {
      marks_[index] = {.redone = true, .forced = true};
    }
    any_forced_ = any_forced_ || marks_[index].forced;
  }

  void rerun(api::StepIndex index, std::string cause, bool forced) {
    api::StepRecord& step = record_.steps[index];
    swept_.changes.push_back({Change::Kind::Rerun, step.name, cause, step.progress == api::Progress::Live});
    supersede_run(record_, step);
    step.rerun_cause = std::move(cause);
    marks_[index] = {.redone = true, .forced = forced};
  }

  void visit(api::StepIndex index, api::Skip halt) {
    api::StepRecord& step = record_.steps[index];
    Mark& mark = marks_[index];
    if (step.run != 0) judge_run(index);
    if (step.run == 0) {
      for (const api::StepIndex target : pass_.graph().targets[index]) {
        mark.redone = mark.redone || marks_[target].redone;
        mark.forced = mark.forced || marks_[target].forced;
      }
      step.reopened = step.reopened || mark.redone;
    }
    if (step.skip != api::Skip::None || (step.run == 0 && !pass_.jobs[index].creating)) judge_skip(index, halt);
  }

  void judge_run(api::StepIndex index) {
    const api::StepRecord& step = record_.steps[index];
    const api::Step& wanted = pass_.spec().steps[index];
    Mark found = broken_ancestry(index);
    if (wanted.definition != step.definition) {
      found.stale = found.newly_stale = true;
      found.cause = definition_change(step.definition, wanted.definition);
    }
    // A suspended flow cancels nothing, so its stale runs wait for the edit that resumes it.
    const bool reruns = pass_.spec().update_policy == api::UpdatePolicy::Rerun && !pass_.spec().suspend;
    if (found.stale && (reruns || found.forced)) {
      rerun(index, std::move(found.cause), found.forced);
    } else {
      marks_[index] = std::move(found);
    }
  }

  Mark broken_ancestry(api::StepIndex index) {
    const std::vector<api::StepIndex>& targets = pass_.graph().targets[index];
    const bool any = pass_.spec().steps[index].depends_on.strategy == api::Quantifier::Any;
    const auto valid = [&](api::StepIndex target) {
      return !marks_[target].stale && directly_follows(record_, index, target);
    };
    if (any && std::ranges::any_of(targets, valid)) return {};
    link_ancestors(record_, index, targets);
    if (any && std::ranges::any_of(targets, valid)) return {};

    Mark found;
    for (const api::StepIndex target : targets) {
      if (valid(target)) continue;
      const Mark& upstream = marks_[target];
      if (!found.stale || (upstream.forced && !found.forced)) found.cause = target_cause(target);
      found.stale = true;
      found.forced = found.forced || upstream.forced;
      found.newly_stale = found.newly_stale || upstream.newly_stale || !directly_follows(record_, index, target);
    }
    found.newly_stale = found.newly_stale && !record_.steps[index].outdated;
    return found;
  }

  std::string target_cause(api::StepIndex target) const {
    const Mark& mark = marks_[target];
    const api::StepRecord& step = record_.steps[target];
    if (mark.unskipped) return fmt::format("{} is no longer skipped", step.name);
    const bool rejected = mark.newly_stale && pass_.spec().update_policy == api::UpdatePolicy::Reject;
    if (mark.stale) return fmt::format("{} {}", step.name, rejected ? "would rerun" : "is outdated");
    if (step.run == 0 && !step.past.empty()) return fmt::format("{} reruns", step.name);
    return fmt::format("it did not start after {}", step.name);
  }

  void judge_skip(api::StepIndex index, api::Skip halt) {
    api::StepRecord& step = record_.steps[index];
    const Readiness ready = readiness(pass_, index);
    const api::Skip cause = skip_cause(pass_, index, ready, halt);
    if (cause == step.skip) return;
    if (cause != api::Skip::None) {
      // A cancelled step counts as one that a condition skipped only if it never ran.
      if (step.progress != api::Progress::Cancelled || cause != api::Skip::Condition) skip(pass_, index, ready, cause);
      return;
    }
    swept_.changes.push_back({Change::Kind::Unskipped, step.name});
    supersede_run(record_, step);
    // Fixing a failed step lifts the skips that it caused, and what ran after those skips belongs to the fix.
    Mark& mark = marks_[index];
    mark = {.redone = mark.redone, .forced = mark.forced || any_forced_, .unskipped = true};
  }

  void keep(api::StepIndex index) {
    api::StepRecord& step = record_.steps[index];
    const Mark& mark = marks_[index];
    const std::string& definition = pass_.spec().steps[index].definition;
    if (mark.stale && !step.outdated) {
      swept_.changes.push_back({Change::Kind::Outdated, step.name, mark.cause});
      if (mark.newly_stale) {
        swept_.withheld.push_back({Change::Kind::Rerun, step.name, mark.cause, step.progress == api::Progress::Live});
      }
    }
    step.outdated = mark.stale;
    step.newer_definition.reset();
    if (mark.stale && definition != step.definition) step.newer_definition = definition;
  }

  Pass& pass_;
  api::Record& record_;
  std::vector<Mark> marks_;
  bool any_forced_ = false;
  Swept swept_;
};

}  // namespace

Swept sweep(Pass& pass) {
  return Sweep(pass).run();
}

}  // namespace jobflow::plan
