#include "model/pipeline/resolve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.hpp"
#include "model/pipeline/artifacts.hpp"
#include "model/status.hpp"

namespace jobflow::model {
namespace {

using Kind = Reference::Kind;
using Value = std::optional<std::string_view>;

constexpr std::size_t name_digest_length = 4;
constexpr std::size_t value_digest_length = 4;

Value look_up(const TextMap& values, std::string_view name) {
  const auto found = values.find(name);
  return found == values.end() ? Value() : found->second;
}

Value flow_value(const Flow& flow, const Reference& reference) {
  switch (reference.kind) {
    case Kind::Param:
      return look_up(flow.spec.short_form->params, reference.name);
    case Kind::Input:
      if (const Value folder = look_up(flow.spec.short_form->caller.inputs, reference.name)) return folder;
      if (reference.default_text) return "";
      throw MissingArtifact(fmt::format("the flow was not given the input {}; pass it in flow.inputs", reference.name));
    case Kind::FlowName:
      return flow.meta.name;
    case Kind::FlowNamespace:
      return flow.meta.ns;
    case Kind::FlowUid:
      // Finished steps have used the UID from before a restore, and their definitions hold it.
      return flow.meta.restored_from.empty() ? flow.meta.uid : *flow.meta.restored_from;
    default:
      return std::nullopt;
  }
}

StepState state_of(const NodeRecord& node, const JobTable& jobs) {
  if (node.state != NodeState::Live) return shown_state(node);
  const auto has_begun = [&](const Job& job) { return job.attempt == node.attempt && job.phase != JobPhase::Pending; };
  return std::ranges::any_of(jobs.of(node.id), has_begun) ? StepState::Running : StepState::Pending;
}

std::string failed_steps(const Flow& flow, const Record& record) {
  std::string names;
  for (const Step& step : flow.spec.steps) {
    if (step.finally || record[node_id(step.name)].state != NodeState::Failed) continue;
    names.append(names.empty() ? "" : ",").append(step.name);
  }
  return names;
}

}  // namespace

Resolve flow_values(const Flow& flow) {
  return [&flow](const Reference& reference) { return flow_value(flow, reference); };
}

Resolve trial_values(const Flow& flow) {
  return [&flow](const Reference& reference) -> Value {
    if (reference.kind == Kind::Artifact || reference.kind == Kind::Input) return "pvc://artifacts/input";
    const Value value = flow_value(flow, reference);
    return value && (reference.kind == Kind::Param || !value->empty()) ? value : "1";
  };
}

Resolve trial_values(const Flow& flow, const Step& step) {
  const ItemList* list = step.for_each ? step.for_each->list.get() : nullptr;
  return [item = list != nullptr && list->size() > 0 ? (*list)[0] : Item(),
          others = trial_values(flow)](const Reference& reference) -> Value {
    const auto value = std::ranges::find(item, reference.name, &ItemValue::name);
    return reference.kind == Kind::ItemValue && value != item.end() ? value->text : others(reference);
  };
}

Resolve start_values(const Flow& flow, const Record& record, const JobTable& jobs, Outcome outcome) {
  return [&, outcome, failed = std::optional<std::string>()](const Reference& reference) mutable -> Value {
    if (reference.kind == Kind::Outcome) return to_string(outcome);
    if (reference.kind == Kind::FailedSteps) return failed ? *failed : failed.emplace(failed_steps(flow, record));
    return reference.names_step() ? value_of(record[node_id(reference.step)], jobs, reference)
                                  : flow_value(flow, reference);
  };
}

std::string_view value_of(const NodeRecord& node, const JobTable& jobs, const Reference& reference) {
  if (reference.kind == Kind::State) return to_string(state_of(node, jobs));
  if (reference.kind == Kind::Artifact) {
    if (const Value place = look_up(*node.run.outputs, artifact_key(reference.name))) return *place;
    if (reference.default_text) return {};
    throw MissingArtifact(fmt::format(
        "step {0} has not made the artifact {1}; rerun {0}, or write $(steps.{0}.artifacts.{1}:-) to go without it",
        reference.step, reference.name));
  }
  if (const Value output = look_up(*node.run.outputs, reference.name)) return *output;
  if (reference.default_text) return *reference.default_text;
  throw MissingOutput(
      fmt::format("step {0} has not made the output {1}; to give a default, write "
                  "$(steps.{0}.outputs.{1}:-TEXT)",
                  reference.step, reference.name));
}

std::string digest_params(const TextMap& params) {
  std::string digests;
  for (const auto& [name, value] : params)
    digests += digest(name, name_digest_length) + digest(value, value_digest_length);
  return digests;
}

std::vector<std::string> changed_params(const TextMap& params, std::string_view digests) {
  constexpr std::size_t length = name_digest_length + value_digest_length;
  TextMap before;
  for (; digests.size() >= length; digests.remove_prefix(length)) {
    before.emplace(digests.substr(0, name_digest_length), digests.substr(name_digest_length, value_digest_length));
  }
  std::vector<std::string> changed;
  for (const auto& [name, value] : params) {
    const Value known = look_up(before, digest(name, name_digest_length));
    if (known && *known != digest(value, value_digest_length)) changed.push_back(name);
  }
  return changed;
}

}  // namespace jobflow::model
