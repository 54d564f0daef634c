// Reads, from the objects around a job, why its pods do not start.
#pragma once

#include <optional>
#include <string>

#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::jobs {

// What one pod, Event, Workload or PodGroup says is wrong with a job or a pod.
struct Symptom {
  std::string subject;  // the name of that job or pod
  std::string uid;      // empty where the object does not say
  model::Note note;     // has no reason while a pod is being set up, when only an Event could say more
  std::string pod;      // the pod's name, if the symptom was read from a pod
  model::Time time;
  bool fatal = false;  // the job will never run

  bool operator==(const Symptom&) const = default;
  bool is_about(const model::Job& job) const { return uid.empty() || uid == job.uid; }
};

inline constexpr std::size_t max_symptom_bytes = 600;

// Returns the uid of the job that the pod belongs to, or an empty string if the pod does not say.
std::string job_uid_of(const model::JobKind& kind, const json::Value& pod);
// Returns a Symptom that only names the pod and its job.
Symptom job_of_pod(const model::JobKind& kind, const json::Value& pod);

// Each of these returns nothing for an object that shows no trouble.
std::optional<Symptom> read_pod_symptom(const model::JobKind& kind, const json::Value& pod);
std::optional<Symptom> read_disruption(const model::JobKind& kind, const json::Value& pod);
// Reads a core/v1 Event about a job or a pod.
std::optional<Symptom> read_event_symptom(const json::Value& event);
// Reads a Workload of Kueue.
std::optional<Symptom> read_workload_symptom(const json::Value& workload);
// Reads a PodGroup of Volcano.
std::optional<Symptom> read_pod_group_symptom(const json::Value& pod_group);

}  // namespace jobflow::jobs
