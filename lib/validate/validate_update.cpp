#include "validate/validate_update.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "model/names.hpp"

namespace jobflow::validate {
namespace {

// With a step's name in place of its position, and with no other positions.
std::string place_of(std::string_view path, std::span<const model::Step> steps) {
  std::string place;
  for (auto open = path.find('['); open != std::string_view::npos; open = path.find('[')) {
    place.append(path.substr(0, open + 1));
    path.remove_prefix(open + 1);
    std::size_t position = 0;
    const auto [end, error] = std::from_chars(path.data(), path.data() + path.size(), position);
    if (error != std::errc() || end == path.data() + path.size() || *end != ']') continue;
    if (place == "spec.flows[" && position < steps.size()) place += model::shown(steps[position].name);
    path.remove_prefix(static_cast<std::size_t>(end - path.data()));
  }
  return place.append(path);
}

// The same for one mistake in two versions of an object, even if its lists were reordered.
std::string identity(const model::FieldError& error, std::span<const model::Step> steps) {
  // These quote the flow's size, which nearly any edit changes.
  const bool about_size = error.type == model::ErrorType::TooMany || model::reports_size(error);
  return place_of(error.path, steps) + (about_size ? "" : ": " + model::error_body(error));
}

std::unordered_map<std::string_view, model::StepIndex> positions_by_name(const model::Flow& flow) {
  std::unordered_map<std::string_view, model::StepIndex> positions;
  for (model::StepIndex index = 0; index < flow.spec.steps.size(); ++index) {
    positions.emplace(flow.spec.steps[index].name, index);
  }
  return positions;
}

bool adds_an_edge(const model::Flow& old, const model::Flow& flow) {
  const auto old_positions = positions_by_name(old);
  std::unordered_set<std::uint64_t> old_edges;
  const auto edge = [](model::StepIndex step, model::StepIndex target) { return std::uint64_t{step} << 32U | target; };
  for (model::StepIndex step = 0; step < old.graph.targets.size(); ++step) {
    for (const model::StepIndex target : old.graph.targets[step]) old_edges.insert(edge(step, target));
  }
  for (model::StepIndex step = 0; step < flow.graph.targets.size(); ++step) {
    const auto from = old_positions.find(flow.spec.steps[step].name);
    for (const model::StepIndex target : flow.graph.targets[step]) {
      const auto to = old_positions.find(flow.spec.steps[target].name);
      if (from == old_positions.end() || to == old_positions.end()) return true;
      if (!old_edges.contains(edge(from->second, to->second))) return true;
    }
  }
  return false;
}

model::FieldError changed(std::string path, std::string_view value, std::string_view detail) {
  return {model::ErrorType::Invalid, std::move(path), model::shown(value), std::string(detail)};
}

void check_settings(const model::Flow& old, const model::Flow& flow, const Started& started, model::Errors& errors) {
  const model::AcceptedSettings accepted =
      started.accepted.value_or(model::AcceptedSettings{old.meta.kueue, old.spec.pack_domain});
  const auto check_label = [&](std::string_view key, std::string model::KueueLabels::*label) {
    const std::string& value = flow.meta.kueue.*label;
    if (flow.spec.suspend || value == old.meta.kueue.*label || value == accepted.kueue.*label) return;
    errors.push_back(
        changed(fmt::format("metadata.labels[{}]", key), value, "may change only while the flow is suspended"));
  };
  check_label(model::key::queue_name, &model::KueueLabels::queue_name);
  check_label(model::key::priority_class, &model::KueueLabels::priority_class);

  const std::string& domain = flow.spec.pack_domain;
  if (started.flow && domain != old.spec.pack_domain && domain != accepted.pack_domain) {
    errors.push_back(
        changed("spec.topologyConstraint.packDomain", domain, "field is immutable once the flow has started"));
  }
}

void check_step_domains(const model::Flow& old, const model::Flow& flow, const Started& started,
                        model::Errors& errors) {
  const auto old_positions = positions_by_name(old);
  const auto positions = positions_by_name(flow);
  for (std::size_t index = 0; index < flow.spec.steps.size(); ++index) {
    const model::Step& step = flow.spec.steps[index];
    if (positions.at(step.name) != index) continue;  // of steps that share a name, the first stands for all
    const auto before = old_positions.find(step.name);
    if (before == old_positions.end() || old.spec.steps[before->second].pack_domain == step.pack_domain) continue;
    const auto run = started.steps.find(step.name);
    if (run == started.steps.end() || run->second == step.pack_domain) continue;
    errors.push_back(changed(fmt::format("spec.flows[{}].topologyConstraint.packDomain", index), step.pack_domain,
                             "field is immutable once the step has started"));
  }
}

Started started_under_volcano(const model::Flow& flow, const model::VolcanoStatus& volcano) {
  std::unordered_set<std::string_view> jobs;
  for (const auto* list :
       {&volcano.completed_jobs, &volcano.failed_jobs, &volcano.terminated_jobs, &volcano.live_jobs}) {
    jobs.insert(list->begin(), list->end());
  }
  Started started{.flow = !jobs.empty() || volcano.phase != model::Phase::Pending};
  for (const model::Step& step : flow.spec.steps) {
    if (volcano.phase == model::Phase::Succeed || jobs.contains(model::plain_job_name(flow.meta.name, step.name))) {
      started.steps.emplace(step.name, step.pack_domain);
    }
  }
  return started;
}

}  // namespace

Started find_started(const model::Flow& flow, const std::optional<model::Record>& record,
                     const model::VolcanoStatus& volcano) {
  if (!record) return started_under_volcano(flow, volcano);
  Started started{.flow = std::ranges::any_of(record->nodes(), &model::NodeRecord::has_run)};
  if (record->flow().generation != 0) started.accepted = record->flow().accepted;
  for (const model::Step& step : flow.spec.steps) {
    const model::NodeRecord* node = record->find(model::node_id(step.name));
    if (node != nullptr && node->has_run()) started.steps.emplace(step.name, node->pack_domain);
  }
  return started;
}

model::Errors validate_flow_update(const model::Flow& old, const model::Flow& flow, const Started& started) {
  model::Errors errors = new_errors(old.errors, flow.errors, old.spec.steps, flow.spec.steps);
  // Of cycles that share a step only one is reported, so breaking it can bring an older one to light.
  if (std::ranges::any_of(errors, model::reports_cycle) && !adds_an_edge(old, flow))
    std::erase_if(errors, model::reports_cycle);
  if (flow.spec.managed_by != old.spec.managed_by) {
    errors.push_back(changed("spec.managedBy", flow.spec.managed_by, "field is immutable"));
  }
  const std::string& claim = flow.spec.short_form->workspace.claim;
  if (const std::string& before = old.spec.short_form->workspace.claim;
      !before.empty() && !claim.empty() && claim != before) {
    errors.push_back({model::ErrorType::Invalid, "spec.workspace.claim", "", "field is immutable"});
  }
  check_settings(old, flow, started, errors);
  check_step_domains(old, flow, started, errors);
  return errors;
}

model::Errors new_errors(const model::Errors& old_errors, const model::Errors& errors,
                         std::span<const model::Step> old_steps, std::span<const model::Step> steps) {
  std::unordered_map<std::string, std::size_t> inherited;
  for (const model::FieldError& error : old_errors) ++inherited[identity(error, old_steps)];
  model::Errors result;
  for (const model::FieldError& error : errors) {
    const auto found = inherited.find(identity(error, steps));
    if (found != inherited.end() && found->second > 0) {
      --found->second;
    } else {
      result.push_back(error);
    }
  }
  return result;
}

}  // namespace jobflow::validate
