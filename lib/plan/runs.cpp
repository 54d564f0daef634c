#include "plan/runs.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace jobflow::plan {

api::RunRef present_run(const api::Record& record, api::StepIndex step) {
  const api::StepRecord& entry = record.steps[step];
  if (entry.run != 0) return {step, entry.run};
  return {step, entry.skip != api::Skip::None ? api::skipped : entry.attempt + 1};
}

const std::vector<api::RunRef>* predecessors(const api::Record& record, api::RunRef run) {
  const api::StepRecord& step = record.steps[run.step];
  if (run.run == step.run) return &step.after;
  const auto past = std::ranges::find(step.past, run.run, &api::PastRun::run);
  return past == step.past.end() ? nullptr : &past->after;
}

void supersede_run(api::Record& record, api::StepRecord& step) {
  if (step.run != 0) step.past.push_back({step.run, std::move(step.after)});
  step.cancelling = step.cancelling || step.progress == api::Progress::Live;
  step.progress = api::Progress::NotStarted;
  step.skip = api::Skip::None;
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

bool directly_follows(const api::Record& record, api::StepIndex step, api::StepIndex target) {
  const auto follows = [&](api::RunRef run) { return std::ranges::binary_search(record.steps[step].after, run); };
  const api::StepRecord& entry = record.steps[target];
  // An adopted run may follow a target that had yet to start, and a later skip of that target does not make it stale.
  return follows(present_run(record, target)) || (entry.run == 0 && follows({target, entry.attempt + 1}));
}

void link_ancestors(api::Record& record, api::StepIndex step, std::span<const api::StepIndex> targets) {
  std::set<api::RunRef> sought;
  for (const api::StepIndex target : targets) {
    const api::StepRecord& entry = record.steps[target];
    const bool happened = entry.run != 0 || entry.skip != api::Skip::None;
    if (happened && !directly_follows(record, step, target)) sought.insert(present_run(record, target));
  }
  if (sought.empty()) return;

  std::vector<api::RunRef>& after = record.steps[step].after;
  std::vector<api::RunRef> found;
  std::vector<const std::vector<api::RunRef>*> queue{&after};
  std::unordered_set<const std::vector<api::RunRef>*> visited{&after};
  for (std::size_t next = 0; next < queue.size() && !sought.empty(); ++next) {
    for (const api::RunRef run : *queue[next]) {
      if (sought.erase(run) != 0) found.push_back(run);
      const auto* earlier = predecessors(record, run);
      if (earlier != nullptr && visited.insert(earlier).second) queue.push_back(earlier);
    }
  }
  after.insert(after.end(), found.begin(), found.end());
  std::ranges::sort(after);
}

}  // namespace jobflow::plan
