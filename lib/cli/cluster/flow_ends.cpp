#include "cli/cluster/flow_ends.hpp"

#include "schedule/status.hpp"

namespace jobflow::cli {
namespace {

constexpr Duration moment = std::chrono::milliseconds(100);

std::string_view name_of(const json::Value& object) {
  return json::text(json::at(object, "metadata", "name"));
}

}  // namespace

FlowEnds::FlowEnds(Cluster& cluster, const std::vector<std::string>& names)
    : cluster_(cluster),
      reflector_(cluster.api(), cluster.loop(), {job_flows, cluster.ns()},
                 {.listing = [this] { on_listing(); },
                  .changed = [this](const json::Value& object) { on_changed(object); },
                  .listed = [this](kube::Version version) { on_listed(version); },
                  .deleted = [this](const json::Value& object) { on_deleted(object); },
                  .failed = [this](const kube::Response& response) { on_failed(response); }}) {
  for (const std::string& name : names) flows_.emplace(name, Followed());
  while (!synced_) wait();
}

void FlowEnds::note_created(const std::string& name, kube::Version version) {
  if (Followed& flow = flows_.at(name); flow.state == State::Absent)
    flow = {.state = State::Running, .version = version};
}

void FlowEnds::reopen(const std::string& name, std::int64_t generation) {
  Followed& flow = flows_.at(name);
  flow.state = State::Running;
  flow.least_generation = generation;
}

void FlowEnds::wait() {
  cluster_.sleep(moment);
  if (refusal_) throw cluster_.failure(*refusal_);
}

// The first end that is seen stands.
void FlowEnds::on_changed(const json::Value& object) {
  const auto found = flows_.find(name_of(object));
  if (found == flows_.end() || found->second.state > State::Running) return;
  Followed& flow = found->second;
  const schedule::OwnedFlow now = schedule::read_owned_flow(object);
  if (!flow.uid.empty() && flow.uid != now.uid) {
    flow.state = State::Lost;
    return;
  }
  const State end = now.succeeded_at ? State::Succeeded : State::Failed;
  const bool is_old = json::integer(json::at(object, "metadata", "generation")) < flow.least_generation;
  flow = {now.active || is_old ? State::Running : end, now.uid, kube::version_of(object), true, flow.least_generation};
}

void FlowEnds::on_deleted(const json::Value& object) {
  on_changed(object);
  const auto found = flows_.find(name_of(object));
  if (found != flows_.end() && found->second.state == State::Running) found->second.state = State::Lost;
}

void FlowEnds::on_listing() {
  for (auto& [name, flow] : flows_) flow.listed = false;
}

void FlowEnds::on_listed(kube::Version version) {
  synced_ = true;
  for (auto& [name, flow] : flows_) {
    if (flow.state == State::Running && !flow.listed && flow.version <= version) flow.state = State::Lost;
  }
}

void FlowEnds::on_failed(const kube::Response& response) {
  if (!synced_ || response.code == http::forbidden) refusal_ = response;
}

}  // namespace jobflow::cli
