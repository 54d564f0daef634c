// The jobs of one flow, as the planner takes them.
#pragma once

#include <span>
#include <vector>

#include "api/job.hpp"
#include "controller/watch_set.hpp"

namespace jobflow::controller {

// What the controller knows of a job beyond its state.
struct Tracking {
  std::size_t name_hash = 0;
  Epoch seen = 0;
  bool being_read = false;
  bool being_deleted = false;
  kube::Instant next_read;
  kube::Instant next_delete;
};

// Any change to the set moves its jobs.
class FlowJobs {
 public:
  std::string ns;

  std::span<const api::Job> all() const { return jobs_; }
  std::span<api::Job> all() { return jobs_; }
  api::Job* find(api::JobKind kind, std::string_view name);
  api::Job& add(api::Job job);
  void erase(const api::Job& job);
  Tracking& tracking(const api::Job& job) { return tracking_[&job - jobs_.data()]; }

  template <class Predicate>
  void erase_if(const Predicate& unwanted) {
    for (std::size_t index = jobs_.size(); index-- > 0;) {
      if (unwanted(jobs_[index])) erase(jobs_[index]);
    }
  }

 private:
  std::vector<api::Job> jobs_;
  std::vector<Tracking> tracking_;
};

}  // namespace jobflow::controller
