#include "controller/cache/flow_cache.hpp"

#include <fmt/format.h>

#include "controller/save/stored_record.hpp"
#include "plan/run/readiness.hpp"
#include "store/load_flow.hpp"
#include "store/volcano/additions.hpp"

namespace jobflow::controller {
namespace {

std::string uid_of(const json::Value& object) {
  return std::string(json::text(json::at(object, "metadata", "uid")));
}

// Decoding a large spec again for each write of its status would cost more than all else.
bool reads_the_same(const model::Flow& flow, const model::Metadata& meta, const json::Value& object) {
  return flow.errors.empty() && !flow.lost_additions && flow.looks_stock == store::looks_stock(object) &&
         flow.meta.generation == meta.generation && flow.meta.queue_name == meta.queue_name &&
         flow.meta.priority_class == meta.priority_class;
}

}  // namespace

FlowCache::FlowCache(const Context& context, Listener listener)
    : context_(context),
      listener_(std::move(listener)),
      validation_{context.options.topology_levels},
      writer_(fmt::format("{:012x}", context.loop.random() >> 16U)),
      watch_(context, flow_resource, "", WatchSet::Need::Required,
             {.changed = [this](const json::Value& object, Epoch epoch) { on_changed(object, epoch); },
              .deleted = [this](const json::Value& object) { remove(uid_of(object)); },
              .listed = [this](const Listed& list) { on_listed(list); },
              .watching = listener_.watching}) {}

FlowState* FlowCache::find(const std::string& uid) {
  const auto found = flows_.find(uid);
  return found == flows_.end() ? nullptr : &found->second;
}

std::function<bool()> FlowCache::while_unchanged(const FlowState& state) {
  return [this, uid = state.uid(), generation = state.flow.meta.generation] {
    const FlowState* now = find(uid);
    return now != nullptr && now->managed() && now->flow.meta.generation == generation;
  };
}

void FlowCache::refresh(const FlowState& state, std::function<void(FlowState&)> done) {
  context_.send({.target = flow_resource.object(state.flow.meta.ns, state.flow.meta.name)},
                [this, uid = state.uid(), done = std::move(done)](const kube::Response& reply) {
                  const json::Document object = object_in(reply);
                  const std::string found = uid_of(object);
                  if (FlowState* holder_of_name = find(found)) update(*holder_of_name, object);
                  FlowState* known = find(uid);
                  if (known == nullptr) return;
                  if (reply.code == 404 || (!found.empty() && found != uid)) {
                    // It stays until the watch has caught up, or an old event would bring back an old record.
                    known->gone = true;
                  }
                  done(*known);
                  listener_.changed(uid);
                });
}

void FlowCache::on_changed(const json::Value& object, Epoch epoch) {
  const std::string uid = uid_of(object);
  FlowState& state = flows_[uid];
  const bool is_new = state.version == 0;
  state.seen = epoch;
  update(state, object);
  if (!is_new) return;
  const std::string namesake = std::exchange(uid_by_name_[state.name()], uid);
  if (!namesake.empty() && namesake != uid) remove(namesake);
}

void FlowCache::update(FlowState& state, const json::Value& object) {
  const kube::Version version = kube::version_of(object);
  // Under another CRD, the same version can show its lost fields again.
  if (version < state.version || (version == state.version && !state.flow.lost_additions)) return;
  model::Metadata meta = validate::read_metadata(object);
  if (state.version != 0 && reads_the_same(state.flow, meta, object)) {
    state.flow.meta = std::move(meta);
    state.flow.bytes = validate::stored_bytes(object);
  } else {
    state.flow = store::load_flow(object, validation_);
    state.awaits_live_job = std::ranges::any_of(state.flow.spec.steps, plan::overlaps_target, &model::Step::depends_on);
  }
  state.version = version;
  follow_stored_record(state, object, writer_);
  listener_.changed(state.uid());
}

void FlowCache::on_listed(const Listed& list) {
  std::vector<std::string> deleted;
  for (const auto& [uid, state] : flows_) {
    if (list.lacks(state.flow.meta.ns, state.seen, state.version)) deleted.push_back(uid);
  }
  for (const std::string& uid : deleted) remove(uid);
  listener_.listed();
}

void FlowCache::remove(const std::string& uid) {
  FlowState* state = find(uid);
  if (state == nullptr) return;
  const auto named = uid_by_name_.find(state->name());
  if (named != uid_by_name_.end() && named->second == uid) uid_by_name_.erase(named);
  listener_.leaving(*state);
  flows_.erase(uid);
  listener_.changed(uid);
}

}  // namespace jobflow::controller
