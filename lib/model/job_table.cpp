#include "model/job_table.hpp"

#include <algorithm>
#include <utility>

namespace jobflow::model {
namespace {

constexpr std::size_t max_without_index = 8;

std::size_t hash_of(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

void deduplicate(std::vector<NodeId>& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

}  // namespace

void JobTable::Index::add(Place job) {
  by_node.try_emplace(job->node, Neighbours{job, job}).first->second.last = job;
  by_name.emplace(hash_of(job->name), job);
}

JobTable::Place JobTable::Index::erase(const Job& job) {
  auto& [first, last] = by_node.at(job.node);
  if (first == last) {
    by_node.erase(job.node);
  } else if (&job == &*first) {
    ++first;
  } else if (&job == &*last) {
    --last;
  }
  return by_name.extract(locate(job)).mapped();
}

JobTable::Index::ByName::const_iterator JobTable::Index::locate(const Job& job) const {
  auto named = by_name.lower_bound(hash_of(job.name));
  while (&*named->second != &job) ++named;
  return named;
}

std::ranges::subrange<JobTable::Place> JobTable::of(NodeId node) const {
  if (!index_) {
    const auto first = std::ranges::find(jobs_, node, &Job::node);
    return {first, std::find_if(first, jobs_.end(), [&](const Job& job) { return job.node != node; })};
  }
  const auto found = index_->by_node.find(node);
  if (found == index_->by_node.end()) return {jobs_.end(), jobs_.end()};
  return {found->second.first, std::next(found->second.last)};
}

const Job* JobTable::find(const JobKind& kind, std::string_view name) const {
  const auto is_it = [&](const Job& job) { return job.name == name && job.kind == kind; };
  if (!index_) {
    const auto found = std::find_if(jobs_.rbegin(), jobs_.rend(), is_it);
    return found != jobs_.rend() ? &*found : nullptr;
  }
  const auto [first, last] = index_->by_name.equal_range(hash_of(name));
  for (auto each = last; each != first;) {
    if (const Job& job = *(--each)->second; is_it(job)) return &job;
  }
  return nullptr;
}

const Job& JobTable::add(Job job) {
  note_change(job.node);
  const auto behind_its_node = of(job.node).end();
  const auto added = jobs_.insert(behind_its_node, std::move(job));
  if (index_) {
    index_->add(added);
  } else if (jobs_.size() > max_without_index) {
    index_ = std::make_unique<Index>();
    for (auto each = jobs_.begin(); each != jobs_.end(); ++each) index_->add(each);
  }
  return *added;
}

const Job& JobTable::replace(const Job& known, Job job) {
  if (known.node == job.node) return change(known) = std::move(job);
  erase(known);
  return add(std::move(job));
}

void JobTable::erase(const Job& job) {
  note_change(job.node);
  jobs_.erase(index_ ? index_->erase(job) : locate(job));
}

Job& JobTable::change(const Job& job) {
  note_change(job.node);
  // Erasing nothing is the way to an iterator that can write.
  const auto place = locate(job);
  return *jobs_.erase(place, place);
}

void JobTable::mark_all_changed() {
  for (const Job& job : jobs_) changed_.push_back(job.node);
}

std::vector<NodeId> JobTable::take_changed() {
  deduplicate(changed_);
  return std::exchange(changed_, {});
}

JobTable::Place JobTable::locate(const Job& job) const {
  if (index_) return index_->locate(job)->second;
  return std::ranges::find_if(jobs_, [&](const Job& each) { return &each == &job; });
}

// Nobody takes the changes on a standby, or of a flow that is left alone, so the list keeps itself short.
void JobTable::note_change(NodeId node) {
  if (changed_.size() > 2 * jobs_.size() + 8) deduplicate(changed_);
  if (changed_.empty() || changed_.back() != node) changed_.push_back(node);
}

}  // namespace jobflow::model
