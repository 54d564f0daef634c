#include "controller/history/history_index.hpp"

#include <array>
#include <unordered_map>
#include <unordered_set>

namespace jobflow::controller {
namespace {

// docs/reference/limits.md states these.
constexpr std::size_t max_entries_in_namespace = 2000;
constexpr std::size_t max_bytes_in_namespace = std::size_t{24} << 20U;
constexpr std::size_t max_entries_of_type_in_flow = 100;
constexpr std::size_t max_bytes_of_type_in_flow = std::size_t{4} << 20U;
// The server adds about this much to each object.
constexpr std::size_t overhead_bytes = 1000;

struct Amount {
  std::size_t entries = 0;
  std::size_t bytes = 0;
};

}  // namespace

void HistoryIndex::add(const std::string& name, const store::HistoryEntry& entry, std::size_t bytes,
                       kube::Version version, Epoch seen) {
  const auto* deleted = std::get_if<store::FlowHistory>(&entry.content);
  entries_[versions_.try_emplace(name, version).first->second] = {
      name,
      entry.flow_uid,
      entry.root_uid,
      entry.content.index(),
      bytes + overhead_bytes,
      deleted != nullptr ? std::optional(deleted->expires) : std::nullopt,
      seen};
}

void HistoryIndex::remove(const std::string& name) {
  if (const auto version = versions_.extract(name)) entries_.erase(version.mapped());
}

void HistoryIndex::remove_lacking(std::string_view ns, const Listed& list) {
  std::erase_if(entries_, [&](const auto& entry) {
    return list.lacks(ns, entry.second.seen, entry.first) && versions_.erase(entry.second.name) > 0;
  });
}

std::string HistoryIndex::next_without_flow(const FindFlow& find_flow, model::Time now) const {
  std::unordered_set<std::string_view> kept;
  for (const Entry& entry : std::views::values(entries_)) {
    if (!entry.expires) continue;
    // A flow that an edit has reopened was not deleted after all.
    const FlowState state = find_flow(entry.flow_uid);
    if (state == FlowState::Live || (state == FlowState::Gone && *entry.expires <= now)) return entry.name;
    kept.insert(entry.flow_uid);
  }
  for (const Entry& entry : std::views::values(entries_)) {
    if (kept.insert(entry.root_uid).second && find_flow(entry.root_uid) == FlowState::Gone) return entry.name;
  }
  return {};
}

std::string HistoryIndex::next_to_delete(const FindFlow& find_flow, model::Time now) const {
  if (std::string name = next_without_flow(find_flow, now); !name.empty()) return name;
  std::unordered_map<std::string_view, std::array<Amount, 3>> by_flow;
  std::size_t bytes = 0;
  for (const Entry& entry : std::views::values(entries_)) {
    Amount& amount = by_flow[entry.flow_uid].at(entry.type);
    ++amount.entries;
    amount.bytes += entry.bytes;
    bytes += entry.bytes;
  }
  for (const Entry& entry : std::views::values(entries_)) {
    const Amount& amount = by_flow[entry.flow_uid].at(entry.type);
    if (amount.entries > max_entries_of_type_in_flow || amount.bytes > max_bytes_of_type_in_flow) return entry.name;
  }
  const bool is_full = entries_.size() > max_entries_in_namespace || bytes > max_bytes_in_namespace;
  return is_full ? entries_.begin()->second.name : "";
}

std::optional<model::Time> HistoryIndex::next_expiry() const {
  std::optional<model::Time> next;
  for (const Entry& entry : std::views::values(entries_)) {
    if (entry.expires && (!next || *entry.expires < *next)) next = entry.expires;
  }
  return next;
}

}  // namespace jobflow::controller
