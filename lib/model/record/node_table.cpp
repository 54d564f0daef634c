#include "model/record/node_table.hpp"

#include <stdexcept>

namespace jobflow::model {

NodeTable& NodeTable::operator=(const NodeTable& other) {
  if (this == &other) return *this;
  entries_.clear();
  places_.clear();
  size_ = 0;
  if (other.has_index()) places_.reserve(other.size());
  for (const Entry& entry : other.entries()) put(entry);
  return *this;
}

std::optional<std::size_t> NodeTable::place_of(NodeId id) const {
  if (has_index()) {
    const auto found = places_.find(id);
    return found != places_.end() ? std::optional(found->second) : std::nullopt;
  }
  for (std::size_t place = 0; place < entries_.size(); ++place) {
    if (is_at(place, id)) return place;
  }
  return std::nullopt;
}

NodeTable::Entry* NodeTable::search(NodeId id) const {
  if (is_at(last_item_ + 1, id)) {
    const std::size_t ahead = ++last_item_ + nodes_fetched_ahead;
    if (ahead < entries_.size() && entries_[ahead]) entries_[ahead]->node.prefetch();
    return entries_[last_item_].get();
  }
  const std::optional<std::size_t> place = place_of(id);
  if (!place) return nullptr;
  Entry* entry = entries_[*place].get();
  if (entry->node.is_item()) last_item_ = *place;
  return entry;
}

NodeTable::Entry& NodeTable::at(NodeId id) const {
  Entry* entry = find(id);
  if (entry == nullptr) throw std::out_of_range("the record has no such node");
  return *entry;
}

NodeTable::Entry& NodeTable::put(Entry entry) {
  if (entries_.size() > 2 * size_) {
    std::erase(entries_, nullptr);
    index_all();
  }
  if (const auto place = place_of(entry.node.id)) return *entries_[*place] = std::move(entry);
  const bool had_index = has_index();
  if (had_index) places_.emplace(entry.node.id, entries_.size());
  Entry& added = *entries_.emplace_back(std::make_unique<Entry>(std::move(entry)));
  ++size_;
  if (!had_index) index_all();
  return added;
}

void NodeTable::erase(NodeId id) {
  const std::optional<std::size_t> place = place_of(id);
  if (!place) return;
  entries_[*place].reset();
  places_.erase(id);
  --size_;
}

void NodeTable::index_all() {
  places_.clear();
  if (!has_index()) return;
  for (std::size_t place = 0; place < entries_.size(); ++place) {
    if (entries_[place]) places_.emplace(entries_[place]->node.id, place);
  }
}

}  // namespace jobflow::model
