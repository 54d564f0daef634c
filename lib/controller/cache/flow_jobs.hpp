// The jobs of one flow, as the planner takes them.
#pragma once

#include <span>
#include <vector>

#include "controller/cache/watch_set.hpp"
#include "model/job.hpp"

namespace jobflow::controller {

// What the controller knows of a job beyond its state.
struct Tracking {
  std::size_t name_hash = 0;
  Epoch seen = 0;
  bool being_read = false;
  bool being_deleted = false;
  Instant next_read;
  Instant next_delete;
};

// Any change to the set moves its jobs.
class FlowJobs {
 public:
  std::string ns;

  std::span<const model::Job> all() const { return jobs_; }
  std::span<model::Job> all() { return jobs_; }
  model::Job* find(model::JobKind kind, std::string_view name);
  model::Job& add(model::Job job);
  void erase(const model::Job& job);
  Tracking& tracking(const model::Job& job) { return tracking_[&job - jobs_.data()]; }

  template <class Predicate>
  void erase_if(const Predicate& unwanted) {
    for (std::size_t index = jobs_.size(); index-- > 0;) {
      if (unwanted(jobs_[index])) erase(jobs_[index]);
    }
  }

 private:
  std::vector<model::Job> jobs_;
  std::vector<Tracking> tracking_;
};

}  // namespace jobflow::controller
