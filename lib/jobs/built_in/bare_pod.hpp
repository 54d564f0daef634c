// A short step under `runAs: Pod`. The pod is the job, and a finalizer keeps it until its end is stored.
#pragma once

#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::jobs {

inline constexpr std::string_view pod_finalizer = "flow.volcano.sh/result";

// Turns a rendered batch/v1 Job of one pod into that pod.
void convert_to_pod(json::Editor job);

void read_bare_pod(const json::Value& pod, model::Job& job);
// Takes into account what was seen of the same pod before, which tells for certain whether it ended or was told to stop
// first.
void follow_bare_pod(const model::Job& before, model::Job& now);

bool has_pod_finalizer(const json::Value& object);
// A strategic merge patch that removes the finalizer from this pod, and from no other of its name.
std::string release_patch(std::string_view uid);

}  // namespace jobflow::jobs
