// Renders and reads the bare pod that a step with `runAs: Pod` gets in place of a Job. A finalizer keeps the pod until
// its end is stored.
#pragma once

#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::jobs {

inline constexpr std::string_view pod_finalizer = "flow.volcano.sh/result";

// Turns a rendered batch/v1 Job of one pod into that pod.
void convert_to_pod(json::Editor job);

void read_bare_pod(const json::Value& pod, model::Job& job);
// Corrects `now` by the earlier state of the same pod. Only the two together tell for certain whether the pod ended
// before it was told to stop.
void follow_bare_pod(const model::Job& before, model::Job& now);

bool has_pod_finalizer(const json::Value& object);
// Returns a strategic merge patch that removes the finalizer. It names the uid, so it spares a later pod of that name.
std::string release_patch(std::string_view uid);

}  // namespace jobflow::jobs
