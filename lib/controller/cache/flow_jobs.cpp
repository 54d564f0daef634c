#include "controller/cache/flow_jobs.hpp"

namespace jobflow::controller {

model::Job* FlowJobs::find(model::JobKind kind, std::string_view name) {
  const std::size_t hash = std::hash<std::string_view>()(name);
  // The newest jobs change most.
  for (std::size_t index = jobs_.size(); index-- > 0;) {
    if (tracking_[index].name_hash == hash && jobs_[index].kind == kind && jobs_[index].name == name) {
      return &jobs_[index];
    }
  }
  return nullptr;
}

model::Job& FlowJobs::add(model::Job job) {
  // Doubling would leave thousands of small flows each with room to spare.
  if (jobs_.size() == jobs_.capacity()) jobs_.reserve(jobs_.size() + 1 + jobs_.size() / 5);
  tracking_.push_back({.name_hash = std::hash<std::string_view>()(job.name)});
  return jobs_.emplace_back(std::move(job));
}

void FlowJobs::erase(const model::Job& job) {
  const std::size_t index = &job - jobs_.data();
  std::swap(jobs_[index], jobs_.back());
  std::swap(tracking_[index], tracking_.back());
  jobs_.pop_back();
  tracking_.pop_back();
}

}  // namespace jobflow::controller
