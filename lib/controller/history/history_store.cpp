#include "controller/history/history_store.hpp"

#include "base/log.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

constexpr kube::Resource entry_resource{model::flow_group_version, "historyentries"};
constexpr std::size_t max_unsaved_entries = 300;
constexpr std::size_t max_unsaved_bytes = std::size_t{2} << 20U;
constexpr std::uint32_t max_tries = 3;
constexpr Duration longest_wait_for_history = 20s;
constexpr model::Duration usual_keep_for = 168h;

// What the index needs.
store::HistoryEntry without_texts(const store::HistoryEntry& entry) {
  store::HistoryEntry brief{entry.flow, entry.flow_uid, entry.root_uid, entry.time};
  if (const auto* edit = std::get_if<store::EditHistory>(&entry.content))
    brief.content = store::EditHistory{edit->generation};
  if (const auto* attempt = std::get_if<store::AttemptHistory>(&entry.content))
    brief.content = store::AttemptHistory{.node = attempt->node, .attempt = attempt->attempt};
  if (const auto* flow = std::get_if<store::FlowHistory>(&entry.content))
    brief.content = store::FlowHistory{flow->generation, flow->expires};
  return brief;
}

}  // namespace

HistoryStore::HistoryStore(const Context& context, FlowCache& flows)
    : context_(context),
      flows_(flows),
      queue_(context.loop, "history", [this](const std::string& ns) { work(ns); }),
      slots_({1, 1, 4, 8}, [this](const std::string& ns) { queue_.add(ns); }) {}

void HistoryStore::start() {
  watch_ = std::make_unique<WatchSet>(
      context_, entry_resource, "", WatchSet::Need::Optional,
      WatchHandler{.changed = [this](const json::Value& object, Epoch epoch) { on_changed(object, epoch); },
                   .deleted =
                       [this](const json::Value& object) {
                         const std::string ns(metadata_text(object, "namespace"));
                         namespaces_[ns].index.remove(std::string(metadata_text(object, "name")));
                         queue_.add(ns);
                       },
                   .listed =
                       [this](const Listed& list) {
                         for (auto& [ns, state] : namespaces_) {
                           state.index.remove_lacking(ns, list);
                           queue_.add(ns);
                         }
                       }});
}

void HistoryStore::poll() {
  if (watch_) watch_->look_again();
}

bool HistoryStore::takes_entries(const std::string& ns) const {
  if (!watch_ || !watch_->refusal().empty() || (watch_->synced() && !watch_->served())) return false;
  const auto state = namespaces_.find(ns);
  return state == namespaces_.end() ||
         (state->second.unsaved.size() < max_unsaved_entries && state->second.unsaved_bytes < max_unsaved_bytes);
}

void HistoryStore::save(const std::string& ns, const store::HistoryEntry& entry, bool replaces) {
  if (!takes_entries(ns)) return;
  Namespace& state = namespaces_[ns];
  state.unsaved_bytes +=
      state.unsaved.emplace_back(Write{without_texts(entry), store::encode_history_entry(entry), replaces}).body.size();
  queue_.add(ns);
}

bool HistoryStore::idle() const {
  return !watch_ || !watch_->served() ||
         std::ranges::all_of(std::views::values(namespaces_),
                             [](const Namespace& state) { return state.unsaved.empty() && !state.busy; });
}

void HistoryStore::on_changed(const json::Value& object, Epoch epoch) {
  const std::optional<store::HistoryEntry> entry = store::decode_history_entry(object);
  if (!entry) return;
  const std::string ns(metadata_text(object, "namespace"));
  namespaces_[ns].index.add(std::string(metadata_text(object, "name")), *entry,
                            json::dump(json::at(object, "spec")).size(), kube::version_of(object), epoch);
  queue_.add(ns);
}

// Room is made before each write, so a namespace is never more than one entry past its bounds.
void HistoryStore::work(const std::string& ns) {
  const Pending end_of_turn(nullptr, [&](void*) { slots_.pass_turn(ns); });
  const auto found = namespaces_.find(ns);
  if (found == namespaces_.end() || found->second.busy || !watch_->synced()) return;
  Namespace& state = found->second;
  if (const Duration pause = state.paused_until - context_.loop.now(); pause > 0s) return queue_.add(ns, pause);
  const auto find_flow = [&](const std::string& uid) {
    using State = HistoryIndex::FlowState;
    const CachedFlow* cached = flows_.find(flow_key(ns, uid));
    if (cached == nullptr || cached->gone) return State::Gone;
    const model::Record* record = cached->records.find_record();
    return record != nullptr && !record->flow().ended() ? State::Live : State::Ended;
  };
  const std::string doomed = state.index.next_to_delete(find_flow, context_.now());
  if (doomed.empty() && state.unsaved.empty()) {
    if (const auto expiry = state.index.next_expiry())
      queue_.add(ns, std::clamp<model::Duration>(*expiry - context_.now(), 1s, 10min));
    if (state.index.empty()) namespaces_.erase(found);
    return;
  }
  const Slot slot = slots_.take(ns, ns);
  if (!slot) return;
  state.busy = true;
  if (!doomed.empty()) return delete_entry(ns, doomed, slot);
  Write& next = state.unsaved.front();
  const std::string name = store::name_of(next.entry);
  if (std::exchange(next.replaces, false) && state.index.contains(name)) return delete_entry(ns, name, slot);
  write_next(ns, state, slot);
}

void HistoryStore::write_next(const std::string& ns, Namespace& state, const Slot& slot) {
  context_.send({.method = kube::Method::Post,
                 .target = entry_resource.collection(ns),
                 .body = state.unsaved.front().body,
                 .accept = kube::media::metadata_only,
                 .priority = kube::Priority::Background},
                [this, ns, &state, slot](const kube::Response& reply) {
                  state.busy = false;
                  queue_.add(ns);
                  Write& write = state.unsaved.front();
                  const bool may_pass = reply.code == 0 || reply.code == 429 || reply.code >= 500;
                  if (may_pass && ++write.tries < max_tries) {
                    state.paused_until = context_.loop.now() + backoff(write.tries, 8s);
                    return;
                  }
                  const std::string name = store::name_of(write.entry);
                  const kube::Version version = kube::version_of(object_in(reply));
                  if (version != 0 && !state.index.contains(name))
                    state.index.add(name, write.entry, write.body.size(), version, 0);
                  if (!reply.ok() && reply.code != 409)
                    log::warning("{}: cannot save history: {}", ns, reply.message());
                  state.unsaved_bytes -= write.body.size();
                  state.unsaved.pop_front();
                });
}

void HistoryStore::delete_entry(const std::string& ns, const std::string& name, const Slot& slot) {
  const kube::Version version = namespaces_.at(ns).index.version_of(name);
  context_.send({.method = kube::Method::Delete,
                 .target = entry_resource.object(ns, name),
                 .priority = kube::Priority::Background},
                [this, ns, name, slot, version](const kube::Response& reply) {
                  Namespace& state = namespaces_.at(ns);
                  state.busy = false;
                  queue_.add(ns);
                  // A create that seemed lost may have landed since, and made another entry of that name.
                  if (state.index.version_of(name) != version) return;
                  if (reply.ok() || reply.not_found()) return state.index.remove(name);
                  if (reply.code >= 400) log::warning("{}: cannot delete old history: {}", ns, reply.message());
                  state.paused_until = context_.loop.now() + 5s;
                });
}

Pending HistoryStore::hold_deletion(const FlowKey& key) {
  Pending hold = holds_[key].lock();
  if (!hold) holds_[key] = hold = std::make_shared<bool>();
  return hold;
}

bool HistoryStore::is_ready_for_deletion(const FlowKey& key) {
  const CachedFlow* cached = flows_.find(key);
  const model::Record* record = cached != nullptr ? cached->records.find_record() : nullptr;
  if (record == nullptr || !record->flow().ended()) return true;
  const model::Metadata& flow = cached->flow.meta;
  const model::Duration keep_for = cached->flow.spec.history_keep_for.value_or(
      record->flow().phase == model::Phase::Failed ? usual_keep_for : model::Duration());
  if (keep_for == model::Duration() || !watch_->refusal().empty() || (watch_->synced() && !watch_->served()))
    return true;

  Deletion& deletion = deletions_[key];
  if (deletion.generation != flow.generation)
    deletion = {context_.loop.now() + longest_wait_for_history, flow.generation};
  const auto state = namespaces_.find(flow.ns);
  const std::string name = store::name_of({.flow_uid = flow.uid, .content = store::FlowHistory{flow.generation}});
  if (context_.loop.now() >= deletion.deadline || (state != namespaces_.end() && state->second.index.contains(name)))
    return true;
  // Entries are written in order, so those of its attempts are there before this one is.
  const bool is_held = holds_.contains(key) && !holds_.at(key).expired();
  if (!is_held && takes_entries(flow.ns) && !std::exchange(deletion.has_read, true)) save_flow(flow, keep_for);
  return false;
}

void HistoryStore::save_flow(const model::Metadata& flow, model::Duration keep_for) {
  context_.send({.target = flow_resource.object(flow.ns, flow.name)},
                [this, flow, keep_for](const kube::Response& reply) {
                  json::Document object = object_in(reply);
                  if (metadata_text(object, "uid") != flow.uid || json::too_deep(object)) {
                    if (const auto asked = deletions_.find(flow_key(flow.ns, flow.uid)); asked != deletions_.end())
                      asked->second.has_read = false;
                    return;
                  }
                  json::Editor metadata = json::Editor(object).object("metadata").erase("managedFields");
                  metadata.object("annotations").erase("kubectl.kubernetes.io/last-applied-configuration");
                  const model::Time now = context_.now();
                  save(flow.ns, {flow.name, flow.uid, flow.uid, now,
                                 store::FlowHistory{flow.generation, now + keep_for, json::dump(object)}});
                });
}

void HistoryStore::note_flow_gone(const FlowKey& key) {
  deletions_.erase(key);
  holds_.erase(key);
  if (const std::string ns(namespace_of(key)); watch_ && namespaces_.contains(ns)) queue_.add(ns);
}

}  // namespace jobflow::controller
