#include "api/read_policies.hpp"

#include <fmt/core.h>

#include "api/job.hpp"
#include "json/time.hpp"

namespace jobflow::api {
namespace {

std::optional<Duration> read_duration(const Field& field) {
  const auto text = field.text();
  if (!text) return std::nullopt;
  const auto duration = json::parse_duration(*text);
  if (!duration) field.report(ErrorType::Invalid, "must be a duration that is not negative, such as 10s or 1m30s");
  return duration;
}

FailureRule read_rule(const Field& field, RuleNames& names) {
  FailureRule rule{.name = names.read_next(field.object()["name"]), .targets = field["targets"].texts()};
  for (const Field& reason : field["onReasons"].items()) {
    reason.one_of(failure::reasons);
    rule.reasons.emplace_back(json::text(reason.value()));
  }
  const Field action = field["action"].required();
  rule.action = action.choice<RuleAction>({"Retry", "RetryUncounted", "Fail", "Ignore"}).value_or(rule.action);
  return rule;
}

}  // namespace

std::string RuleNames::read_next(const Field& field) {
  constexpr std::size_t max_length = 128;
  std::string name = fmt::format("failurePolicyRule{}", count_++);
  if (!field.empty()) name = field.text(syntax::rule_name, max_length).value_or("");
  if (!name.empty() && !taken_.insert(name).second) field.report_text(ErrorType::Duplicate, name);
  return name;
}

Quantifier read_quantifier(const Field& word) {
  return word.choice<Quantifier>({"All", "Any"}).value_or(Quantifier::All);
}

RetryPolicy read_retry_policy(const Field& policy, const RetryPolicy& inherited) {
  if (!policy.object().present()) return inherited;
  const Field backoff = policy["backoff"].object();
  return {.limit = static_cast<std::uint32_t>(policy["limit"].integer(0).value_or(inherited.limit)),
          .duration = read_duration(backoff["duration"]).value_or(inherited.duration),
          .factor = backoff["factor"].number(1).value_or(inherited.factor),
          .max_duration = read_duration(backoff["maxDuration"]).value_or(inherited.max_duration)};
}

SuccessPolicy read_success_policy(const Field& policy) {
  return {.quantifier = read_quantifier(policy.object()["operator"]), .targets = policy["targets"].texts()};
}

FailurePolicy read_failure_policy(const Field& policy) {
  FailurePolicy result;
  const Field action = policy.object()["action"];
  result.action = action.choice<FailureAction>({"Stop", "Continue", "Cancel"}).value_or(result.action);
  RuleNames names;
  for (const Field& field : policy["rules"].items()) result.rules.push_back(read_rule(field, names));
  return result;
}

}  // namespace jobflow::api
