#include "plan/policy/timeouts.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "base/time.hpp"
#include "plan/policy/retry.hpp"

namespace jobflow::plan {
namespace {

std::string in_words(model::Duration limit) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(limit);
  return seconds == limit ? format_duration(seconds) : fmt::format("{}ms", limit.count());
}

model::Note pending_timed_out(const model::Step& step) {
  return {std::string(model::failure::pending_timed_out),
          fmt::format("It did not start within its pendingTimeout of {}", in_words(step.pending_timeout))};
}

}  // namespace

std::optional<model::Time> deadline_of(const Pass& pass, const model::NodeRecord& node, const model::Step& step) {
  const model::Duration limit = node.run.was_running ? step.timeout : step.pending_timeout;
  if (limit == model::Duration::zero()) return std::nullopt;
  const model::Job* job = pass.latest_job(node);
  if (job != nullptr ? job->ended() : pass.in.jobs_known) return std::nullopt;
  const model::Time created = job != nullptr ? job->created : node.details.start_time.value_or(model::Time());
  const model::Time start = node.run.was_running ? node.run.running_since : created;
  return start == model::Time() ? std::nullopt : std::optional(start + limit);
}

void time_out(Pass& pass, const model::NodeRecord& node, const model::Step& step) {
  model::Note note = node.run.was_running
                         ? model::Note{std::string(model::failure::timed_out),
                                       fmt::format("It ran past its timeout of {}", in_words(step.timeout))}
                         : pending_timed_out(step);
  if (node.stuck()) note.message += fmt::format(". {}: {}", node.reason, node.details.message);
  pass.record.abort_attempt(node.id, {std::move(note), {.cause = node.reason}}, pass.in.now);
  apply_failure_policy(pass, std::span(&node.id, 1));
}

model::Failure timeout_of_refused_pod(const model::Step& step, const model::Note& refusal) {
  model::Failure failure{pending_timed_out(step), {.cause = "FailedCreate"}};
  failure.note.message += fmt::format(". {}: {}", failure.pods.cause, refusal.message);
  return failure;
}

bool time_out_flow(Pass& pass, const Counters::Totals& totals) {
  const model::FlowRecord& flow = pass.record.flow();
  const model::Duration limit = pass.spec().timeout;
  const bool has_work_to_stop = totals.unfinished > totals.unfinished_handlers;
  if (limit == model::Duration::zero() || !flow.start_time || pass.interrupted() || !has_work_to_stop) return false;
  if (!pass.is_due(std::max(*flow.start_time, flow.reopened_at.value_or(model::Time())) + limit)) return false;
  pass.record.time_out(limit);
  return true;
}

void lift_flow_timeout(Pass& pass) {
  if (!pass.record.flow().timed_out()) return;
  model::FlowRecord& flow = pass.record.change_flow();
  flow.timed_out_after = {};
  flow.reopened_at = pass.in.now;
}

}  // namespace jobflow::plan
