#include "controller/cache/flow_cache.hpp"

#include <fmt/core.h>

#include <utility>

#include "store/load_flow.hpp"
#include "store/restore.hpp"

namespace jobflow::controller {
namespace {

FlowKey key_of(const json::Value& object) {
  return flow_key(metadata_text(object, "namespace"), metadata_text(object, "uid"));
}

std::string name_of(const CachedFlow& cached) {
  return cached.flow.meta.ns + "/" + cached.flow.meta.name;
}

}  // namespace

FlowCache::FlowCache(const Context& context, Listener listener)
    : context_(context),
      listener_(std::move(listener)),
      validation_{context.options.topology_levels},
      writer_(fmt::format("{:012x}", context.loop.random() >> 16U)),
      watch_(context, flow_resource, "", WatchSet::Need::Required,
             {.changed = [this](const json::Value& object, Epoch epoch) { on_changed(object, epoch); },
              .deleted = [this](const json::Value& object) { on_deleted(object); },
              .listed = [this](const Listed& list) { on_listed(list); },
              .watching = listener_.watching}) {}

CachedFlow* FlowCache::find(const FlowKey& key) {
  const auto found = flows_.find(key);
  return found == flows_.end() ? nullptr : &found->second;
}

void FlowCache::take_reply(const FlowKey& key, const kube::Response& reply) {
  const json::Document object = object_in(reply);
  if (CachedFlow* holder_of_name = find(key_of(object))) update(*holder_of_name, object);
  CachedFlow* known = find(key);
  if (known == nullptr) return;
  // It stays until the watch has caught up, or an old event would bring back an old record.
  if (reply.not_found() || (kube::version_of(object) != 0 && key_of(object) != key)) known->gone = true;
  listener_.changed(key);
}

void FlowCache::on_changed(const json::Value& object, Epoch epoch) {
  const FlowKey key = key_of(object);
  const auto [entry, is_new] = flows_.try_emplace(key, writer_);
  entry->second.seen = epoch;
  update(entry->second, object);
  note_edit(entry->second, object);
  const bool was_labelled = std::exchange(entry->second.is_labelled, has_job_label(object));
  if (entry->second.is_labelled) {
    children_.changed(object, epoch);
  } else if (was_labelled) {
    children_.deleted(object);
  }
  if (!is_new) return;
  const FlowKey namesake = std::exchange(by_name_[name_of(entry->second)], key);
  if (!namesake.empty() && namesake != key) remove(namesake);
}

void FlowCache::on_deleted(const json::Value& object) {
  const CachedFlow* cached = find(key_of(object));
  const bool was_labelled = has_job_label(object) || (cached != nullptr && cached->is_labelled);
  remove(key_of(object));
  if (was_labelled) children_.deleted(object);
}

void FlowCache::update(CachedFlow& cached, const json::Value& object) {
  const kube::Version version = kube::version_of(object);
  if (version < cached.version || (version == cached.version && !store::may_read_differently(cached.flow))) return;
  // A restored record also tells how the spec is to be read.
  if (cached.decodes == 0 || cached.awaited_restore || !store::reload_metadata(object, cached.flow)) {
    cached.flow = store::load_flow(object, validation_);
    ++cached.decodes;
  }
  cached.version = version;
  const std::optional<model::Note> awaited = store::awaited_restore(object);
  cached.awaited_restore = awaited ? model::Sparse(*awaited) : model::Sparse<model::Note>();
  cached.records.follow(object, cached.flow);
  listener_.changed(key_of(object));
}

// Only the watch shows each generation, and in order: a reply may be several ahead of it.
void FlowCache::note_edit(CachedFlow& cached, const json::Value& object) {
  constexpr std::size_t max_unsaved_edits = 20;
  if (cached.flow.is_child()) return;
  // The leader saves those that a standby sees.
  const std::size_t limit = context_.leading() ? max_unsaved_edits : 1;
  if (cached.edits.note(object, context_.now(), limit)) listener_.changed(key_of(object));
}

void FlowCache::on_listed(const Listed& list) {
  std::vector<FlowKey> deleted;
  for (const auto& [key, cached] : flows_) {
    if (list.lacks(cached.flow.meta.ns, cached.seen, cached.version)) deleted.push_back(key);
  }
  for (const FlowKey& key : deleted) remove(key);
  children_.listed(list);
  listener_.listed();
}

void FlowCache::remove(const FlowKey& key) {
  const CachedFlow* cached = find(key);
  if (cached == nullptr) return;
  const auto named = by_name_.find(name_of(*cached));
  if (named != by_name_.end() && named->second == key) by_name_.erase(named);
  listener_.leaving(key);
  flows_.erase(key);
  listener_.changed(key);
}

}  // namespace jobflow::controller
