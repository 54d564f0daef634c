#include "cli/view/critical_path.hpp"

#include <algorithm>
#include <unordered_map>

namespace jobflow::cli {
namespace {

using model::StepState;
using model::When;

// The moment at which a wait ended, and the step that ended it. No step stands for the flow's start.
struct Release {
  model::Time time;
  const StepView* by = nullptr;
};

// Whether a target has reached the state that is waited for, or has ended in another.
enum class Reached : std::uint8_t { Open, Holds, Never };

Reached judge(const StepView& target, When when, bool overlaps) {
  if (overlaps && target.start_time) return Reached::Holds;
  if (!target.ended()) return Reached::Open;
  const StepState awaited = when == When::Failed ? StepState::Failed : StepState::Succeeded;
  return when == When::Finished || target.state == awaited ? Reached::Holds : Reached::Never;
}

// Times are whole seconds, so ties are common. The later step in dependency order then counts as the later one.
Release latest(const std::vector<Release>& releases) {
  return releases.empty()
             ? Release()
             : std::ranges::max(releases, {}, [](const Release& each) { return std::pair(each.time, each.by); });
}

Release earliest(const std::vector<Release>& releases) {
  return releases.empty() ? Release() : std::ranges::min(releases, {}, &Release::time);
}

class Waits {
 public:
  Waits(const FlowView& flow, model::Time now) : flow_(flow), now_(now) {
    std::vector<Release> failures;
    for (const StepView& step : flow.steps) {
      steps_.emplace(step.name, &step);
      if (step.state == StepState::Failed && step.start_time) failures.push_back(own_end(step));
    }
    first_failure_ = earliest(failures);
    // Targets come first, and `finally` steps last.
    for (const StepView& step : flow.steps) {
      starts_[&step] = start_of(step);
      ends_[&step] = end_of(step);
      if (!step.finally) end_of_work_ = latest({end_of_work_, ends_[&step]});
    }
  }

  const StepView* last_step() const {
    Release last;
    for (const auto& [step, end] : ends_) last = latest({last, end});
    return last.by;
  }

  const StepView* awaited_by(const StepView& step) const {
    const Release targets = starts_.at(&step);
    if (!flow_.limits_parallelism) return targets.by;
    // A step that was ready may still have waited for another to free a slot.
    const Release slot = last_end_by(*step.start_time, &step);
    return slot.time > targets.time ? slot.by : targets.by;
  }

 private:
  Release own_end(const StepView& step) const {
    return {step.ended() ? step.completion_time.value_or(*step.start_time) : now_, &step};
  }

  Release last_end_by(model::Time time, const StepView* except) const {
    Release last;
    for (const StepView& step : flow_.steps) {
      if (&step == except || !step.start_time || !step.ended() || step.state == StepState::Cancelled) continue;
      if (own_end(step).time <= time) last = latest({last, own_end(step)});
    }
    return last;
  }

  // What let the step start, or decided that it would be skipped.
  Release start_of(const StepView& step) {
    const model::DependsOn& depends_on = step.depends_on;
    const bool overlaps = depends_on.when == When::Running || depends_on.probe != nullptr;
    std::vector<Release> holding;
    std::vector<Release> lost;
    for (const std::string& name : depends_on.targets) {
      const auto found = steps_.find(name);
      if (found == steps_.end()) continue;
      const StepView& target = *found->second;
      const Reached verdict = judge(target, depends_on.when, overlaps);
      const Release release = overlaps && target.start_time ? Release{*target.start_time, &target} : ends_[&target];
      if (verdict != Reached::Open) (verdict == Reached::Holds ? holding : lost).push_back(release);
    }
    const bool any = depends_on.strategy == model::Quantifier::Any;
    Release release = any ? earliest(holding) : latest(holding);
    if (step.state == StepState::Skipped && !lost.empty() && (!any || holding.empty()))
      release = any ? latest(lost) : earliest(lost);
    return step.finally ? latest({release, end_of_work_}) : release;
  }

  // A step that had no job, or that a policy has cancelled, passes on the end of the step that caused this.
  Release end_of(const StepView& step) {
    if (step.state == StepState::Skipped) {
      const bool is_halted = first_failure_.by != nullptr && !step.done && !step.finally;
      return is_halted ? first_failure_ : starts_[&step];
    }
    if (!step.start_time) return step.ended() ? starts_[&step] : Release();
    if (step.state != StepState::Cancelled || flow_.interruption) return own_end(step);
    return first_failure_.by != nullptr ? first_failure_ : last_end_by(own_end(step).time, &step);
  }

  const FlowView& flow_;
  const model::Time now_;
  std::unordered_map<std::string_view, const StepView*> steps_;
  std::unordered_map<const StepView*, Release> starts_;
  std::unordered_map<const StepView*, Release> ends_;
  Release first_failure_;
  Release end_of_work_;  // of all steps but the `finally` ones
};

}  // namespace

std::vector<std::string> critical_path(const FlowView& flow, model::Time now) {
  const Waits waits(flow, now);
  std::vector<std::string> path;
  // Steps that began and ended within one second can seem to have waited for each other.
  for (const StepView* step = waits.last_step(); step != nullptr && std::ranges::count(path, step->name) == 0;
       step = waits.awaited_by(*step))
    path.push_back(step->name);
  std::ranges::reverse(path);
  return path;
}

}  // namespace jobflow::cli
