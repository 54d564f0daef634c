#include "plan/stale/definition_change.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/digest.hpp"

namespace jobflow::plan {
namespace {

using Part = model::Definition::Part;

constexpr auto short_form_parts = std::to_array<std::pair<Part, std::string_view>>({{Part::Container, "container"},
                                                                                    {Part::Env, "env"},
                                                                                    {Part::Pod, "pod"},
                                                                                    {Part::Workspace, "workspace"},
                                                                                    {Part::OutputNames, "outputs"},
                                                                                    {Part::Script, "script"},
                                                                                    {Part::Artifacts, "artifacts"},
                                                                                    {Part::Inputs, "inputs"},
                                                                                    {Part::Params, "flow.params"}});

// Where the server may have added defaults to either patch, those cannot tell the two apart.
bool same_patch(const model::Definition& recorded, const model::Definition& wanted, const model::Step& step) {
  const bool same_fields = recorded[Part::Patch] == wanted[Part::Patch];
  const model::PatchVariants* variants = step.patch_variants.get();
  if (!recorded.inexact() && (variants == nullptr || !variants->defaulted)) {
    return same_fields && recorded[Part::PatchDefaults] == wanted[Part::PatchDefaults];
  }
  return same_fields || (variants != nullptr && std::ranges::count(variants->digests, recorded[Part::Patch]) > 0);
}

// `if` is no part of the definition, so the results that only it takes do not count.
bool same_results(const model::Definition& recorded, const model::Definition& wanted) {
  const auto of_job = [](const model::Definition& definition) {
    static const std::string of_no_steps = digest("", model::Definition::digest_length);
    const std::string_view own = definition[Part::JobResults];
    if (own.empty()) return definition[Part::Results];
    return own == of_no_steps ? std::string_view() : own;
  };
  return recorded[Part::Results] == wanted[Part::Results] || of_job(recorded) == of_job(wanted);
}

}  // namespace

std::optional<std::string> definition_change(const model::Definition& recorded, const model::Definition& wanted,
                                             const model::Step& step) {
  if (recorded == wanted) return std::nullopt;
  if (recorded[Part::FanOut] != wanted[Part::FanOut])
    return step.for_each ? "it fans out now" : "it no longer fans out";
  if (recorded[Part::Job] != wanted[Part::Job]) return step.is_sub_flow() ? "its flow.spec changed" : "its job changed";
  if (recorded[Part::Template] != wanted[Part::Template]) return "its template changed";
  if (!same_patch(recorded, wanted, step)) return "its patch changed";
  for (const auto& [part, field] : short_form_parts) {
    if (recorded[part] != wanted[part]) return fmt::format("its {} changed", field);
  }
  if (!same_results(recorded, wanted)) return "it takes the results of other items";
  return std::nullopt;
}

bool placement_differs(const model::Definition& recorded, const model::Definition& wanted) {
  return recorded[Part::Placement] != wanted[Part::Placement];
}

std::optional<std::string> blame_params(const model::FlowSpec& spec, const model::Step& step,
                                        std::span<const std::string> changed) {
  constexpr std::size_t max_named = 3;
  std::vector<std::string_view> used;
  for (const std::string& name : changed) {
    const auto uses_it = [&](const std::vector<std::string>& names) { return std::ranges::binary_search(names, name); };
    if (uses_it(step.short_form->used_params) || uses_it(spec.short_form->used_params)) used.emplace_back(name);
  }
  if (used.empty()) return std::nullopt;
  const std::string rest = used.size() > max_named ? fmt::format(" and {} more", used.size() - max_named) : "";
  return fmt::format("parameter{} {}{} changed", used.size() > 1 ? "s" : "",
                     fmt::join(std::span(used).first(std::min(used.size(), max_named)), ", "), rest);
}

}  // namespace jobflow::plan
