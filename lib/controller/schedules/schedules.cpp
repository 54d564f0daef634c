#include "controller/schedules/schedules.hpp"

#include "validate/validate.hpp"

namespace jobflow::controller {
namespace {

std::string key_of(const json::Value& schedule) {
  return flow_key(metadata_text(schedule, "namespace"), metadata_text(schedule, "uid"));
}

}  // namespace

Schedules::Schedules(const Context& context, kube::EventRecorder& events,
                     std::function<bool(const FlowKey&)> is_ready_for_deletion)
    : queue_(context.loop, "cronjobflow", [this](const std::string& key) { work(key); }),
      slots_({1, 12, 16, 24}, [this](const std::string& key) { queue_.add(key); }),
      services_{context, events, queue_, slots_, std::move(is_ready_for_deletion)} {}

void Schedules::start() {
  schedule_watch_ = std::make_unique<WatchSet>(
      services_.context, schedule_resource, "", WatchSet::Need::Optional,
      WatchHandler{.changed = [this](const json::Value& object, Epoch epoch) { on_schedule(object, epoch); },
                   .deleted =
                       [this](const json::Value& object) {
                         runners_.erase(key_of(object));
                         queue_.add(key_of(object));
                       },
                   .listed = [this](const Listed& list) { on_schedules_listed(list); }});
}

void Schedules::poll() {
  if (schedule_watch_) schedule_watch_->look_again();
}

bool Schedules::needs_flow(const model::Metadata& flow) const {
  const auto time = schedule::time_of_flow(flow.name);
  if (flow.schedule_uid.empty() || !time) return false;
  const auto runner = runners_.find(flow_key(flow.ns, flow.schedule_uid));
  if (runner == runners_.end()) return !schedule_watch_->synced();
  return !runner->second.has_stored(*time);
}

void Schedules::work(const std::string& key) {
  const Pending end_of_turn(nullptr, [&](void*) { slots_.pass_turn(key); });
  const auto runner = runners_.find(key);
  if (runner != runners_.end()) {
    if (flow_watch_->synced() && !draining_) runner->second.run();
  } else if (const auto flows = flows_.find(key); flows != flows_.end() && flows->second.empty()) {
    flows_.erase(flows);
  }
}

void Schedules::on_schedule(const json::Value& object, Epoch epoch) {
  const std::string key = key_of(object);
  const auto [entry, is_new] = runners_.try_emplace(key, services_, key, flows_[key]);
  ScheduleRunner& runner = entry->second;
  runner.seen = epoch;
  runner.follow(object);
  if (is_new) {
    for (const auto& [time, flow] : flows_[key]) runner.note_flow(time, flow);
  }
  queue_.add(key);
  if (flow_watch_) return;
  flow_watch_ = std::make_unique<WatchSet>(
      services_.context, flow_resource, model::key::schedule, WatchSet::Need::Required,
      WatchHandler{.changed = [this](const json::Value& flow, Epoch seen) { on_flow(flow, seen); },
                   .deleted = [this](const json::Value& flow) { on_flow(flow, std::nullopt); },
                   .listed = [this](const Listed& list) { on_flows_listed(list); }});
}

void Schedules::on_schedules_listed(const Listed& list) {
  std::erase_if(runners_, [&](const auto& entry) {
    const bool is_gone = list.lacks(namespace_of(entry.first), entry.second.seen, entry.second.version());
    if (is_gone) queue_.add(entry.first);
    return is_gone;
  });
}

// Without an epoch, it has been deleted.
void Schedules::on_flow(const json::Value& object, std::optional<Epoch> epoch) {
  const model::Metadata meta = validate::read_metadata(object);
  const auto time = schedule::time_of_flow(meta.name);
  // A copy that someone has named for a distant time must not end the schedule.
  if (meta.schedule_uid.empty() || !time || *time > services_.context.now() + std::chrono::minutes(10)) return;
  const std::string key = flow_key(meta.ns, meta.schedule_uid);
  schedule::OwnedFlow flow = schedule::read_owned_flow(object);
  flow.version = kube::version_of(object);
  flow.seen_in_list = epoch.value_or(0);
  if (const auto runner = runners_.find(key); runner != runners_.end()) runner->second.note_flow(*time, flow);
  if (epoch) {
    flows_[key][*time] = std::move(flow);
  } else {
    flows_[key].erase(*time);
  }
  queue_.add(key);
}

void Schedules::on_flows_listed(const Listed& list) {
  for (auto& entry : flows_) {
    std::erase_if(entry.second, [&](const auto& flow) {
      return list.lacks(namespace_of(entry.first), flow.second.seen_in_list, flow.second.version);
    });
    queue_.add(entry.first);
  }
}

}  // namespace jobflow::controller
