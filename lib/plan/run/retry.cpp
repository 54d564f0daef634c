// The retry policy, and the rules of the failure policy.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/pass.hpp"

namespace jobflow::plan {
namespace {

const model::FailureRule* matching_rule(const model::FailurePolicy& policy, const model::StepRecord& step) {
  const auto covers = [](const std::vector<std::string>& list, const std::string& value) {
    return list.empty() || std::ranges::find(list, value) != list.end();
  };
  const auto rule = std::ranges::find_if(policy.rules, [&](const model::FailureRule& each) {
    return covers(each.reasons, step.note.reason) && covers(each.targets, step.name);
  });
  return rule == policy.rules.end() ? nullptr : &*rule;
}

model::Duration backoff(const model::RetryPolicy& policy, std::uint32_t retries) {
  if (policy.duration == model::Duration::zero()) return {};
  const double grown = static_cast<double>(policy.duration.count()) * std::pow(policy.factor, retries);
  return model::Duration(std::llround(std::min(grown, static_cast<double>(policy.max_duration.count()))));
}

void judge(Pass& pass, model::StepIndex index) {
  model::StepRecord& step = pass.record.steps[index];
  const model::RetryPolicy& policy = pass.spec().steps[index].retry;
  const model::FailureRule* rule = matching_rule(pass.spec().failure, step);
  const model::RuleAction action = rule != nullptr ? rule->action : model::RuleAction::Retry;
  const bool counted = action == model::RuleAction::Retry && step.retries < policy.limit;

  if (action == model::RuleAction::Ignore) {
    step.progress = model::Progress::Succeeded;
    step.note = {"FailureIgnored",
                 fmt::format("Rule {} ignores its failure ({}): {}", rule->name, step.note.reason, step.note.message)};
  } else if (counted || action == model::RuleAction::RetryUncounted) {
    const model::Duration delay = backoff(policy, step.retries);
    step.progress = model::Progress::Backoff;
    step.retry_at = pass.in.now + delay;
    step.completion_time.reset();
    const std::string retry = counted ? fmt::format("Retry {} of {}", ++step.retries, policy.limit)
                                      : fmt::format("A retry that rule {} does not count", rule->name);
    step.note = {"RetryBackoff", fmt::format("{} comes {:g}s after attempt {} failed ({}): {}", retry,
                                             std::chrono::duration<double>(delay).count(), step.attempt,
                                             step.note.reason, step.note.message)};
  } else {
    step.progress = model::Progress::Failed;
  }
  pass.record.touch(step);
  pass.out.failed.push_back(index);
}

}  // namespace

void judge_failures(Pass& pass) {
  bool failed = false;
  for (model::StepIndex index = 0; index < pass.record.present; ++index) {
    if (pass.record.steps[index].progress != model::Progress::Unjudged) continue;
    judge(pass, index);
    failed = failed || pass.record.steps[index].progress == model::Progress::Failed;
  }
  // A new failure stops what an edit had reopened.
  if (failed && pass.spec().failure.action != model::FailureAction::Continue) {
    for (model::StepRecord& step : pass.record.steps) step.reopened = false;
  }
}

}  // namespace jobflow::plan
