// The retry policy, and the rules of the failure policy.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/pass.hpp"

namespace jobflow::plan {
namespace {

const api::FailureRule* matching_rule(const api::FailurePolicy& policy, const api::StepRecord& step) {
  const auto covers = [](const std::vector<std::string>& list, const std::string& value) {
    return list.empty() || std::ranges::find(list, value) != list.end();
  };
  const auto rule = std::ranges::find_if(policy.rules, [&](const api::FailureRule& each) {
    return covers(each.reasons, step.note.reason) && covers(each.targets, step.name);
  });
  return rule == policy.rules.end() ? nullptr : &*rule;
}

api::Duration backoff(const api::RetryPolicy& policy, std::uint32_t retries) {
  if (policy.duration == api::Duration::zero()) return {};
  const double grown = static_cast<double>(policy.duration.count()) * std::pow(policy.factor, retries);
  return api::Duration(std::llround(std::min(grown, static_cast<double>(policy.max_duration.count()))));
}

void judge(Pass& pass, api::StepIndex index) {
  api::StepRecord& step = pass.record.steps[index];
  const api::RetryPolicy& policy = pass.spec().steps[index].retry;
  const api::FailureRule* rule = matching_rule(pass.spec().failure, step);
  const api::RuleAction action = rule != nullptr ? rule->action : api::RuleAction::Retry;
  const bool counted = action == api::RuleAction::Retry && step.retries < policy.limit;

  if (action == api::RuleAction::Ignore) {
    step.progress = api::Progress::Succeeded;
    step.note = {"FailureIgnored",
                 fmt::format("Rule {} ignores its failure ({}): {}", rule->name, step.note.reason, step.note.message)};
  } else if (counted || action == api::RuleAction::RetryUncounted) {
    const api::Duration delay = backoff(policy, step.retries);
    step.progress = api::Progress::Backoff;
    step.retry_at = pass.in.now + delay;
    step.completion_time.reset();
    const std::string retry = counted ? fmt::format("Retry {} of {}", ++step.retries, policy.limit)
                                      : fmt::format("A retry that rule {} does not count", rule->name);
    step.note = {"RetryBackoff", fmt::format("{} comes {:g}s after attempt {} failed ({}): {}", retry,
                                             std::chrono::duration<double>(delay).count(), step.attempt,
                                             step.note.reason, step.note.message)};
  } else {
    step.progress = api::Progress::Failed;
  }
  pass.record.touch(step);
  pass.out.failed.push_back(index);
}

}  // namespace

void judge_failures(Pass& pass) {
  bool failed = false;
  for (api::StepIndex index = 0; index < pass.record.present; ++index) {
    if (pass.record.steps[index].progress != api::Progress::Unjudged) continue;
    judge(pass, index);
    failed = failed || pass.record.steps[index].progress == api::Progress::Failed;
  }
  // A new failure stops what an edit had reopened.
  if (failed && pass.spec().failure.action != api::FailureAction::Continue) {
    for (api::StepRecord& step : pass.record.steps) step.reopened = false;
  }
}

}  // namespace jobflow::plan
