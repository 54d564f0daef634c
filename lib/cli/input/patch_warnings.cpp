#include "cli/input/patch_warnings.hpp"

#include <fmt/core.h>

#include "json/merge.hpp"
#include "validate/kinds/inline_job.hpp"

namespace jobflow::cli {

Problems unmatched_patches(const Manifest& flow, const FindTemplate& find_template) {
  using json::at;
  Problems problems;
  const auto steps = json::items(at(*flow.object, "spec", "flows"));
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const json::Value& step = steps[index];
    const json::Value& patch = at(step, "patch", "jobSpec");
    if (!patch.IsObject() || validate::is_lone_container(step)) continue;
    const bool is_inline = !at(step, "job").IsNull();
    const std::string_view name = json::text(at(step, at(step, "template").IsNull() ? "name" : "template"));
    const json::Value* base = is_inline ? &at(step, "job", "spec") : find_template(name);
    if (base == nullptr || json::too_deep(*base)) continue;

    const std::string source = is_inline ? "the step's job" : "JobTemplate " + model::shown(name);
    json::Document merged;
    merged.CopyFrom(*base, merged.GetAllocator());
    for (const json::Unmatched& item : json::merge(merged, patch, merged.GetAllocator())) {
      problems.push_back(flow.problem(
          fmt::format("spec.flows[{}].patch.jobSpec.{}", index, item.path),
          item.name.empty() ? fmt::format("replaces the whole list of {}, since an item of either has no name", source)
                            : fmt::format("is added, since {} has none named {}", source, model::shown(item.name))));
    }
  }
  return problems;
}

}  // namespace jobflow::cli
