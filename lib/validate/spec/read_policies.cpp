#include "validate/spec/read_policies.hpp"

#include <fmt/core.h>

#include "base/time.hpp"

namespace jobflow::validate {
namespace {

std::optional<model::Duration> read_duration(const Field& field) {
  const auto text = field.text();
  if (!text) return std::nullopt;
  const auto duration = parse_duration(*text);
  if (!duration)
    field.report(model::ErrorType::Invalid, "must be a duration that is not negative, such as 10s or 1m30s");
  return duration;
}

model::FailureRule read_rule(const Field& field, RuleNames& names) {
  model::FailureRule rule{.name = names.read_next(field.object()["name"]), .targets = field["targets"].texts()};
  for (const Field& reason : field["onReasons"].items()) {
    rule.reasons.emplace_back(reason.word().value_or(""));
  }
  for (const Field& code : field["onExitCodes"].items()) {
    const auto number = code.integer(-max_int32 - 1);
    if (number == 0) code.report(model::ErrorType::Invalid, "is the code of success");
    rule.exit_codes.push_back(static_cast<std::int32_t>(number.value_or(0)));
  }
  rule.action = field["action"].required().choice<model::RuleAction>();
  return rule;
}

}  // namespace

std::string RuleNames::read_next(const Field& field) {
  constexpr std::size_t max_length = 128;
  std::string name = fmt::format("failurePolicyRule{}", count_++);
  if (!field.empty()) name = field.text(syntax::rule_name, max_length).value_or("");
  if (!name.empty() && !taken_.insert(name).second) field.report_text(model::ErrorType::Duplicate, name);
  return name;
}

model::Duration read_time_limit(const Field& field, std::string_view instead_of_zero) {
  if (!field.present()) return {};
  const auto limit = read_duration(field);
  if (limit == model::Duration::zero())
    field.report(model::ErrorType::Invalid, fmt::format("must be at least 1ms; {}", instead_of_zero));
  return limit.value_or(model::Duration::zero());
}

model::RetryPolicy read_retry_policy(const Field& policy, const model::RetryPolicy& inherited) {
  const Field backoff = policy.object()["backoff"].object();
  return {.limit = static_cast<std::uint32_t>(policy["limit"].integer().value_or(inherited.limit)),
          .duration = read_duration(backoff["duration"].or_default()).value_or(inherited.duration),
          .factor = backoff["factor"].or_default().number().value_or(inherited.factor),
          .max_duration = read_duration(backoff["maxDuration"].or_default()).value_or(inherited.max_duration)};
}

model::SuccessPolicy read_success_policy(const Field& policy) {
  return {.quantifier = policy.object()["operator"].choice<model::Quantifier>(), .targets = policy["targets"].texts()};
}

model::FailurePolicy read_failure_policy(const Field& policy) {
  model::FailurePolicy result{.action = policy.object()["action"].choice<model::FailureAction>()};
  RuleNames names;
  for (const Field& field : policy["rules"].items()) result.rules.push_back(read_rule(field, names));
  return result;
}

}  // namespace jobflow::validate
