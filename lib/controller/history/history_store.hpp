// Writes HistoryEntries, and deletes those that are past a limit or whose flow is gone. A write that keeps failing
// loses its entry, and holds up no flow.
#pragma once

#include <deque>
#include <set>

#include "controller/cache/flow_cache.hpp"
#include "controller/history/history_index.hpp"
#include "kube/work_queue.hpp"

namespace jobflow::controller {

class HistoryStore {
 public:
  HistoryStore(const Context& context, FlowCache& flows);

  // Call once this process leads.
  void start();
  // Looks for the CRD again, if it was missing.
  void poll();
  // Whether an entry would be written at present, so that it is worth fetching a log for.
  bool takes_entries(const std::string& ns) const;
  // With `replaces`, an entry of the same name is deleted first.
  void save(const std::string& ns, const store::HistoryEntry& entry, bool replaces = false);

  // Saves a flow that the operator is about to delete. Call it repeatedly until it returns true, which it does once the
  // flow is saved, need not be, or has waited too long.
  bool is_ready_for_deletion(const FlowKey& key);
  // Puts off the saving of the flow, and so its deletion, for as long as the result is held.
  Pending hold_deletion(const FlowKey& key);
  void note_flow_gone(const FlowKey& key);

  bool idle() const;

 private:
  struct Write {
    store::HistoryEntry entry;  // without its long texts
    std::string body;
    bool replaces = false;
    std::uint32_t tries = 0;
  };
  struct Namespace {
    HistoryIndex index;
    std::deque<Write> unsaved;
    std::size_t unsaved_bytes = 0;
    Instant paused_until;
    bool busy = false;
  };
  struct Deletion {
    Instant deadline;
    std::int64_t generation = 0;
    bool has_read = false;
  };

  void work(const std::string& ns);
  void write_next(const std::string& ns, Namespace& state, const Slot& slot);
  void delete_entry(const std::string& ns, const std::string& name, const Slot& slot);
  void on_changed(const json::Value& object, Epoch epoch);
  void save_flow(const model::Metadata& flow, model::Duration keep_for);

  const Context& context_;
  FlowCache& flows_;
  kube::WorkQueue queue_;  // of namespaces
  kube::FairShare slots_;
  std::map<std::string, Namespace> namespaces_;
  std::map<FlowKey, Deletion> deletions_;
  std::map<FlowKey, std::weak_ptr<void>> holds_;
  std::unique_ptr<WatchSet> watch_;
};

}  // namespace jobflow::controller
