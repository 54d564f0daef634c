#include "model/record.hpp"

#include <algorithm>

namespace jobflow::model {
namespace {

// Field names, state and numbers of one entry of status.steps, at the least detail.
constexpr std::size_t step_bytes = 130;
// The conditions, the messages of the first few failures, and the rest of status.record.
constexpr std::size_t flow_bytes = 48'000;
constexpr std::size_t reference_bytes = 8;
constexpr std::size_t past_run_bytes = 48;

std::size_t definition_bytes(const Step& step) {
  constexpr std::size_t part_bytes = 13;
  return part_bytes * ((step.template_name != step.name ? 1 : 0) + (step.patch.empty() ? 0 : 1));
}

}  // namespace

std::optional<StepIndex> Record::find(StepKey key) const {
  const auto found = positions_.find(key);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

StepIndex Record::add(std::string name) {
  const auto index = static_cast<StepIndex>(steps.size());
  const StepKey key = step_key(name);
  steps.push_back({.key = key, .name = std::move(name)});
  positions_[key] = index;
  return index;
}

void Record::reindex() {
  positions_.clear();
  for (StepIndex index = 0; index < steps.size(); ++index) positions_[steps[index].key] = index;
}

std::size_t record_room(const Flow& flow, bool in_annotation) {
  const auto minus = [](std::size_t total, std::size_t used) { return total - std::min(total, used); };
  const std::size_t room = minus(max_object_bytes, flow.bytes);
  // Inside an annotation, each quote of the record is escaped.
  return in_annotation ? std::min(room / 2, minus(max_annotation_bytes, flow.meta.annotation_bytes)) : room;
}

std::size_t largest_record_bytes(const FlowSpec& spec) {
  std::size_t bytes = flow_bytes;
  for (const Step& step : spec.steps) {
    bytes += step_bytes + step.name.size() + definition_bytes(step) + reference_bytes * step.depends_on.targets.size();
  }
  return bytes;
}

std::size_t leftover_record_bytes(const Record& record, const Graph& graph) {
  std::size_t bytes = 0;
  for (StepIndex index = 0; index < record.steps.size(); ++index) {
    const StepRecord& step = record.steps[index];
    const bool present = index < record.present;
    if (!present) bytes += step_bytes + step.name.size() + step.definition.size();
    const std::size_t edges = present ? graph.targets[index].size() : 0;
    bytes += reference_bytes * (std::max(step.after.size(), edges) - edges);
    for (const PastRun& past : step.past) bytes += past_run_bytes + reference_bytes * past.after.size();
  }
  return bytes;
}

}  // namespace jobflow::model
