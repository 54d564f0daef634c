// Finds what a pod can read or write beyond its own spec, since that limits when a cached result can replace its job.
#pragma once

#include <set>
#include <string>

#include "json/json.hpp"

namespace jobflow::jobs {

// One of a pod's own labels or annotations, or all of either, as the downward API hands it to a container.
struct MetadataField {
  std::string map;  // "labels" or "annotations"
  std::string key;  // empty for the whole map
  auto operator<=>(const MetadataField&) const = default;

  const json::Value& value_in(const json::Value& pod_template) const;
  // Whether this is a label in which the job's controller puts the job's name.
  bool is_job_name() const;
};

std::set<MetadataField> metadata_read_by(const json::Value& pod_template);

// Whether a container can write to a volume that outlasts the pod, such as a claim, a hostPath or an NFS share.
bool mounts_shared_volume_for_writing(const json::Value& pod_template);

}  // namespace jobflow::jobs
