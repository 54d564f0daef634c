#include "cli/cluster/pod_containers.hpp"

#include <algorithm>

namespace jobflow::cli {
namespace {

// A JobSet's pods belong to its child Jobs, so only a direct owner can be checked.
bool left_behind(const json::Value& pod, const model::Job& job) {
  return std::ranges::any_of(json::items(json::at(pod, "metadata", "ownerReferences")), [&](const json::Value& owner) {
    return json::text(json::at(owner, "name")) == job.name && json::text(json::at(owner, "uid")) != job.uid;
  });
}

void take_status(Container& container, const json::Value& status) {
  const json::Value& state = json::at(status, "state");
  const bool started = json::at(state, "running").IsObject() || json::at(state, "terminated").IsObject();
  // While a container waits to restart, the kubelet serves the log of its last run.
  container.has_log = started || json::at(status, "lastState", "terminated").IsObject();
  container.restarts = json::integer(json::at(status, "restartCount")).value_or(0);
  container.waiting_for = json::text(json::at(state, "waiting", "reason"));
}

}  // namespace

std::vector<Container> containers_of(const json::Value& pod, const model::Job& job) {
  std::vector<Container> containers;
  if (left_behind(pod, job)) return containers;
  const auto add = [&](std::string_view specs, std::string_view statuses) {
    for (const json::Value& spec : json::items(json::at(pod, "spec", specs))) {
      Container container{.pod = std::string(json::text(json::at(pod, "metadata", "name"))),
                          .pod_uid = std::string(json::text(json::at(pod, "metadata", "uid"))),
                          .name = std::string(json::text(json::at(spec, "name")))};
      for (const json::Value& status : json::items(json::at(pod, "status", statuses))) {
        if (json::text(json::at(status, "name")) == container.name) take_status(container, status);
      }
      containers.push_back(std::move(container));
    }
  };
  add("initContainers", "initContainerStatuses");
  add("containers", "containerStatuses");
  return containers;
}

}  // namespace jobflow::cli
