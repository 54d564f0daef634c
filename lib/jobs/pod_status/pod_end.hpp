// Reads how a pod ends. Kubernetes counts a pod that exits with 0 as a success, even if
// it only did so because it was told to stop.
#pragma once

#include <cstdint>
#include <string>

#include "json/json.hpp"
#include "model/spec.hpp"

namespace jobflow::jobs {

struct PodEnd {
  enum class Phase : std::uint8_t { Running, Succeeded, Failed };

  std::string job_uid;
  Phase phase = Phase::Running;
  // Whether the pod still has the Job controller's tracking finalizer, and so has yet to be counted. A pod that loses
  // it while running can no longer count as a success.
  bool awaits_count = false;
  // Why the pod was told to stop, in words. Empty if it was not.
  std::string stopped;
  bool evicted = false;             // it has the condition DisruptionTarget
  bool evicted_before_end = false;  // and its own times say that it was running then
};

PodEnd read_pod_end(const model::JobKind& kind, const json::Value& pod);
// For a pod of a batch/v1 Job or of a JobSet, whichever its labels name.
PodEnd read_pod_end(const json::Value& pod);

// Returns when the last of the pod's containers ended, or zero if none has.
model::Time finish_time(const json::Value& pod);

}  // namespace jobflow::jobs
