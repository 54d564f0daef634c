// Indexes one namespace's HistoryEntries, and decides which to delete next. It does no I/O.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "controller/cache/watch_set.hpp"
#include "store/history_entry.hpp"

namespace jobflow::controller {

class HistoryIndex {
 public:
  enum class FlowState : std::uint8_t { Gone, Live, Ended };
  using FindFlow = std::function<FlowState(const std::string& uid)>;

  void add(const std::string& name, const store::HistoryEntry& entry, std::size_t bytes, kube::Version version,
           Epoch seen);
  void remove(const std::string& name);
  void remove_lacking(std::string_view ns, const Listed& list);

  bool empty() const { return entries_.empty(); }
  bool contains(const std::string& name) const { return versions_.contains(name); }
  // The version at which the entry was created, or 0 if there is none.
  kube::Version version_of(const std::string& name) const { return contains(name) ? versions_.at(name) : 0; }
  // Returns the name of an entry whose flow is gone and no longer kept, or else of the oldest entry that is past a
  // limit. Returns an empty string if there is neither.
  std::string next_to_delete(const FindFlow& find_flow, model::Time now) const;
  std::optional<model::Time> next_expiry() const;

 private:
  struct Entry {
    std::string name;
    std::string flow_uid;
    std::string root_uid;
    std::size_t type = 0;  // the index of its content in HistoryEntry's variant
    std::size_t bytes = 0;
    std::optional<model::Time> expires;  // set only for an entry that holds a deleted flow
    Epoch seen = 0;
  };

  std::string next_without_flow(const FindFlow& find_flow, model::Time now) const;

  std::map<kube::Version, Entry> entries_;  // by version, so the oldest comes first
  std::map<std::string, kube::Version> versions_;
};

}  // namespace jobflow::controller
