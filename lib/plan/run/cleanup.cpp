#include "plan/run/cleanup.hpp"

#include <algorithm>
#include <utility>

namespace jobflow::plan {
namespace {

// The jobs of a step's last few failed or replaced attempts stay, for their logs.
constexpr model::Attempt old_attempts_kept = 10;

bool has_flow_expired(const Pass& pass) {
  const auto& ttl = pass.spec().ttl;
  const auto& idle_since = pass.record.flow().idle_since;
  return ttl && idle_since && pass.is_due(*idle_since + *ttl);
}

// A flow that a GitOps tool would create again, and so run again, outlasts its TTL. Only its jobs expire.
bool deletes_all_jobs(const Pass& pass) {
  if (pass.in.flow.meta.reapplied && has_flow_expired(pass)) return true;
  return pass.spec().retain_policy == model::RetainPolicy::Delete && pass.record.flow().phase == model::Phase::Succeed;
}

bool can_be_deleted(const model::Job& job) {
  return !job.delete_requested &&
         (job.presence == model::Presence::Present || job.presence == model::Presence::Unconfirmed);
}

std::optional<model::Time> expiry_of(const model::Job& job, const model::NodeRecord& node) {
  if (!job.ttl || !job.ended()) return std::nullopt;
  return job.changed.value_or(node.details.completion_time.value_or(job.created)) + *job.ttl;
}

// The process before this one has recorded the success of the Job's pod, and the Job has yet to count it.
bool lags_behind_its_pod(const model::NodeRecord& node, const model::Job& job) {
  return job.is_decided_by_pod && node.state == model::NodeState::Succeeded && node.attempt == job.attempt &&
         node.job == job.name;
}

std::optional<Deletion::Kind> why_delete(const Pass& pass, const model::NodeRecord& node, const model::Job& job,
                                         bool delete_all) {
  // A create that seemed lost may have made this job. Its repeat, still on its way, would make the job again.
  if (!can_be_deleted(job) || pass.create_in_flight(node.id)) return std::nullopt;
  const bool latest = pass.latest_job(node) == &job;
  const bool cancelled = latest && node.cancelling;
  const bool stray = !job.ended() && job.shows_its_end() && (!latest || node.state != model::NodeState::Live) &&
                     !lags_behind_its_pod(node, job);
  // A child flow is cancelled by being stopped. It stays afterwards, since it is the record of its steps.
  const bool is_child = job.kind == model::JobKind::Flow;
  if (is_child && ((latest && (job.ended() || pass.keeps_child(node))) || (job.is_stopping && !job.ended())))
    return std::nullopt;
  if (cancelled || stray) {
    if (!pass.may_cancel(node)) return std::nullopt;
    return cancelled ? Deletion::Kind::Cancel : Deletion::Kind::Stray;
  }
  // Its pods have yet to be read.
  if (latest && node.state == model::NodeState::Live) return std::nullopt;
  const auto expiry = expiry_of(job, node);
  const bool has_served = pass.spec().retain_policy == model::RetainPolicy::DeleteSucceeded &&
                          job.phase == model::JobPhase::Succeeded &&
                          (!latest || node.state != model::NodeState::Failed);
  const bool unwanted = (!is_child && (delete_all || has_served)) || (expiry && *expiry <= pass.in.now) ||
                        job.attempt + old_attempts_kept < node.attempt;
  return job.ended() && unwanted ? std::optional(Deletion::Kind::CleanUp) : std::nullopt;
}

}  // namespace

std::optional<model::Time> Cleanup::review(const Pass& pass, const model::NodeRecord& node) {
  to_cancel_.erase(node.id);
  to_clean_up_.erase(node.id);
  set_aside_.erase(node.id);
  std::optional<model::Time> next;
  for (const model::Job& job : pass.in.jobs.of(node.id)) {
    if (const auto kind = why_delete(pass, node, job, deleting_all_)) {
      (kind == Deletion::Kind::CleanUp ? to_clean_up_ : to_cancel_).insert(node.id);
    } else if (const auto expiry = expiry_of(job, node); expiry && *expiry > pass.in.now) {
      next = std::min(next.value_or(*expiry), *expiry);
    }
  }
  return next;
}

void Cleanup::select_from(Pass& pass, std::set<model::NodeId>& nodes, bool cancellations) {
  const std::size_t most = pass.out.deletions.size() + max_actions;
  const bool delete_all = deleting_all_ && pass.record.revision() <= pass.in.stored;
  for (auto next = nodes.begin(); next != nodes.end() && pass.out.deletions.size() < most;) {
    const model::NodeId id = *next++;
    if (!pass.record.is_stored(id, pass.in.stored)) {
      pass.out.awaits_save = pass.out.awaits_save || cancellations;
      if (!cancellations) set_aside_.insert(nodes.extract(id));
      continue;
    }
    for (const model::Job& job : pass.in.jobs.of(id)) {
      const auto kind = why_delete(pass, pass.record[id], job, delete_all);
      if (kind && (kind != Deletion::Kind::CleanUp) == cancellations) pass.out.deletions.push_back({&job, *kind});
    }
  }
}

void Cleanup::select(Pass& pass) {
  if (std::exchange(deleting_all_, deletes_all_jobs(pass)) != deletes_all_jobs(pass)) {
    for (const model::NodeRecord& node : pass.record.nodes()) review(pass, node);
  }
  if (std::exchange(stored_, pass.in.stored) != pass.in.stored) to_clean_up_.merge(set_aside_);
  select_from(pass, to_cancel_, true);
  select_from(pass, to_clean_up_, false);

  pass.out.delete_flow =
      !pass.in.flow.meta.reapplied && has_flow_expired(pass) && pass.record.revision() <= pass.in.stored;
}

}  // namespace jobflow::plan
