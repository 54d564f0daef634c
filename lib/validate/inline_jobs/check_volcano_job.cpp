#include "validate/inline_jobs/check_volcano_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

namespace jobflow::validate {
namespace {

// A bad count reads as none.
std::int64_t count(const Field& field) {
  return std::clamp<std::int64_t>(json::integer(field.value()).value_or(0), 0, max_int32);
}

void check_policies(const Field& policies) {
  for (const Field& policy : policies.items()) {
    policy.object()["action"].text();
    policy["timeout"].text();
    const bool has_events = !policy["events"].texts().empty() || !policy["event"].text().value_or("").empty();
    const Field exit_code = policy["exitCode"];
    if (exit_code.integer(-max_int32 - 1) == 0) exit_code.report(model::ErrorType::Invalid, "is the code of success");
    if (has_events && exit_code.present()) {
      exit_code.report(model::ErrorType::Forbidden, "may not be set together with event or events");
    } else if (!has_events && !exit_code.present()) {
      policy["event"].report(model::ErrorType::Required, "a policy needs event, events or exitCode");
    }
  }
}

void check_network_topology(const Field& topology) {
  constexpr std::array<std::string_view, 2> modes = {"hard", "soft"};
  topology.object()["mode"].one_of(modes);
  const Field tier_name = topology["highestTierName"];
  const bool has_name = !tier_name.text().value_or("").empty();
  if (topology["highestTierAllowed"].integer(0) && has_name) {
    tier_name.report(model::ErrorType::Forbidden, "may not be set together with highestTierAllowed");
  }
}

void check_task(const Field& task) {
  if (!task.object()["name"].empty()) task["name"].text(syntax::dns_label);
  for (const std::string_view key : {"replicas", "minAvailable", "maxRetry"}) task[key].integer(0);
  for (const Field& container : task["template"].object()["spec"].object()["containers"].items()) container.object();
  check_policies(task["policies"]);
  if (!task["topologyPolicy"].empty()) task["topologyPolicy"].one_of(numa_policies);
  task["dependsOn"].object()["name"].texts();
  if (const Field partitions = task["partitionPolicy"].object(); partitions.present()) {
    partitions["totalPartitions"].required().integer(1);
    partitions["partitionSize"].required().integer(1);
    partitions["minPartitions"].integer(0);
    check_network_topology(partitions["networkTopology"]);
  }
}

}  // namespace

std::string volcano_task_name(const json::Value& task, std::size_t position) {
  const std::string_view name = json::text(json::at(task, "name"));
  return name.empty() ? fmt::format("default{}", position) : std::string(name);
}

void check_volcano_fields(const Field& spec) {
  for (const std::string_view key : {"schedulerName", "queue", "priorityClassName"}) spec.object()[key].text();
  for (const std::string_view key : {"minAvailable", "maxRetry", "ttlSecondsAfterFinished"}) spec[key].integer(0);
  spec["minSuccess"].integer(1);
  for (const auto& plugin : spec["plugins"].entries()) plugin.second.texts();
  for (const Field& volume : spec["volumes"].items()) volume.object()["mountPath"].required().text();
  check_policies(spec["policies"]);
  check_network_topology(spec["networkTopology"]);

  const std::vector<Field> tasks = spec["tasks"].items();
  if (tasks.empty() && spec["tasks"].present())
    spec["tasks"].report(model::ErrorType::Required, "must have at least 1 item");
  std::unordered_set<std::string> names;
  for (std::size_t position = 0; position < tasks.size(); ++position) {
    check_task(tasks[position]);
    const std::string name = volcano_task_name(tasks[position].value(), position);
    if (!names.insert(name).second) tasks[position]["name"].report_text(model::ErrorType::Duplicate, name);
  }
}

void check_volcano_consistency(const Field& spec) {
  const std::vector<Field> tasks = spec["tasks"].items();
  std::unordered_set<std::string> names;
  for (std::size_t position = 0; position < tasks.size(); ++position) {
    names.insert(volcano_task_name(tasks[position].value(), position));
  }
  std::int64_t all_replicas = 0;
  for (const Field& task : tasks) {
    const std::int64_t replicas = count(task["replicas"]);
    all_replicas += replicas;
    if (count(task["minAvailable"]) > replicas) {
      task["minAvailable"].report(model::ErrorType::Invalid,
                                  fmt::format("may not exceed the task's {} replicas", replicas));
    }
    for (const Field& other : task["dependsOn"]["name"].items()) {
      if (!names.contains(std::string(json::text(other.value())))) other.report(model::ErrorType::NotFound);
    }
  }
  if (count(spec["minAvailable"]) > all_replicas) {
    spec["minAvailable"].report(model::ErrorType::Invalid,
                                fmt::format("may not exceed the {} replicas of all tasks", all_replicas));
  }
}

}  // namespace jobflow::validate
