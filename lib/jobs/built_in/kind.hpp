// What differs between the kinds of job that have pods of their own.
#pragma once

#include <stdexcept>
#include <vector>

#include "jobs/jobs.hpp"

namespace jobflow::jobs {

inline constexpr std::size_t max_pod_name_length = 63;

// The rules that a job's name must obey, since its pods, volumes and Services are named after it.
struct NameRules {
  std::size_t suffix_length = 0;  // the most that the name of a pod, or of a volume, adds
  bool no_dots = false;
  bool starts_with_letter = false;
};

// The functions that handle one kind of job. Each built-in kind defines its own, in a file of its own. All kinds that a
// JobKind object describes share `described_job`.
struct Kind {
  NameRules (*name_rules)(const model::JobKind& kind, const json::Value& spec);
  std::vector<json::Value*> (*pod_templates)(const model::JobKind& kind, json::Value& spec);
  // Fills in what the job's spec and status say: its phase, note, tasks and counters.
  void (*read_state)(const json::Value& object, model::Job& job);
};

extern const Kind batch_job;
extern const Kind volcano_job;
extern const Kind job_set;
extern const Kind described_job;

// A bare pod is first rendered as a batch/v1 Job, so its Kind is `batch_job`.
const Kind& kind_of(const model::JobKind& kind);

inline std::vector<json::Value*> pod_templates_of(const model::JobKind& kind, json::Value& spec) {
  return kind_of(kind).pod_templates(kind, spec);
}

// Rendering throws this when a step cannot become a job. render() catches it and returns a Note.
struct CannotConvert : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace jobflow::jobs
