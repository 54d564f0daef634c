#include "model/record/node_table.hpp"

#include <stdexcept>

namespace jobflow::model {

NodeTable& NodeTable::operator=(const NodeTable& other) {
  if (this == &other) return *this;
  entries_.clear();
  places_.clear();
  places_.reserve(other.size());
  for (const Entry& entry : other.entries()) put(entry);
  return *this;
}

NodeTable::Entry* NodeTable::search(NodeId id) const {
  if (is_at(last_item_ + 1, id)) {
    const std::size_t ahead = ++last_item_ + nodes_fetched_ahead;
    if (ahead < entries_.size() && entries_[ahead]) entries_[ahead]->node.prefetch();
    return entries_[last_item_].get();
  }
  const auto found = places_.find(id);
  if (found == places_.end()) return nullptr;
  Entry* entry = entries_[found->second].get();
  if (entry->node.is_item()) last_item_ = found->second;
  return entry;
}

NodeTable::Entry& NodeTable::at(NodeId id) const {
  Entry* entry = find(id);
  if (entry == nullptr) throw std::out_of_range("the record has no such node");
  return *entry;
}

NodeTable::Entry& NodeTable::put(Entry entry) {
  if (entries_.size() > 2 * places_.size()) close_gaps();
  const auto [found, is_new] = places_.try_emplace(entry.node.id, entries_.size());
  if (!is_new) return *entries_[found->second] = std::move(entry);
  return *entries_.emplace_back(std::make_unique<Entry>(std::move(entry)));
}

void NodeTable::erase(NodeId id) {
  const auto found = places_.find(id);
  if (found == places_.end()) return;
  entries_[found->second].reset();
  places_.erase(found);
}

void NodeTable::close_gaps() {
  std::erase(entries_, nullptr);
  for (std::size_t place = 0; place < entries_.size(); ++place) places_[entries_[place]->node.id] = place;
}

}  // namespace jobflow::model
