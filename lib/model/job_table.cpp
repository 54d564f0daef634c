#include "model/job_table.hpp"

#include <algorithm>
#include <utility>

namespace jobflow::model {
namespace {

std::size_t hash_of(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

void deduplicate(std::vector<NodeId>& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

}  // namespace

const Job* JobTable::find(JobKind kind, std::string_view name) const {
  const auto [first, last] = by_name_.equal_range(hash_of(name));
  for (auto each = last; each != first;) {
    const Job& job = (--each)->second->second;
    if (job.kind == kind && job.name == name) return &job;
  }
  return nullptr;
}

const Job& JobTable::add(Job job) {
  const NodeId node = job.node;
  note_change(node);
  const auto added = by_node_.emplace(node, std::move(job));
  by_name_.emplace(hash_of(added->second.name), added);
  return added->second;
}

const Job& JobTable::replace(const Job& known, Job job) {
  if (known.node == job.node) return change(known) = std::move(job);
  erase(known);
  return add(std::move(job));
}

void JobTable::erase(const Job& job) {
  note_change(job.node);
  const auto named = locate(job);
  by_node_.erase(named->second);
  by_name_.erase(named);
}

Job& JobTable::change(const Job& job) {
  note_change(job.node);
  return locate(job)->second->second;
}

void JobTable::mark_all_changed() {
  for (const NodeId node : std::views::keys(by_node_)) changed_.push_back(node);
}

std::vector<NodeId> JobTable::take_changed() {
  deduplicate(changed_);
  return std::exchange(changed_, {});
}

JobTable::ByName::iterator JobTable::locate(const Job& job) {
  auto named = by_name_.lower_bound(hash_of(job.name));
  while (&named->second->second != &job) ++named;
  return named;
}

// Nobody takes the changes on a standby, or of a flow that is left alone, so the list keeps itself short.
void JobTable::note_change(NodeId node) {
  if (changed_.size() > 2 * by_node_.size() + 8) deduplicate(changed_);
  if (changed_.empty() || changed_.back() != node) changed_.push_back(node);
}

}  // namespace jobflow::model
