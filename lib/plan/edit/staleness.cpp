#include "plan/edit/staleness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/edit/runs.hpp"
#include "plan/run/halt.hpp"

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
    for (model::StepIndex index = 0; index < record_.present; ++index) force_if_asked(index);
    // A rerun or a condition that holds again can lift the halt, which lifts skips, which makes more runs stale. Runs
    // only ever go, and no halt replaces the skip of a condition that is still lost, so this ends.
    for (bool again = true; again;) {
      const model::Skip halt = find_halt(pass_);
      for (const model::StepIndex index : pass_.graph().order) visit(index, halt);
      again = find_halt(pass_) != halt;
    }
    for (const model::StepIndex index : pass_.graph().order) keep(index);
    return std::move(swept_);
  }

 private:
  void force_if_asked(model::StepIndex index) {
    model::StepRecord& step = record_.steps[index];
    const model::Step& wanted = pass_.spec().steps[index];
    const bool raised = wanted.rerun > step.rerun;
    const bool failed = step.progress == model::Progress::Failed || step.progress == model::Progress::Backoff;
    step.rerun = std::max(step.rerun, wanted.rerun);
    if (failed && wanted.definition != step.definition && wanted.definition != step.newer_definition) {
      rerun(index, definition_change(step.definition, wanted.definition), true);
    } else if (raised && step.run != 0) {
      rerun(index, "its rerun was raised", true);
    } else if (raised && step.skip != model::Skip::None) {
      marks_[index] = {.redone = true, .forced = true};
    }
    any_forced_ = any_forced_ || marks_[index].forced;
  }

  void rerun(model::StepIndex index, std::string cause, bool forced) {
    model::StepRecord& step = record_.steps[index];
    swept_.changes.push_back({Change::Kind::Rerun, step.name, cause, step.progress == model::Progress::Live});
    supersede_run(record_, step);
    step.rerun_cause = std::move(cause);
    marks_[index] = {.redone = true, .forced = forced};
  }

  void visit(model::StepIndex index, model::Skip halt) {
    model::StepRecord& step = record_.steps[index];
    Mark& mark = marks_[index];
    if (step.run != 0) judge_run(index);
    if (step.run == 0) {
      for (const model::StepIndex target : pass_.graph().targets[index]) {
        mark.redone = mark.redone || marks_[target].redone;
        mark.forced = mark.forced || marks_[target].forced;
      }
      step.reopened = step.reopened || mark.redone;
    }
    if (step.skip != model::Skip::None || (step.run == 0 && !pass_.jobs[index].creating)) judge_skip(index, halt);
  }

  void judge_run(model::StepIndex index) {
    const model::StepRecord& step = record_.steps[index];
    const model::Step& wanted = pass_.spec().steps[index];
    Mark found = broken_ancestry(index);
    if (wanted.definition != step.definition) {
      found.stale = found.newly_stale = true;
      found.cause = definition_change(step.definition, wanted.definition);
    }
    // A suspended flow cancels nothing, so its stale runs wait for the edit that resumes it.
    const bool reruns = pass_.spec().update_policy == model::UpdatePolicy::Rerun && !pass_.spec().suspend;
    if (found.stale && (reruns || found.forced)) {
      rerun(index, std::move(found.cause), found.forced);
    } else {
      marks_[index] = std::move(found);
    }
  }

  Mark broken_ancestry(model::StepIndex index) {
    const std::vector<model::StepIndex>& targets = pass_.graph().targets[index];
    const bool any = pass_.spec().steps[index].depends_on.strategy == model::Quantifier::Any;
    const auto valid = [&](model::StepIndex target) {
      return !marks_[target].stale && directly_follows(record_, index, target);
    };
    if (any && std::ranges::any_of(targets, valid)) return {};
    link_ancestors(record_, index, targets);
    if (any && std::ranges::any_of(targets, valid)) return {};

    Mark found;
    for (const model::StepIndex target : targets) {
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

  std::string target_cause(model::StepIndex target) const {
    const Mark& mark = marks_[target];
    const model::StepRecord& step = record_.steps[target];
    if (mark.unskipped) return fmt::format("{} is no longer skipped", step.name);
    const bool rejected = mark.newly_stale && pass_.spec().update_policy == model::UpdatePolicy::Reject;
    if (mark.stale) return fmt::format("{} {}", step.name, rejected ? "would rerun" : "is outdated");
    if (step.run == 0 && !step.past.empty()) return fmt::format("{} reruns", step.name);
    return fmt::format("it did not start after {}", step.name);
  }

  void judge_skip(model::StepIndex index, model::Skip halt) {
    model::StepRecord& step = record_.steps[index];
    const Readiness ready = readiness(pass_, index);
    const model::Skip cause = skip_cause(pass_, index, ready, halt);
    if (cause == step.skip) return;
    if (cause != model::Skip::None) {
      // A cancelled step counts as one that a condition skipped only if it never ran.
      if (step.progress != model::Progress::Cancelled || cause != model::Skip::Condition)
        skip(pass_, index, ready, cause);
      return;
    }
    swept_.changes.push_back({Change::Kind::Unskipped, step.name});
    supersede_run(record_, step);
    // Fixing a failed step lifts the skips that it caused, and what ran after those skips belongs to the fix.
    Mark& mark = marks_[index];
    mark = {.redone = mark.redone, .forced = mark.forced || any_forced_, .unskipped = true};
  }

  void keep(model::StepIndex index) {
    model::StepRecord& step = record_.steps[index];
    const Mark& mark = marks_[index];
    const std::string& definition = pass_.spec().steps[index].definition;
    if (mark.stale && !step.outdated) {
      swept_.changes.push_back({Change::Kind::Outdated, step.name, mark.cause});
      if (mark.newly_stale) {
        swept_.withheld.push_back({Change::Kind::Rerun, step.name, mark.cause, step.progress == model::Progress::Live});
      }
    }
    step.outdated = mark.stale;
    step.newer_definition.reset();
    if (mark.stale && definition != step.definition) step.newer_definition = definition;
  }

  Pass& pass_;
  model::Record& record_;
  std::vector<Mark> marks_;
  bool any_forced_ = false;
  Swept swept_;
};

}  // namespace

Swept sweep(Pass& pass) {
  return Sweep(pass).run();
}

}  // namespace jobflow::plan
