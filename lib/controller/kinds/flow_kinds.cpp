#include "controller/kinds/flow_kinds.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "controller/act/full_namespaces.hpp"

namespace jobflow::controller {

void FlowKinds::review() {
  std::map<model::JobKind, bool> has_had_jobs;
  for (const model::JobKind& kind : model::recorded_kinds(records_.record().flow())) has_had_jobs.emplace(kind, true);
  const bool has_had_any = !has_had_jobs.empty();
  for (const model::Step& step : context_.flow.spec.steps) {
    if (!step.job_kind->is_built_in) has_had_jobs.emplace(step.job_kind, false);
  }
  uses_described_ = !has_had_jobs.empty();
  if (uses_described_) described_.start();
  const bool knows_all =
      std::ranges::all_of(std::views::keys(has_had_jobs), [&](const auto& kind) { return described_.knows(kind); });
  if (!knows_all && goes_on_waiting(has_had_any)) return;

  std::vector<model::JobKind> kinds;
  for (const auto& [kind, is_recorded] : has_had_jobs) {
    // A watch of a version that is not served would find no job, and take the live ones for deleted.
    const model::JobKind* found = described_.find(kind);
    const bool is_usable = found != nullptr && !described_.obstacle(*found);
    if (is_usable || is_recorded) kinds.push_back(is_usable ? *found : kind);
  }
  cache_.use_kinds(context_.key(), kinds);
  const bool is_unlisted = std::ranges::any_of(kinds, [&](const model::JobKind& kind) {
    return !cache_.watch(kind).synced() && cache_.watch(kind).refusal().empty();
  });
  if (!is_unlisted || !goes_on_waiting(has_had_any)) awaited_until_.reset();
}

// Without a live job of such a kind, the flow goes on after a while, and the steps of that kind are blocked.
bool FlowKinds::goes_on_waiting(bool has_had_jobs) {
  constexpr Duration patience = std::chrono::seconds(10);
  if (!awaited_until_) awaited_until_ = context_.now() + patience;
  const auto is_live = [](const model::NodeRecord& node) {
    return node.state == model::NodeState::Live || node.cancelling;
  };
  return context_.wait_until(*awaited_until_) ||
         (has_had_jobs && std::ranges::any_of(records_.record().nodes(), is_live));
}

std::optional<model::Note> FlowKinds::why_overdue() const {
  if (!awaited_until_ || context_.now() < *awaited_until_) return std::nullopt;
  return model::Note{"KindNotListed",
                     "The flow waits, since the API server fails to list a kind that its jobs have. The operator's "
                     "log has the server's answer"};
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
  if (!watch.synced()) {
    return model::Note{std::string(model::waiting::kind_not_served),
                       fmt::format("The API server fails to list {}.{}", kind->plural, kind.group())};
  }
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
