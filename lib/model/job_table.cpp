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

const Job* JobTable::find(const JobKind& kind, std::string_view name) const {
  const auto [first, last] = by_name_.equal_range(hash_of(name));
  for (auto each = last; each != first;) {
    const Job& job = *(--each)->second;
    if (job.kind == kind && job.name == name) return &job;
  }
  return nullptr;
}

const Job& JobTable::add(Job job) {
  const NodeId node = job.node;
  note_change(node);
  const auto [others, is_first] = by_node_.try_emplace(node);
  const auto added = jobs_.insert(is_first ? jobs_.end() : std::next(others->second.last), std::move(job));
  others->second = {is_first ? added : others->second.first, added};
  by_name_.emplace(hash_of(added->name), added);
  return *added;
}

const Job& JobTable::replace(const Job& known, Job job) {
  if (known.node == job.node) return change(known) = std::move(job);
  erase(known);
  return add(std::move(job));
}

void JobTable::erase(const Job& job) {
  note_change(job.node);
  const auto named = locate(job);
  auto& [first, last] = by_node_.at(job.node);
  if (first == last) {
    by_node_.erase(job.node);
  } else if (named->second == first) {
    ++first;
  } else if (named->second == last) {
    --last;
  }
  jobs_.erase(named->second);
  by_name_.erase(named);
}

Job& JobTable::change(const Job& job) {
  note_change(job.node);
  return *locate(job)->second;
}

void JobTable::mark_all_changed() {
  for (const Job& job : jobs_) changed_.push_back(job.node);
}

std::vector<NodeId> JobTable::take_changed() {
  deduplicate(changed_);
  return std::exchange(changed_, {});
}

JobTable::ByName::iterator JobTable::locate(const Job& job) {
  auto named = by_name_.lower_bound(hash_of(job.name));
  while (&*named->second != &job) ++named;
  return named;
}

// Nobody takes the changes on a standby, or of a flow that is left alone, so the list keeps itself short.
void JobTable::note_change(NodeId node) {
  if (changed_.size() > 2 * jobs_.size() + 8) deduplicate(changed_);
  if (changed_.empty() || changed_.back() != node) changed_.push_back(node);
}

}  // namespace jobflow::model
