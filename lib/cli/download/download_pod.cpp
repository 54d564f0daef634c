#include "cli/download/download_pod.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/pods/step_events.hpp"
#include "helper/report.hpp"
#include "jobs/wiring/helper_containers.hpp"

namespace jobflow::cli {
namespace {

using json::at;
using State = PodStart::State;

constexpr Duration poll_interval = std::chrono::milliseconds(200);
constexpr Duration deletion_timeout = std::chrono::seconds(10);

std::string words_of(const json::Value& state) {
  const std::string_view message = json::text(at(state, "message"));
  return std::string(message.empty() ? json::text(at(state, "reason")) : message);
}

// Empty if the container has nothing to tell.
std::optional<PodStart> read_container(const json::Value& status) {
  const std::string_view name = json::text(at(status, "name"));
  const bool runs_rclone = name == jobs::helper_container::fetch;
  if (const json::Value& end = at(status, "state", "terminated"); json::integer(at(end, "exitCode")).value_or(0) != 0) {
    const auto problem = helper::problem_in(json::text(at(end, "message")));
    return PodStart{State::Failed, problem ? fmt::format("{}: {}", problem->reason, problem->what())
                                           : fmt::format("container {} has failed: {}", name, words_of(end))};
  }
  if (at(status, "state", "running").IsObject()) {
    if (!jobs::is_helper_container(name)) return PodStart{State::Ready};
    return PodStart{runs_rclone ? State::Fetching : State::Waiting};
  }
  const json::Value& waiting = at(status, "state", "waiting");
  const std::string_view reason = json::text(at(waiting, "reason"));
  if (reason == "ImagePullBackOff" || reason == "InvalidImageName") {
    return PodStart{State::Failed, fmt::format("the node cannot pull {}; name another image with {}: {}",
                                               json::text(at(status, "image")),
                                               runs_rclone ? "--rclone-image" : "--helper-image", words_of(waiting))};
  }
  if (reason.empty() || reason == "PodInitializing" || reason == "ContainerCreating") return std::nullopt;
  return PodStart{State::Waiting, words_of(waiting)};
}

}  // namespace

PodStart read_pod_start(const json::Value& pod) {
  const json::Value& status = at(pod, "status");
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const json::Value& container : json::items(at(status, list))) {
      if (auto found = read_container(container)) return std::move(*found);
    }
  }
  if (const std::string_view phase = json::text(at(status, "phase")); phase == "Failed" || phase == "Succeeded")
    return {State::Failed, "the pod has ended too early: " + words_of(status)};
  for (const json::Value& condition : json::items(at(status, "conditions"))) {
    if (json::text(at(condition, "type")) == "PodScheduled" && json::text(at(condition, "status")) == "False")
      return {State::Waiting, "it cannot be scheduled: " + words_of(condition)};
  }
  return {};
}

DownloadPod::DownloadPod(Cluster& cluster, json::Document manifest, const Console& console)
    : cluster_(cluster),
      manifest_(std::move(manifest)),
      console_(console),
      name_(json::text(at(manifest_, "metadata", "name"))) {}

DownloadPod::~DownloadPod() {
  if (!may_exist_) return;
  try {
    cluster_.call({.method = kube::Method::Delete,
                   .target = kube::pods.object(cluster_.ns(), name_),
                   .timeout = deletion_timeout});
  } catch (const std::exception& error) {
    const auto* request = dynamic_cast<const RequestError*>(&error);
    if (request == nullptr || request->code != http::not_found)
      console_.warn(fmt::format("pod {} could not be deleted: {}", name_, error.what()));
  }
}

void DownloadPod::create() {
  const kube::Response reply =
      cluster_.send({.method = kube::Method::Post,
                     .target = kube::with_query(kube::pods.collection(cluster_.ns()), "fieldManager", field_manager),
                     .body = json::dump(manifest_)});
  may_exist_ = reply.ok() || reply.uncertain();
  if (!reply.ok())
    throw std::runtime_error(
        fmt::format("cannot create the pod that reads the artifact: {}", cluster_.failure(reply).what()));
}

void DownloadPod::start(Duration timeout, const std::function<void(State)>& meanwhile) {
  create();
  Instant since = cluster_.loop().now();
  for (std::string told;; cluster_.sleep(poll_interval)) {
    const json::Document pod = cluster_.get(kube::pods.object(cluster_.ns(), name_));
    const auto [state, cause] = read_pod_start(pod);
    if (state == State::Ready) return;
    if (state == State::Failed) throw std::runtime_error(cause);
    if (state == State::Fetching) since = cluster_.loop().now();
    if (timeout > Duration::zero() && cluster_.loop().now() - since > timeout) {
      const std::string why = cause.empty() ? last_warning(pod) : cause;
      throw std::runtime_error(fmt::format("pod {} has not started in time{}{}", name_, why.empty() ? "" : ": ", why));
    }
    if (!cause.empty() && std::exchange(told, cause) != cause)
      console_.note(fmt::format("pod {} waits: {}", name_, cause));
    meanwhile(state);
  }
}

// Only an Event tells of a volume that cannot be attached or mounted.
std::string DownloadPod::last_warning(const json::Value& pod) try {
  std::vector<ListedEvent> events = list_events(cluster_, json::text(at(pod, "metadata", "uid")));
  std::erase_if(events, [](const ListedEvent& event) { return event.type != "Warning"; });
  return events.empty() ? "" : std::ranges::max(events, {}, &ListedEvent::time).message;
} catch (const RequestError&) {
  return {};
}

}  // namespace jobflow::cli
