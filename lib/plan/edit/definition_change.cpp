#include "plan/edit/definition_change.hpp"

#include <algorithm>

namespace jobflow::plan {
namespace {

using Part = model::Definition::Part;

// Where the server may have added defaults to either patch, those cannot tell the two apart.
bool same_patch(const model::Definition& recorded, const model::Definition& wanted, const model::Step& step) {
  const bool same_fields = recorded[Part::Patch] == wanted[Part::Patch];
  const model::PatchVariants* variants = step.patch_variants.get();
  if (!recorded.inexact() && (variants == nullptr || !variants->defaulted)) {
    return same_fields && recorded[Part::PatchDefaults] == wanted[Part::PatchDefaults];
  }
  return same_fields || (variants != nullptr && std::ranges::count(variants->digests, recorded[Part::Patch]) > 0);
}

}  // namespace

std::optional<std::string> definition_change(const model::Definition& recorded, const model::Definition& wanted,
                                             const model::Step& step) {
  if (recorded == wanted) return std::nullopt;
  if (recorded[Part::Job] != wanted[Part::Job]) return "its job changed";
  if (recorded[Part::Template] != wanted[Part::Template]) return "its template changed";
  if (!same_patch(recorded, wanted, step)) return "its patch changed";
  return std::nullopt;
}

}  // namespace jobflow::plan
