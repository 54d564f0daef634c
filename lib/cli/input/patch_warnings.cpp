#include "cli/input/patch_warnings.hpp"

#include <fmt/core.h>

#include "validate/inline_jobs/inline_job.hpp"
#include "validate/strict/unmatched_parts.hpp"

namespace jobflow::cli {
namespace {

using json::at;

// Calls `visit` with the path of each unmatched part, the part, and the name of its template, if it has one.
template <class Visit>
void for_each_unmatched(const Manifest& flow, const FindTemplate& find_template, const Visit& visit) {
  const bool is_schedule = flow.kind == ManifestKind::CronJobFlow;
  const json::Value& spec = is_schedule ? at(*flow.object, "spec", "flowTemplate", "spec") : at(*flow.object, "spec");
  const auto steps = json::items(at(spec, "flows"));
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const json::Value& step = steps[index];
    if (at(step, "patch").IsNull() || validate::is_lone_container(step)) continue;
    const bool is_inline = !at(step, "job").IsNull();
    const std::string_view name = json::text(at(step, at(step, "template").IsNull() ? "name" : "template"));
    const json::Value* base = is_inline ? &at(step, "job", "spec") : find_template(name);
    if (base == nullptr) continue;
    for (const json::Unmatched& part : validate::unmatched_parts(spec, step, *base)) {
      visit(fmt::format("{}spec.flows[{}].patch.jobSpec.{}", is_schedule ? "spec.flowTemplate." : "", index, part.path),
            part, is_inline ? "" : name);
    }
  }
}

}  // namespace

Problems unmatched_patches(const Manifest& flow, const FindTemplate& find_template) {
  Problems problems;
  for_each_unmatched(flow, find_template, [&](std::string path, const json::Unmatched& part, std::string_view name) {
    if (!part.is_whole) return;
    const std::string source = name.empty() ? "the step's job" : "JobTemplate " + model::shown(name);
    problems.push_back(flow.problem(
        std::move(path), fmt::format("is added, since {} has none named {}", source, model::shown(part.name))));
  });
  return problems;
}

// The validator has judged the patches of inline jobs.
Problems misfit_patches(const Manifest& flow, const FindTemplate& find_template) {
  Problems problems;
  for_each_unmatched(flow, find_template, [&](std::string path, const json::Unmatched& part, std::string_view name) {
    if (part.is_whole || name.empty()) return;
    problems.push_back(flow.problem(
        std::move(path), fmt::format("does not fit JobTemplate {}: {}", model::shown(name), part.mistake())));
  });
  return problems;
}

}  // namespace jobflow::cli
