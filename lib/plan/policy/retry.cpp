#include "plan/policy/retry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace jobflow::plan {
namespace {

const model::FailureRule* matching_rule(const model::FailurePolicy& policy, const model::NodeRecord& node,
                                        const std::string& step) {
  const auto covers = [](const std::vector<std::string>& list, const std::string& value) {
    return list.empty() || std::ranges::find(list, value) != list.end();
  };
  const auto rule = std::ranges::find_if(policy.rules, [&](const model::FailureRule& each) {
    const model::PodFailure& pods = *node.run.pod_failure;
    const bool has_code =
        each.exit_codes.empty() || std::ranges::count(each.exit_codes, pods.exit_code.value_or(0)) > 0;
    return (covers(each.reasons, node.reason) || covers(each.reasons, pods.cause)) && has_code &&
           covers(each.targets, step);
  });
  return rule == policy.rules.end() ? nullptr : &*rule;
}

// It grows with every attempt of the run, whether or not that used up a retry.
model::Duration backoff(const model::RetryPolicy& policy, const model::NodeRecord& node) {
  if (policy.duration == model::Duration::zero()) return {};
  const double factor = std::pow(policy.factor, node.attempt - node.run.number);
  const double grown = static_cast<double>(policy.duration.count()) * factor;
  return model::Duration(std::llround(std::min(grown, static_cast<double>(policy.max_duration.count()))));
}

void decide(Pass& pass, const model::NodeRecord& node, const model::Step& step) {
  const model::RetryPolicy& policy = step.retry;
  const model::FailureRule* rule = matching_rule(pass.spec().failure, node, step.name);
  const model::RuleAction action = rule != nullptr ? rule->action : model::RuleAction::Retry;
  const std::string failure = fmt::format("({}): {}", node.reason, node.details.message);
  if (action == model::RuleAction::Ignore) {
    return pass.record.ignore_failure(
        node.id, {"FailureIgnored", fmt::format("Rule {} ignores its failure {}", rule->name, failure)});
  }
  const bool counted = action == model::RuleAction::Retry && node.run.retries < policy.limit;
  // The same value would come again, and the steps of a sub-flow have had their own retries.
  const bool futile = node.reason == model::failure::invalid_value || step.is_sub_flow();
  if (futile || (!counted && action != model::RuleAction::RetryUncounted)) return pass.record.fail(node.id);

  const model::Duration delay = backoff(policy, node);
  const std::string retry = counted ? fmt::format("Retry {} of {}", node.run.retries + 1, policy.limit)
                                    : fmt::format("A retry that rule {} does not count", rule->name);
  pass.record.schedule_retry(
      node.id, pass.in.now + delay, counted,
      {"RetryBackoff", fmt::format("{} comes {:g}s after attempt {} failed {}", retry,
                                   std::chrono::duration<double>(delay).count(), node.attempt, failure)});
}

}  // namespace

void apply_failure_policy(Pass& pass, std::span<const model::NodeId> nodes) {
  bool failed = false;
  for (const model::NodeId id : nodes) {
    const std::optional<model::StepIndex> step = pass.record.step_of(id);
    if (!step || pass.record[id].state != model::NodeState::AttemptFailed) continue;
    pass.out.failures.emplace_back(id, pass.record[id].note());
    decide(pass, pass.record[id], pass.spec().steps[*step]);
    pass.out.failed.push_back(id);
    failed = failed || (pass.record[id].state == model::NodeState::Failed && !pass.record[id].is_item());
  }
  if (failed) stop_reopened_nodes(pass);
}

void apply_failure_policy(Pass& pass) {
  std::vector<model::NodeId> nodes = pass.record.steps();
  for (const model::NodeRecord& node : pass.record.nodes()) {
    if (node.is_item() && node.state == model::NodeState::AttemptFailed) nodes.push_back(node.id);
  }
  apply_failure_policy(pass, nodes);
}

void stop_reopened_nodes(Pass& pass) {
  if (pass.spec().failure.action != model::FailureAction::Continue) pass.record.clear_reopened();
}

}  // namespace jobflow::plan
