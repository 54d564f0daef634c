#include "admission/described_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "jobs/described/description.hpp"

namespace jobflow::admission {

model::Errors unsupported_fields(const model::Flow& flow, const Lookups& lookups) {
  model::Errors errors;
  for (std::size_t index = 0; index < flow.spec.steps.size(); ++index) {
    const model::Step& step = flow.spec.steps[index];
    const auto kind = step.job_kind->is_built_in ? std::nullopt : lookups.describe(step.job_kind);
    if (!kind || (*kind)->api_version != step.job_kind->api_version) continue;
    std::optional<model::FieldError> error = jobs::unsupported_field(flow, step, *kind);
    if (!error) continue;
    if (!error->path.starts_with("spec.")) error->path = fmt::format("spec.flows[{}].{}", index, error->path);
    if (std::ranges::count(errors, *error) == 0) errors.push_back(std::move(*error));
  }
  return errors;
}

void warn_of_unusable_kinds(const model::Flow& flow, const Lookups& lookups, Warnings& warnings) {
  std::set<model::JobKind> seen;
  std::vector<std::string> lines;
  for (const model::Step& step : flow.spec.steps) {
    if (step.job_kind->is_built_in || !seen.insert(step.job_kind).second) continue;
    if (const std::string obstacle = lookups.obstacle(step.job_kind); !obstacle.empty())
      lines.push_back(fmt::format("step {} cannot start yet. {}", step.name, obstacle));
  }
  warnings.add_some(lines, "kinds cannot be used yet");
}

}  // namespace jobflow::admission
