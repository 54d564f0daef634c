#include "validate/strict/unmatched_parts.hpp"

namespace jobflow::validate {
namespace {

using json::at;

bool names_containers(const json::Value& holder) {
  return !at(holder, "pod", "containers").IsNull() || !at(holder, "pod", "initContainers").IsNull() ||
         !at(holder, "container", "name").IsNull();
}

}  // namespace

std::vector<json::Unmatched> unmatched_parts(const json::Value& flow_spec, const json::Value& step,
                                             const json::Value& job_spec) {
  const json::Value& patch = at(step, "patch", "jobSpec");
  if (!patch.IsObject() || names_containers(flow_spec) || names_containers(step) || json::too_deep(job_spec) ||
      json::too_deep(patch)) {
    return {};
  }
  json::Document merged = json::clone(job_spec);
  return json::merge(merged, patch, merged.GetAllocator());
}

}  // namespace jobflow::validate
