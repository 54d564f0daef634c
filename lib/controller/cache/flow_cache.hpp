// Caches the decoded JobFlows and their records. It ignores any version that is older than this process's own writes.
#pragma once

#include <unordered_map>

#include "controller/cache/seen_edits.hpp"
#include "controller/cache/watch_set.hpp"
#include "controller/flow_metrics.hpp"
#include "controller/save/record_store.hpp"
#include "validate/validate.hpp"

namespace jobflow::controller {

struct CachedFlow {
  explicit CachedFlow(const std::string& writer) : records(writer) {}

  model::Flow flow;
  RecordStore records;
  model::Sparse<model::Note> awaited_restore;  // set while it comes from a backup and lacks its status
  kube::Version version = 0;                   // the newest seen or written
  std::uint32_t decodes = 0;                   // how often `flow` has been replaced as a whole
  SeenEdits edits;                             // a child flow has none
  flow_metrics::PhaseCount phase_count;
  Epoch seen = 0;
  bool is_labelled = false;  // the watch has last shown it with the label of a job
  bool gone = false;         // a reply has shown the flow to be deleted, ahead of the watch

  bool managed() const {
    const std::string& manager = flow.spec.managed_by;
    return !gone && !flow.meta.deleting && (manager.empty() || manager == model::operator_name);
  }
};

class FlowCache {
 public:
  struct Listener {
    std::function<void(const FlowKey&)> changed;
    std::function<void(const FlowKey&)> leaving;
    std::function<void()> listed;
    std::function<void()> watching;
  };

  FlowCache(const Context& context, Listener listener);

  // Call before the loop runs. The handler is told what a watch of only the child flows would report, since to list
  // those apart the server would read every flow again.
  void pass_children_to(WatchHandler handler) { children_ = std::move(handler); }

  WatchSet& watch() { return watch_; }
  std::unordered_map<FlowKey, CachedFlow>& all() { return flows_; }
  CachedFlow* find(const FlowKey& key);

  // Takes in the reply to a GET of the flow, which callers send when the watch may be behind.
  void take_reply(const FlowKey& key, const kube::Response& reply);

 private:
  void on_changed(const json::Value& object, Epoch epoch);
  void on_deleted(const json::Value& object);
  void on_listed(const Listed& list);
  void update(CachedFlow& cached, const json::Value& object);
  void note_edit(CachedFlow& cached, const json::Value& object);
  void remove(const FlowKey& key);

  const Context& context_;
  Listener listener_;
  WatchHandler children_;
  const validate::ValidationOptions validation_;
  const std::string writer_;
  std::unordered_map<FlowKey, CachedFlow> flows_;
  std::unordered_map<std::string, FlowKey> by_name_;
  WatchSet watch_;
};

}  // namespace jobflow::controller
