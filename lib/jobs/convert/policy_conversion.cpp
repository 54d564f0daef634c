#include "jobs/convert/policy_conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "jobs/kinds/fields.hpp"
#include "jobs/kinds/kind.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// One rule of a podFailurePolicy.
struct Rule {
  bool fail_job = false;  // else the pod is replaced, as it is without any rule
  bool on_eviction = false;
  std::optional<std::int64_t> exit_code;  // empty: any failure
};

std::vector<std::string_view> events_of(const json::Value& policy) {
  std::vector<std::string_view> events;
  if (const std::string_view event = json::text(at(policy, "event")); !event.empty()) events.push_back(event);
  for (const json::Value& event : json::items(at(policy, "events"))) events.push_back(json::text(event));
  return events;
}

// False if the policy has no equivalent.
bool add_rules(const json::Value& policy, const json::Value& task, std::vector<Rule>& rules) {
  const std::string_view action = json::text(at(policy, "action"));
  const bool restarts_all = action == "RestartJob" || action == "RestartTask";
  const bool replaces_pod = action == "RestartPod" || (restarts_all && count(at(task, "replicas")) == 1);
  // Kubernetes takes a podFailurePolicy only for pods that never restart.
  const bool fails_job =
      action == "TerminateJob" && json::text(at(task, "template", "spec", "restartPolicy")) == "Never";
  const auto add = [&](Rule rule) {
    rule.fail_job = fails_job;
    rules.push_back(rule);
    return replaces_pod || fails_job;
  };

  if (!at(policy, "timeout").IsNull()) return false;
  if (const auto code = json::integer(at(policy, "exitCode")); code && !add({.exit_code = code})) return false;
  return std::ranges::all_of(events_of(policy), [&](std::string_view event) {
    if (event == "PodFailed") return add({});
    if (event == "PodEvicted") return add({.on_eviction = true});
    return event == "TaskCompleted" && action == "CompleteJob";
  });
}

void write_rule(const Rule& rule, json::Editor out) {
  out.set("action", rule.fail_job ? "FailJob" : "Count");
  if (rule.on_eviction) {
    out.append_object("onPodConditions").set("type", "DisruptionTarget").set("status", "True");
  } else {
    json::Editor codes = out.object("onExitCodes").set("operator", rule.exit_code ? "In" : "NotIn");
    codes.list("values").PushBack(rule.exit_code.value_or(0), codes.allocator());
  }
}

}  // namespace

void convert_policies(const json::Value& volcano, const json::Value& task, json::Editor batch) {
  std::vector<Rule> rules;
  // In Volcano too the first match wins, and a task's policies come before its job's.
  for (const auto& [owner, path] : {std::pair(&task, "spec.tasks[0]"), std::pair(&volcano, "spec")}) {
    std::size_t position = 0;
    for (const json::Value& policy : json::items(at(*owner, "policies"))) {
      if (!add_rules(policy, task, rules)) {
        throw CannotConvert(fmt::format("{}.policies[{}] needs Volcano", path, position));
      }
      ++position;
    }
  }
  if (std::ranges::none_of(rules, &Rule::fail_job)) return;
  // An evicted pod has an exit code too, which must not be taken for a failure of its own.
  std::ranges::stable_partition(rules, &Rule::on_eviction);
  if (!rules.front().on_eviction) rules.insert(rules.begin(), {.on_eviction = true});
  for (const Rule& rule : rules) write_rule(rule, batch.object("podFailurePolicy").append_object("rules"));
}

}  // namespace jobflow::jobs
