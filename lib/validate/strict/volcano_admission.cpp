#include "validate/strict/volcano_admission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/time.hpp"
#include "model/graph.hpp"
#include "validate/inline_jobs/check_volcano_job.hpp"

namespace jobflow::validate {
namespace {

using model::ErrorType;

constexpr auto events = std::to_array<std::string_view>(
    {"*", "PodPending", "PodFailed", "PodEvicted", "TaskCompleted", "TaskFailed", "JobUpdated", "Unknown"});
constexpr auto actions = std::to_array<std::string_view>({"AbortJob", "CompleteJob", "RestartJob", "RestartPartition",
                                                          "RestartPod", "RestartTask", "ResumeJob", "TerminateJob"});

void check_duration(const Field& field) {
  const auto text = field.text();
  if (text && !parse_duration(*text)) field.report(ErrorType::Invalid, "must be a duration such as 10s or 1m30s");
}

void check_length(const Field& field, std::size_t limit) {
  field.text(syntax::anything, limit);
}

std::vector<Field> events_of(const Field& policy) {
  std::vector<Field> fields = policy["events"].items();
  if (!policy["event"].empty()) fields.push_back(policy["event"]);
  return fields;
}

void check_policies(const Field& policies) {
  std::set<std::size_t> handled;
  std::set<std::int64_t> exit_codes;
  for (const Field& policy : policies.items()) {
    check_duration(policy["timeout"]);
    if (const auto code = json::integer(policy["exitCode"].value()); code && !exit_codes.insert(*code).second) {
      policy["exitCode"].report(ErrorType::Duplicate);
    }
    std::set<std::size_t> own;
    const std::vector<Field> named = events_of(policy);
    for (const Field& event : named) {
      const auto position = event.one_of(events);
      if (!position || !own.insert(*position).second) continue;
      if (!handled.insert(*position).second) {
        event.report(ErrorType::Duplicate);
      } else if (handled.contains(0) && handled.size() > 1) {
        event.report(ErrorType::Invalid, "* may not be used together with another event");
      }
    }
    if (!named.empty()) policy["action"].required().one_of(actions);
  }
}

void check_volumes(const Field& volumes) {
  std::set<std::string_view> paths;
  for (const Field& volume : volumes.items()) {
    const Field path = volume["mountPath"];
    if (const auto text = path.text(); text && text->empty()) {
      path.report(ErrorType::Required);
    } else if (text && !paths.insert(*text).second) {
      path.report(ErrorType::Duplicate);
    }
    const Field name = volume["volumeClaimName"];
    if (!name.empty()) name.text(syntax::subdomain);
    if (name.empty() && !volume["volumeClaim"].present()) {
      name.report(ErrorType::Required, "a volume needs volumeClaimName or volumeClaim");
    } else if (!name.empty() && volume["volumeClaim"].present()) {
      volume["volumeClaim"].report(ErrorType::Forbidden, "may not be set together with volumeClaimName");
    }
  }
}

void check_partitions(const Field& task) {
  const auto count = [](const Field& field) {
    return std::clamp<std::int64_t>(json::integer(field.value()).value_or(0), 0, max_int32);
  };
  const std::int64_t pods =
      count(task["partitionPolicy"]["totalPartitions"]) * count(task["partitionPolicy"]["partitionSize"]);
  // A template may leave the replicas to a patch.
  if (pods > 0 && task["replicas"].present() && count(task["replicas"]) != pods)
    task["replicas"].report(ErrorType::Invalid, fmt::format("must be totalPartitions times partitionSize, {}", pods));
}

// Tasks wait for each other as steps do.
void check_task_order(const Field& tasks) {
  model::FlowSpec as_flow;
  for (const Field& task : tasks.items()) {
    as_flow.steps.push_back({.name = volcano_task_name(task.value(), as_flow.steps.size()),
                             .depends_on = {.targets = task["dependsOn"]["name"].texts()}});
  }
  model::Errors errors;
  model::build_graph(as_flow, errors);
  const auto cycle = std::ranges::find_if(errors, model::reports_cycle);
  if (cycle != errors.end()) tasks.report(ErrorType::Invalid, "their dependsOn " + cycle->detail);
}

}  // namespace

void check_volcano_patch(const Field& spec) {
  check_length(spec["schedulerName"], max_label_length);
  check_length(spec["queue"], max_name_length);
  check_length(spec["priorityClassName"], max_name_length);
  check_duration(spec["runningEstimate"]);
  check_policies(spec["policies"]);
  for (const Field& task : spec["tasks"].items()) {
    check_policies(task["policies"]);
    if (const Field numa = task["topologyPolicy"]; numa.present() && numa.empty()) numa.one_of(numa_policies);
  }
}

void check_volcano_admission(const Field& spec) {
  check_volcano_patch(spec);
  check_volumes(spec["volumes"]);
  check_task_order(spec["tasks"]);
  for (const Field& task : spec["tasks"].items()) check_partitions(task);
}

}  // namespace jobflow::validate
