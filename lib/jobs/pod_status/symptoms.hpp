// Reads, from the objects around a job, why its pods do not start.
#pragma once

#include <optional>
#include <string>

#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::jobs {

// What one object says of one job or pod.
struct Symptom {
  std::string subject;  // its name
  std::string uid;      // empty where the object does not say
  model::Note note;     // with no reason for a pod that is being set up, of which only an Event could say more
  std::string pod;      // of a pod's own symptom
  model::Time time;
  bool fatal = false;  // the job will never run

  bool operator==(const Symptom&) const = default;
  bool is_about(const model::Job& job) const { return uid.empty() || uid == job.uid; }
};

inline constexpr std::size_t max_symptom_bytes = 600;

// Empty where the pod does not say.
std::string job_uid_of(const model::JobKind& kind, const json::Value& pod);
// The name and uid of the job that a pod belongs to, in a Symptom that says no more.
Symptom job_of_pod(const model::JobKind& kind, const json::Value& pod);

// Each is empty for an object that has nothing to say.
std::optional<Symptom> read_pod_symptom(const model::JobKind& kind, const json::Value& pod);
std::optional<Symptom> read_disruption(const model::JobKind& kind, const json::Value& pod);
// A core/v1 Event, about a job or a pod.
std::optional<Symptom> read_event_symptom(const json::Value& event);
// Kueue's.
std::optional<Symptom> read_workload_symptom(const json::Value& workload);
// Volcano's.
std::optional<Symptom> read_pod_group_symptom(const json::Value& pod_group);

}  // namespace jobflow::jobs
