// Every way in which a node's record changes.
#include <algorithm>
#include <utility>

#include "model/record/record.hpp"
#include "model/step_result.hpp"

namespace jobflow::model {
namespace {

void enter(NodeRecord& node, NodeState state, const Note& why = {}, SkipCause cause = SkipCause::None) {
  node.state = state;
  node.skip_cause = cause;
  node.run.retry_at = node.run.running_since = {};
  node.run.was_running = false;
  node.reason = why.reason;
  node.details.message = why.message;
}

void take_job(NodeRecord& node, Attempt attempt, std::string job) {
  node.attempt = attempt;
  node.job = std::move(job);
  node.aborted = node.keeps_child = false;
  node.details.block = {};
}

}  // namespace

void Record::start_attempt(NodeId id, const AttemptRecord& attempt, RunRefs after, std::string job) {
  NodeRecord& node = change_attempt(id);
  if (attempt.run != node.run.number) {
    reset(id);
    node.run.number = attempt.run;
    node.after = std::move(after);
  }
  enter(node, NodeState::Live);
  take_job(node, attempt.attempt, std::move(job));
  node.cancelling = false;
  node.run.pod_failure = {};
  node.run.definition = attempt.definition;
  node.run.made_from = {attempt.template_digest};
  node.run.retries = std::max(node.run.retries, attempt.retries);
  node.rerun = std::max(node.rerun, attempt.rerun);
  node.details.history.clear();
  share_with_last(node);
  flow_.completion_time.reset();
  // The job may have come and ended unseen, in a flow that the record shows as ended before and after.
  flow_.idle_since.reset();
}

void Record::disown_attempt(NodeId id, Attempt attempt, std::string job) {
  NodeRecord& node = change_attempt(id);
  if (node.state == NodeState::Live) reset(id);
  if (node.state == NodeState::Skipped && node.has_run()) node.state = NodeState::Cancelled;
  take_job(node, attempt, std::move(job));
  node.cancelling = true;
  flow_.idle_since.reset();
}

void Record::succeed(NodeId id, std::optional<Time> time, Outputs outputs, std::string_view result_key,
                     const Note& why) {
  NodeRecord& node = change_attempt(id);
  enter(node, NodeState::Succeeded, why);
  node.must_run = false;
  if (!outputs && (!node.is_item() || size() <= max_nodes_with_keys))
    node.run.result_key = std::string(result_key.substr(0, recorded_key_length));
  node.run.outputs = std::move(outputs);
  node.details.completion_time = time;
}

void Record::fail_attempt(NodeId id, const Note& why, std::optional<Time> time, PodFailure pods) {
  NodeRecord& node = change_attempt(id);
  enter(node, NodeState::AttemptFailed, why);
  node.run.pod_failure = Sparse(std::move(pods));
  node.details.completion_time = time;
  last_setback_ = revision_;
}

void Record::abort_attempt(NodeId id, Failure failure, Time time) {
  NodeRecord& node = change_attempt(id);
  node.cancelling = node.aborted = true;
  fail_attempt(id, failure.note, time, std::move(failure.pods));
}

void Record::schedule_retry(NodeId id, Time time, bool counted, const Note& why) {
  NodeRecord& node = change_attempt(id);
  enter(node, NodeState::Backoff, why);
  node.run.retry_at = time;
  node.run.retries += counted ? 1 : 0;
  node.details.completion_time.reset();
}

void Record::ignore_failure(NodeId id, const Note& why) {
  enter(change_attempt(id), NodeState::Succeeded, why);
}

void Record::fail(NodeId id) {
  change_attempt(id).state = NodeState::Failed;
}

void Record::skip(NodeId id, SkipCause cause, const Note& why, RunRefs after, Skip grounds) {
  NodeRecord& node = change_attempt(id);
  if (!node.has_run()) {
    node.after = std::move(after);
    node.skip = grounds;
    node.skip.number = flow_.skip_number;
  }
  share_with_last(node);
  enter(node, NodeState::Skipped, why, cause);
  node.details.block = {};
}

void Record::cancel(NodeId id, SkipCause cause, const Note& why, Time time) {
  NodeRecord& node = change_attempt(id);
  enter(node, NodeState::Cancelled, why, cause);
  node.cancelling = true;
  node.details.completion_time = time;
}

void Record::fan_out(NodeId id, Definition definition, RunRefs after, Time time) {
  start_attempt(
      id, {.attempt = (*this)[id].attempt + 1, .run = (*this)[id].attempt + 1, .definition = std::move(definition)},
      std::move(after), "");
  NodeRecord& node = change_attempt(id);
  node.state = NodeState::FannedOut;
  node.details.start_time = time;
}

void Record::conclude(NodeId id, NodeState state, SkipCause cause, const Note& why, Time time) {
  NodeRecord& node = change_attempt(id);
  if (!node.finished()) node.details.completion_time = time;
  enter(node, state, why, cause);
  node.details.block = {};
}

// The stored intent to cancel already explains a job that is gone, so the next attempt waits for no further write.
void Record::finish_cancelling(NodeId id, bool job_is_gone) {
  NodeRecord& node = job_is_gone ? change(id) : change_attempt(id);
  node.cancelling = node.aborted = false;
}

// Records before format 3 numbered every skip 0, so a run may have come between two of those.
void Record::retire_skip_number(const NodeRecord& node) {
  if (node.has_run_or_skip() && flow_.generation != 0)
    flow_.skip_number = std::min(flow_.skip_number, node.skip.number - 1);
}

void Record::reset(NodeId id) {
  NodeRecord& node = change_attempt(id);
  retire_skip_number(node);
  if (node.has_run_or_skip()) {
    last_setback_ = revision_;
    // No trace names an item, so none leads through one.
    if (!node.is_item()) node.past.push_back({node.current_run().run, *node.after});
  }
  node.cancelling = node.cancelling || node.state == NodeState::Live;
  enter(node, NodeState::Waiting);
  node.run = {};
  node.skip = {};
  node.after = {};
  node.details = {.rerun_cause = node.details.rerun_cause, .block = node.details.block};
}

void Record::set_running_since(NodeId id, Time time, bool must_store) {
  Run& run = (must_store ? change(id) : touch(id).node).run;
  run.running_since = time;
  run.was_running = true;
}

void Record::set_stuck(NodeId id, const Note& why) {
  NodeRecord& node = touch(id).node;
  node.reason = why.reason;
  node.details.message = why.message;
}

void Record::set_keeps_child(NodeId id, bool keeps) {
  if ((*this)[id].keeps_child != keeps) change(id).keeps_child = keeps;
}

void Record::set_reopened(NodeId id, bool reopened) {
  any_reopened_ = any_reopened_ || reopened;
  if ((*this)[id].reopened != reopened) change(id).reopened = reopened;
}

void Record::clear_reopened() {
  if (!std::exchange(any_reopened_, false)) return;
  for (const NodeRecord& node : nodes()) {
    if (node.reopened) set_reopened(node.id, false);
  }
}

void Record::set_outdated(NodeId id, bool outdated, std::optional<Definition> newer) {
  if (const Run& run = (*this)[id].run; run.outdated == outdated && run.newer_definition == newer) return;
  Run& run = change(id).run;
  run.outdated = outdated;
  run.newer_definition = std::move(newer);
}

void Record::restate_definition(NodeId id, Definition definition) {
  if ((*this)[id].run.definition != definition) change(id).run.definition = std::move(definition);
}

void Record::restate_if(NodeId id, std::uint32_t digest, std::string_view message) {
  if ((*this)[id].skip.if_digest != digest) change(id).skip.if_digest = digest;
  touch(id).node.details.message = message;
}

void Record::set_template_use(NodeId id, TemplateUse use) {
  if ((*this)[id].run.made_from != use) change(id).run.made_from = use;
}

void Record::set_rerun_time(NodeId id, Time time) {
  change(id).rerun_at = time;
}

void Record::raise_rerun(NodeId id, std::int64_t rerun) {
  // The job of an item does not show that the counter of its step was raised, so the item waits until that is stored.
  if (rerun > (*this)[id].rerun) ((*this)[id].is_item() ? change_attempt(id) : change(id)).rerun = rerun;
}

void Record::raise_retry(NodeId id, std::uint32_t retry) {
  change(id).retry_failed = retry;
  last_setback_ = revision_;
}

void Record::set_pack_domain(NodeId id, std::string_view domain) {
  if ((*this)[id].pack_domain != domain) change(id).pack_domain = domain;
}

void Record::add_predecessors(NodeId id, RunRefs runs) {
  NodeRecord& node = change(id);
  runs.insert(runs.end(), node.after.begin(), node.after.end());
  node.after = std::move(runs);
  share_with_last(node);
}

}  // namespace jobflow::model
