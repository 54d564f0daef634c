// Reads why a job has failed from its pods.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "jobs/pod_status/symptoms.hpp"

namespace jobflow::jobs {

struct FailedPod {
  std::string container;  // empty if none of them failed
  model::PodFailure facts;
  std::string message;
  model::Time time;
  std::string reason;       // set if the helper reported a problem; it replaces the job's own reason
  bool was_killed = false;  // a job that fails deletes its other pods, which then fail too

  // Whether it says more about why its job failed. Times are whole seconds, so ties are common.
  bool outranks(const FailedPod& other) const;
};

std::optional<FailedPod> read_failed_pod(const model::JobKind& kind, const json::Value& pod);

// Takes pods in any order, and keeps the one that outranks the others, which is mostly the last to fail.
class FailureCollector {
 public:
  explicit FailureCollector(model::Job job) : job_(std::move(job)) {}

  const model::Job& job() const { return job_; }
  void add_pod(const json::Value& pod);
  // Counts an eviction or the like as a failure, even if its pod is gone.
  void add_disruption(const Symptom& disruption);
  bool has_pod() const { return last_.has_value(); }
  model::Failure result() const;

 private:
  model::Job job_;
  std::optional<FailedPod> last_;
};

}  // namespace jobflow::jobs
