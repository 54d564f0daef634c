#include "plan/edit/runs.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace jobflow::plan {

model::RunRef present_run(const model::Record& record, model::StepIndex step) {
  const model::StepRecord& entry = record.steps[step];
  if (entry.run != 0) return {step, entry.run};
  return {step, entry.skip != model::Skip::None ? model::skipped : entry.attempt + 1};
}

const std::vector<model::RunRef>* predecessors(const model::Record& record, model::RunRef run) {
  const model::StepRecord& step = record.steps[run.step];
  if (run.run == step.run) return &step.after;
  const auto past = std::ranges::find(step.past, run.run, &model::PastRun::run);
  return past == step.past.end() ? nullptr : &past->after;
}

void supersede_run(model::Record& record, model::StepRecord& step) {
  if (step.run != 0) step.past.push_back({step.run, std::move(step.after)});
  step.cancelling = step.cancelling || step.progress == model::Progress::Live;
  step.progress = model::Progress::NotStarted;
  step.skip = model::Skip::None;
  step.run = 0;
  step.retries = 0;
  step.outdated = false;
  step.after.clear();
  step.definition.clear();
  step.newer_definition.reset();
  step.note = {};
  step.start_time.reset();
  step.completion_time.reset();
  step.history.clear();
  record.touch(step);
}

bool directly_follows(const model::Record& record, model::StepIndex step, model::StepIndex target) {
  const auto follows = [&](model::RunRef run) { return std::ranges::binary_search(record.steps[step].after, run); };
  const model::StepRecord& entry = record.steps[target];
  // An adopted run may follow a target that had yet to start, and a later skip of that target does not make it stale.
  return follows(present_run(record, target)) || (entry.run == 0 && follows({target, entry.attempt + 1}));
}

void link_ancestors(model::Record& record, model::StepIndex step, std::span<const model::StepIndex> targets) {
  std::set<model::RunRef> sought;
  for (const model::StepIndex target : targets) {
    const model::StepRecord& entry = record.steps[target];
    const bool happened = entry.run != 0 || entry.skip != model::Skip::None;
    if (happened && !directly_follows(record, step, target)) sought.insert(present_run(record, target));
  }
  if (sought.empty()) return;

  std::vector<model::RunRef>& after = record.steps[step].after;
  std::vector<model::RunRef> found;
  std::vector<const std::vector<model::RunRef>*> queue{&after};
  std::unordered_set<const std::vector<model::RunRef>*> visited{&after};
  for (std::size_t next = 0; next < queue.size() && !sought.empty(); ++next) {
    for (const model::RunRef run : *queue[next]) {
      if (sought.erase(run) != 0) found.push_back(run);
      const auto* earlier = predecessors(record, run);
      if (earlier != nullptr && visited.insert(earlier).second) queue.push_back(earlier);
    }
  }
  after.insert(after.end(), found.begin(), found.end());
  std::ranges::sort(after);
}

}  // namespace jobflow::plan
