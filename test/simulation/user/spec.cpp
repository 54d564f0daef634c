#include "simulation/user/spec.hpp"

#include <algorithm>

#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {

std::string Step::template_name() const {
  if (definition.source == Source::OwnTemplate) return name;
  return std::string(definition.source == Source::SharedTemplate ? shared_template : "");
}

const Step* Spec::find(std::string_view name) const {
  const auto found = std::ranges::find(steps, name, &Step::name);
  return found == steps.end() ? nullptr : &*found;
}

bool Spec::depends(const Step& step, std::string_view on) const {
  return std::ranges::any_of(step.targets, [&](const auto& name) { return name == on || depends(*find(name), on); });
}

bool Spec::is_handler(const Step& step) const {
  return step.finally || std::ranges::any_of(step.targets, [&](const auto& name) {
           return step.when == When::Failed || step.when == When::Finished || is_handler(*find(name));
         });
}

Names Spec::steps_for_success() const {
  if (!success_targets.empty()) return success_targets;
  Names all;
  for (const Step& step : steps) {
    if (!step.finally) all.push_back(step.name);
  }
  return all;
}

bool Spec::uses_controls() const {
  return stop || timeout || std::ranges::any_of(steps, [](const Step& step) {
           return step.timeout || step.pending_timeout || step.finally || step.needs_approval;
         });
}

bool contains(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace jobflow::simulation
