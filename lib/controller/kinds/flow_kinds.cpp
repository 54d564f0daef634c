#include "controller/kinds/flow_kinds.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "controller/act/full_namespaces.hpp"

namespace jobflow::controller {

void FlowKinds::review() {
  std::map<model::JobKind, bool> has_had_jobs;
  for (const model::JobKind& kind : model::recorded_kinds(records_.record().flow())) has_had_jobs.emplace(kind, true);
  for (const model::Step& step : context_.flow.spec.steps) {
    if (!step.job_kind->is_built_in) has_had_jobs.emplace(step.job_kind, false);
  }
  uses_described_ = !has_had_jobs.empty();
  if (uses_described_) described_.start();
  is_awaited_ =
      !std::ranges::all_of(std::views::keys(has_had_jobs), [&](const auto& kind) { return described_.knows(kind); });
  if (is_awaited_) return;

  std::vector<model::JobKind> kinds;
  for (const auto& [kind, is_recorded] : has_had_jobs) {
    const model::JobKind* found = described_.find(kind);
    if (found != nullptr || is_recorded) kinds.push_back(found != nullptr ? *found : kind);
  }
  cache_.use_kinds(context_.key(), kinds);
  is_awaited_ = std::ranges::any_of(kinds, [&](const model::JobKind& kind) {
    return !cache_.watch(kind).synced() && cache_.watch(kind).refusal().empty();
  });
}

model::JobKind FlowKinds::of(const model::Step& step) const {
  if (step.is_sub_flow()) return model::JobKind::Flow;
  if (step.job.empty())
    return cache_.watch(model::JobKind::Volcano).served() ? model::JobKind::Volcano : model::JobKind::Batch;
  const model::JobKind* found = step.job_kind->is_built_in ? nullptr : described_.find(step.job_kind);
  return found != nullptr ? *found : step.job_kind;
}

std::optional<model::Note> FlowKinds::obstacle(const model::Step& step) const {
  const model::JobKind kind = of(step);
  if (!kind->is_built_in) {
    if (auto found = described_.obstacle(step.job_kind)) return found;
  }
  const WatchSet& watch = cache_.watch(kind);
  if (!watch.refusal().empty()) {
    return model::Note{std::string(model::waiting::kind_not_permitted),
                       fmt::format("Grant the operator get, list, watch, create, patch and delete on {}.{}: {}",
                                   kind->plural, kind.group(), shorten(watch.refusal(), max_refusal_bytes))};
  }
  if (watch.served()) return std::nullopt;
  return model::Note{std::string(model::waiting::kind_not_served),
                     fmt::format("The cluster does not serve the kind {} ({})", kind->kind, kind->api_version)};
}

bool FlowKinds::ensure_stored(const model::Step& step) {
  if (step.job_kind->is_built_in) return true;
  model::Record& record = records_.record();
  if (std::ranges::count(model::recorded_kinds(record.flow()), step.job_kind) == 0) {
    model::record_kind(record, step.job_kind);
    listed_at_ = record.revision();
  }
  return listed_at_ <= records_.stored();
}

}  // namespace jobflow::controller
