#include "admission/edit_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "validate/syntax.hpp"

namespace jobflow::admission {
namespace {

using Kind = plan::Change::Kind;

struct Effect {
  Kind kind;
  bool cancels_job;
  std::string_view words;  // follow "step b" and "7 more steps"
};

// The costliest first.
constexpr auto effects = std::to_array<Effect>({
    {Kind::Rerun, true, "will be cancelled and run again"},
    {Kind::Removed, true, "will be cancelled and removed"},
    {Kind::Cancelled, true, "will be cancelled"},
    {Kind::Rerun, false, "will run again"},
    {Kind::Cancelled, false, "will be cancelled"},
    {Kind::Outdated, false, "will be kept but marked outdated"},
    {Kind::Removed, false, "will be removed"},
    {Kind::Unskipped, false, "will run after all"},
    {Kind::Restored, false, "will be put back without running again"},
    {Kind::Added, false, "will be added"},
});

bool has_effect(const plan::Change& change, const Effect& effect) {
  const bool may_cancel = change.kind == Kind::Rerun || change.kind == Kind::Removed || change.kind == Kind::Cancelled;
  return change.kind == effect.kind && (may_cancel && change.cancels_job) == effect.cancels_job;
}

std::string describe(const plan::Change& change, const Effect& effect, bool may_be_cached) {
  const std::string items =
      change.items == 0 ? "" : fmt::format("{} item{} of ", change.items, change.items == 1 ? "" : "s");
  return fmt::format("{}step {} {}{}{}{}", items, shorten(change.step, validate::max_label_length), effect.words,
                     change.cause.empty() ? "" : " because ", change.cause,
                     may_be_cached ? ", unless a result is cached" : "");
}

}  // namespace

void warn_of_changes(const std::vector<plan::Change>& changes, const model::FlowSpec& spec, Warnings& warnings) {
  std::set<std::string_view> cached;
  std::set<std::string_view> sub_flows;
  for (const model::Step& step : spec.steps) {
    if (step.has_cache()) cached.insert(step.name);
    if (step.is_sub_flow()) sub_flows.insert(step.name);
  }
  for (const Effect& effect : effects) {
    std::vector<std::string> lines;
    for (const plan::Change& change : changes) {
      if (has_effect(change, effect))
        lines.push_back(
            describe(change, effect,
                     change.kind == Kind::Rerun && change.cause != plan::rerun_raised && cached.contains(change.step)));
    }
    warnings.add_some(lines, fmt::format("steps {}", effect.words));
  }
  const auto reruns_sub_flow = [&](const plan::Change& change) {
    return change.kind == Kind::Rerun && sub_flows.contains(change.step);
  };
  if (std::ranges::any_of(changes, reruns_sub_flow))
    warnings.add("this stops at the first level of sub-flows; kubectl jobflow plan shows what runs again inside them");
}

}  // namespace jobflow::admission
