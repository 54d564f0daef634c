#include "cli/past/past_attempts.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "cli/cluster/stored_items.hpp"

namespace jobflow::cli {
namespace {

using model::StepState;
using Attempts = std::map<std::pair<model::NodeId, model::Attempt>, PastAttempt>;

// The status has the start of the run, which is that of its first attempt.
void take_latest(const std::string& step, const StepView& work, Attempts& attempts) {
  if (work.job.empty() || work.attempt == 0) return;
  PastAttempt& attempt =
      attempts
          .try_emplace({work.node, work.attempt},
                       PastAttempt{.step = step,
                                   .number = work.attempt,
                                   .job = work.job,
                                   .state = work.state,
                                   .start = work.attempt == 1 ? work.start_time : work.running_since})
          .first->second;
  attempt.item = work.label;
  if (work.is_sub_flow() && !attempt.start) attempt.start = work.start_time;
  if (!work.ended() || work.state == StepState::Skipped) return;
  attempt.state = work.state;
  attempt.cause = work.note;
  if (work.completion_time) attempt.end = work.completion_time;
}

std::vector<StepView> items_of(const StoredFlow& stored, const StepView& step) {
  if (!step.fans_out || step.items.size() == step.counts.total || !stored.flow.errors.empty()) return step.items;
  std::vector<StepView> items;
  for (const plan::ListedItem& item : list_items(stored, step.name))
    items.push_back(view_item(step.name, item.label, item.record, item.status));
  return items;
}

}  // namespace

bool is_attempt_of(const StepOrItem& wanted, const PastAttempt& attempt) {
  return attempt.step == wanted.step && (!wanted.item || has_values(attempt.item, *wanted.item));
}

PastAttempt attempt_of(const model::Job& job) {
  constexpr std::array states = {StepState::Pending, StepState::Running, StepState::Succeeded, StepState::Failed};
  // A child flow can be older than its attempt, which may be an edit of it.
  const bool may_be_edited = job.kind == model::JobKind::Flow && job.attempt > 1;
  return {.step = job.step,
          .number = job.attempt,
          .job = job.name,
          .state = states.at(static_cast<std::size_t>(job.phase)),
          .cause = *job.note,
          .start = may_be_edited ? std::nullopt : std::optional(job.created),
          .end = job.ended() ? std::optional(job.changed.value_or(job.created)) : std::nullopt};
}

PastAttempt attempt_of(const store::AttemptHistory& saved, model::Time end) {
  return {saved.step,
          saved.item,
          saved.attempt,
          saved.job,
          saved.was_cancelled ? StepState::Cancelled : StepState::Failed,
          saved.cause,
          saved.start_time,
          end,
          saved.pod};
}

std::vector<PastAttempt> attempts_of(const StoredFlow& stored, const std::vector<model::Job>& jobs,
                                     const std::vector<store::HistoryEntry>& entries) {
  Attempts attempts;
  for (const model::Job& job : jobs) attempts[{job.node, job.attempt}] = attempt_of(job);
  std::map<model::NodeId, std::string> labels;
  for (const FlowView view = stored.view(); const StepView& step : view.steps) {
    take_latest(step.name, step, attempts);
    for (const StepView& item : items_of(stored, step)) {
      take_latest(step.name, item, attempts);
      labels[item.node] = item.label;
    }
  }
  for (const store::HistoryEntry& entry : entries) {
    const auto* saved = std::get_if<store::AttemptHistory>(&entry.content);
    if (saved != nullptr && entry.flow_uid == stored.flow.meta.uid)
      attempts[{saved->node, saved->attempt}] = attempt_of(*saved, entry.time);
  }

  std::vector<PastAttempt> ordered;
  for (auto& [key, attempt] : attempts) {
    // An attempt whose step is about to run again, and of which nothing else is left, has no known end.
    if (!has_ended(attempt.state) && !is_live(attempt.state)) continue;
    if (attempt.item.empty()) attempt.item = labels[key.first];
    ordered.push_back(std::move(attempt));
  }
  std::ranges::stable_sort(
      ordered, {}, [](const PastAttempt& each) { return each.start.value_or(each.end.value_or(model::Time::max())); });
  return ordered;
}

}  // namespace jobflow::cli
