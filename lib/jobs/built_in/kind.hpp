// What differs between the kinds of job that have pods of their own.
#pragma once

#include <stdexcept>
#include <vector>

#include "jobs/jobs.hpp"

namespace jobflow::jobs {

inline constexpr std::size_t max_pod_name_length = 63;

// What the objects that a job creates demand of its name.
struct NameRules {
  std::size_t suffix_length = 0;  // the most that the name of a pod, or of a volume, adds
  bool no_dots = false;
  bool starts_with_letter = false;
};

// Each kind defines one of these in a file of its own. All described kinds share one, which follows the description.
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

// A bare pod is rendered as the batch/v1 Job that it stands for, so it goes by that one's rules.
const Kind& kind_of(const model::JobKind& kind);

inline std::vector<json::Value*> pod_templates_of(const model::JobKind& kind, json::Value& spec) {
  return kind_of(kind).pod_templates(kind, spec);
}

// Thrown while rendering, and returned from render() as a Note.
struct CannotConvert : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace jobflow::jobs
