#include "controller/sources/step_config_maps.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobflow::controller {

StepConfigMaps::~StepConfigMaps() {
  close_watch();
}

void StepConfigMaps::close_watch() {
  if (watch_) std::exchange(watch_, nullptr)->listeners.erase(this);
}

void StepConfigMaps::find_names(const DescribedKinds& kinds) {
  const model::Flow& flow = context_.flow;
  // A job that runs still needs the watch, to have its result stored.
  if (!flow.errors.empty()) return;
  changed_ = !std::exchange(names_, {}).empty();
  for (const model::Step& step : flow.spec.steps) {
    if (!jobs::tracks_config_maps(flow, step)) continue;
    const Template* source = templates_.find(flow.meta.ns, step.template_name);
    jobs::ConfigMapNames names = jobs::config_maps_of(flow, step, source != nullptr ? source->spec : "{}",
                                                      step.job_kind->is_built_in ? nullptr : kinds.find(step.job_kind));
    if (!names.empty()) names_[step.name] = std::move(names);
  }
  if (names_.empty()) return close_watch();

  changed_ = true;
  if (!watch_) watch_ = watches_.open(flow.meta.ns);
  watch_->listeners[this] = [this](std::string_view name) {
    const auto reads_it = [&](const auto& step) { return step.second.contains(name); };
    if (!name.empty() && std::ranges::none_of(names_, reads_it)) return;
    changed_ = true;
    context_.wake();
  };
}

bool StepConfigMaps::refresh() {
  if (!std::exchange(changed_, false)) return false;
  facts_ = {.versions = watch_ ? watch_->versions() : nullptr};
  if (facts_.versions == nullptr) return true;
  for (const auto& [step, names] : names_) facts_.by_step[step] = jobs::config_maps_digest(names, *facts_.versions);
  return true;
}

std::optional<model::Note> StepConfigMaps::obstacle(const model::Step& step) const {
  const auto names = names_.find(step.name);
  if (names == names_.end()) return std::nullopt;
  const std::string reason(config_map_not_found);
  if (facts_.versions == nullptr)
    return model::Note{reason,
                       "The operator cannot read the ConfigMaps that the step depends on: " + watch_->refusal()};
  const std::string missing = jobs::missing_config_map(names->second, *facts_.versions);
  if (missing.empty()) return std::nullopt;
  return model::Note{reason, fmt::format("There is no ConfigMap {} in namespace {}", missing, context_.flow.meta.ns)};
}

}  // namespace jobflow::controller
