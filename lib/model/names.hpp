// Names that the operator gives to objects, labels and annotations. Existing objects carry them, so none may change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace jobflow::model {

inline constexpr std::string_view flow_group_version = "flow.volcano.sh/v1alpha1";
inline constexpr std::string_view operator_name = "flow.volcano.sh/operator";

// Keys of labels and annotations.
namespace key {
inline constexpr std::string_view created_by_flow = "volcano.sh/createdByJobFlow";
inline constexpr std::string_view created_by_template = "volcano.sh/createdByJobTemplate";
inline constexpr std::string_view step = "flow.volcano.sh/step";
inline constexpr std::string_view item = "flow.volcano.sh/item";
inline constexpr std::string_view schedule = "flow.volcano.sh/schedule";
inline constexpr std::string_view attempt = "flow.volcano.sh/attempt";
inline constexpr std::string_view record = "flow.volcano.sh/record";
inline constexpr std::string_view approved = "flow.volcano.sh/approved";
inline constexpr std::string_view restored_from = "flow.volcano.sh/restored-from";
inline constexpr std::string_view workspace_uid = "flow.volcano.sh/workspace-uid";
// Pod labels. `job` holds the job's name, for kinds whose own controller adds no such label. `bare_pod` holds the pod's
// own name, where a step runs as a pod without a job.
inline constexpr std::string_view job = "flow.volcano.sh/job";
inline constexpr std::string_view bare_pod = "flow.volcano.sh/pod";
// As an annotation, the locks that a job, a pod or a sub-flow holds. As a label, it marks such a pod.
inline constexpr std::string_view locks = "flow.volcano.sh/locks";
// On a HistoryEntry: which flow it belongs to, and whether it is the entry that keeps a deleted flow.
inline constexpr std::string_view flow = "flow.volcano.sh/flow";
inline constexpr std::string_view deleted_flow = "flow.volcano.sh/deleted";
inline constexpr std::string_view queue_name = "kueue.x-k8s.io/queue-name";
inline constexpr std::string_view priority_class = "kueue.x-k8s.io/priority-class";
}  // namespace key

// `<flow>-<step>`, as Volcano names a job.
std::string plain_job_name(std::string_view flow, std::string_view step);

inline constexpr std::size_t usual_hashed_length = 44;
inline constexpr std::size_t shortest_hashed_length = 10;
// Returns the start of `<flow>-<step>`, then a hash of flow, step and attempt. The result is a DNS label that starts
// with a letter and has at most `length` characters. `length` must be at least shortest_hashed_length.
std::string hashed_job_name(std::string_view flow, std::string_view step, std::uint32_t attempt,
                            std::size_t length = usual_hashed_length);

// The job of an item is named likewise, but with a longer hash, since a step may have 100,000 items.
inline constexpr std::size_t shortest_item_length = 14;
std::string item_job_name(std::string_view flow, std::string_view step, std::uint64_t item, std::uint32_t attempt,
                          std::size_t length = usual_hashed_length);

// Returns `text` itself if a label can hold it, and otherwise its start and a hash.
std::string label_value(std::string_view text);

// With this prefix, JobFlowTemplates can share one table with JobTemplates, whose names cannot have a slash.
inline constexpr std::string_view flow_template_prefix = "jobflowtemplate/";
inline std::string flow_template_key(std::string_view name) {
  return std::string(flow_template_prefix).append(name);
}

// The name of the PersistentVolumeClaim that the operator creates for a flow's workspace.
inline std::string workspace_claim_name(std::string_view flow) {
  return std::string(flow) + "-workspace";
}

}  // namespace jobflow::model
