#include "validate/short_form/room_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "json/merge.hpp"
#include "model/pipeline/slow_fan_out.hpp"
#include "model/record/size.hpp"

namespace jobflow::validate {
namespace {

using json::at;

model::Errors warn_of_outputs(const model::Flow& flow) {
  // A number with all its digits, or a short name.
  constexpr std::size_t usual_value_bytes = 20;
  constexpr std::size_t usual_place_bytes = 130;
  const std::size_t room =
      model::max_object_bytes - std::min(flow.bytes + model::largest_record_bytes(flow.spec), model::max_object_bytes);
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < flow.spec.steps.size() && flow.errors.empty(); ++index) {
    const model::Step& step = flow.spec.steps[index];
    if (!step.for_each || !step.for_each->list) continue;
    model::TextMap outputs;
    for (const std::string& name : step.short_form->outputs) outputs.emplace(name, std::string(usual_value_bytes, '0'));
    for (const auto& artifact : step.short_form->artifacts)
      outputs.emplace("/" + artifact.first, std::string(usual_place_bytes, '0'));
    bytes += step.for_each->list->size() * model::output_bytes(outputs);
    if (bytes <= room) continue;
    return {{model::ErrorType::Invalid, fmt::format("spec.flows[{}].outputs", index), "",
             fmt::format("with {} bytes in each value, items' outputs and artifacts take {} bytes and the flow has "
                         "room for {}, so late "
                         "items would fail; pass values through the workspace",
                         usual_value_bytes, bytes, room)}};
  }
  return {};
}

// A described kind mostly counts the pods of each role in `replicas`.
std::int64_t sum_of_replicas(const json::Value& value) {
  std::int64_t sum = std::clamp<std::int64_t>(json::integer(at(value, "replicas")).value_or(0), 0, 2);
  for (const auto& member : json::members(value)) sum += sum_of_replicas(member.value);
  for (const json::Value& item : json::items(value)) sum += sum_of_replicas(item);
  return sum;
}

// A JobTemplate is not at hand here, so only a step's own job is looked at.
bool has_several_pods(const model::Step& step) {
  if (step.job.empty()) return false;
  json::Document job = json::parse(step.job);
  json::Value& spec = json::Editor(job).object("spec").value();
  if (!step.patch.empty()) json::merge(spec, json::parse(step.patch), job.GetAllocator());
  if (!step.job_kind->is_built_in) return sum_of_replicas(spec) > 1;
  const auto parts = json::items(at(spec, step.job_kind == model::JobKind::Volcano ? "tasks" : "replicatedJobs"));
  const auto is_several = [](const json::Value& count) { return json::integer(count).value_or(1) > 1; };
  return is_several(at(spec, "parallelism")) || parts.size() > 1 ||
         std::ranges::any_of(parts, [&](const json::Value& part) {
           return is_several(at(part, "replicas")) || is_several(at(part, "template", "spec", "parallelism"));
         });
}

void warn_of_one_node(const model::Flow& flow, model::Errors& warnings) {
  const model::FlowShortForm& form = *flow.spec.short_form;
  if (!flow.errors.empty() || !form.artifact_store.empty()) return;
  const json::Document claim = json::parse(form.artifact_claim.empty() ? "{}" : form.artifact_claim);
  if (std::ranges::count(json::items(at(claim, "accessModes")), "ReadWriteMany", json::text) > 0) return;
  for (std::size_t index = 0; index < flow.spec.steps.size(); ++index) {
    const model::Step& step = flow.spec.steps[index];
    if (!step.short_form->uses_artifacts() || !has_several_pods(step)) continue;
    warnings.push_back({model::ErrorType::Invalid, fmt::format("spec.flows[{}]", index), "",
                        fmt::format("{}the flow's own claim for artifacts keeps all pods of this job on one node; "
                                    "use ReadWriteMany or a bucket",
                                    form.artifact_claim.empty() ? "without a default ArtifactStore, " : "")});
  }
}

void warn_of_many_jobs(const model::Flow& flow, model::Errors& warnings) {
  for (std::size_t index = 0; index < flow.spec.steps.size() && flow.errors.empty(); ++index) {
    const model::Step& step = flow.spec.steps[index];
    const bool makes_jobs = !step.job.empty() && step.job_kind == model::JobKind::Batch && !step.runs_as_pod;
    if (!makes_jobs || !step.for_each || !step.for_each->list) continue;
    if (auto warning = model::slow_fan_out_warning(step.for_each->list->size()))
      warnings.push_back({model::ErrorType::Invalid, fmt::format("spec.flows[{}].forEach", index), "", *warning});
  }
}

}  // namespace

model::Errors room_warnings(const model::Flow& flow) {
  model::Errors warnings = warn_of_outputs(flow);
  warn_of_one_node(flow, warnings);
  warn_of_many_jobs(flow, warnings);
  return warnings;
}

}  // namespace jobflow::validate
