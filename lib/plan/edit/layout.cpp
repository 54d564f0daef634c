#include "plan/edit/layout.hpp"

#include <algorithm>
#include <unordered_set>

#include "plan/edit/runs.hpp"

namespace jobflow::plan {
namespace {

// Of removed steps that are kept only so that their attempt numbers are not reused.
constexpr std::size_t max_tombstones = 100;

// Keeps the steps at these positions, in this order. Every step that a run refers to must be among them.
void rearrange(Pass& pass, const std::vector<model::StepIndex>& order) {
  model::Record& record = pass.record;
  if (order.size() != record.steps.size() || !std::ranges::is_sorted(order)) {
    std::vector<model::StepIndex> moved_to(record.steps.size());
    std::vector<model::StepRecord> steps;
    steps.reserve(order.size());
    for (const model::StepIndex old : order) {
      moved_to[old] = static_cast<model::StepIndex>(steps.size());
      steps.push_back(std::move(record.steps[old]));
    }
    const auto update = [&](std::vector<model::RunRef>& after) {
      for (model::RunRef& run : after) run.step = moved_to[run.step];
      std::ranges::sort(after);
    };
    for (model::StepRecord& step : steps) {
      update(step.after);
      for (model::PastRun& past : step.past) update(past.after);
    }
    record.steps = std::move(steps);
    record.reindex();
  }
  index_jobs(pass);
}

struct Needed {
  std::unordered_set<const std::vector<model::RunRef>*> runs;  // by their `after`
  std::vector<bool> named;                                     // steps that a needed run refers to
};

bool stands_alone(const Pass& pass, model::StepIndex index) {
  const bool has_job = pass.jobs_known ? pass.jobs[index].any : pass.record.steps[index].run != 0;
  return index < pass.record.present || pass.record.steps[index].reopened || has_job || pass.occupied(index);
}

Needed find_needed(const Pass& pass) {
  const model::Record& record = pass.record;
  Needed needed{.named = std::vector<bool>(record.steps.size())};
  std::vector<const std::vector<model::RunRef>*> stack;
  for (model::StepIndex index = 0; index < record.steps.size(); ++index) {
    if (stands_alone(pass, index)) stack.push_back(&record.steps[index].after);
  }
  while (!stack.empty()) {
    const std::vector<model::RunRef>& after = *stack.back();
    stack.pop_back();
    for (const model::RunRef run : after) {
      needed.named[run.step] = true;
      if (run.run == record.steps[run.step].run && stands_alone(pass, run.step)) continue;
      const auto* earlier = predecessors(record, run);
      if (earlier != nullptr && needed.runs.insert(earlier).second) stack.push_back(earlier);
    }
  }
  return needed;
}

Change arrival(Pass& pass, model::StepIndex index) {
  model::StepRecord& step = pass.record.steps[index];
  const bool started_by_this_edit = step.reopened;
  const bool restored = (step.run != 0 || step.skip != model::Skip::None) && !started_by_this_edit;
  step.reopened = !restored && pass.record.generation != 0;
  return {restored ? Change::Kind::Restored : Change::Kind::Added, step.name};
}

}  // namespace

void align(Pass& pass, std::vector<Change>& changes) {
  model::Record& record = pass.record;
  const std::vector<model::Step>& wanted = pass.spec().steps;
  std::vector<model::StepIndex> order;
  order.reserve(wanted.size());
  record.steps.reserve(wanted.size());
  for (const model::Step& step : wanted) {
    const auto known = record.find(model::step_key(step.name));
    order.push_back(known ? *known : record.add(step.name));
    if (!known) record.steps.back().attempt = record.attempt_floor;
  }
  pass.jobs.resize(record.steps.size());

  std::vector<bool> kept(record.steps.size());
  for (const model::StepIndex index : order) {
    kept[index] = true;
    if (index >= record.present) changes.push_back(arrival(pass, index));
  }
  for (model::StepIndex index = 0; index < record.steps.size(); ++index) {
    if (kept[index]) continue;
    order.push_back(index);
    model::StepRecord& step = record.steps[index];
    step.block.reset();
    step.reopened = false;
    if (index < record.present) {
      changes.push_back({Change::Kind::Removed, step.name, "", step.progress == model::Progress::Live});
    }
  }
  record.present = static_cast<model::StepIndex>(wanted.size());
  rearrange(pass, order);
}

void prune(Pass& pass) {
  model::Record& record = pass.record;
  const Needed needed = find_needed(pass);
  std::vector<model::StepIndex> order;
  std::size_t tombstones = 0;
  for (model::StepIndex index = 0; index < record.steps.size(); ++index) {
    model::StepRecord& step = record.steps[index];
    std::vector<model::PastRun> past;
    for (model::PastRun& run : step.past) {
      if (needed.runs.contains(&run.after)) past.push_back(std::move(run));
    }
    const bool keeps_run = stands_alone(pass, index) || needed.runs.contains(&step.after);
    if (!keeps_run) {
      step = {.key = step.key,
              .attempt = step.attempt,
              .changed_at = step.changed_at,
              .name = step.name,
              .rerun = step.rerun};
    }
    step.past = std::move(past);

    if (keeps_run || needed.named[index] || (step.attempt > record.attempt_floor && ++tombstones <= max_tombstones)) {
      order.push_back(index);
    } else {
      record.attempt_floor = std::max(record.attempt_floor, step.attempt);
    }
  }
  rearrange(pass, order);
}

}  // namespace jobflow::plan
