// Labels and annotations that only this folder writes and reads. All are stored formats.
#pragma once

#include <string_view>

namespace jobflow::jobs::key {

// Annotations of a job.
inline constexpr std::string_view ttl_seconds = "flow.volcano.sh/ttl-seconds";
// Only a batch/v1 Job that was converted from a template has these two.
inline constexpr std::string_view task = "flow.volcano.sh/task";
inline constexpr std::string_view dropped_plugins = "flow.volcano.sh/dropped-plugins";

// Annotations of a child flow: the attempt that it is at, and the digest of the spec that its parent gave it.
inline constexpr std::string_view child_attempt = "flow.volcano.sh/attempt-number";
inline constexpr std::string_view child_work = "flow.volcano.sh/work";

// Annotation of a pod: its step's script.
inline constexpr std::string_view script = "flow.volcano.sh/script";
// Label of the pods that mount a claim which only one node can have at a time.
inline constexpr std::string_view artifact_claim = "flow.volcano.sh/artifact-claim";
// Annotation of the Job that deletes a store's folders: one on each line.
inline constexpr std::string_view swept_folders = "flow.volcano.sh/folders";

// Labels of pods under a topology constraint.
inline constexpr std::string_view pack_flow = "flow.volcano.sh/pack-flow";
inline constexpr std::string_view pack_step = "flow.volcano.sh/pack-step";

}  // namespace jobflow::jobs::key
