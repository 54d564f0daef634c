#include "plan/observe/findings.hpp"

#include <fmt/core.h>

#include <ranges>

#include "model/pipeline/artifacts.hpp"
#include "model/record/size.hpp"
#include "plan/reuse/reuse.hpp"

namespace jobflow::plan {
namespace {

const model::Job* job_of_live_node(const Pass& pass, model::NodeId id) {
  const model::NodeRecord* node = pass.record.find(id);
  return node != nullptr && node->state == model::NodeState::Live ? pass.latest_job(*node) : nullptr;
}

// Null unless there is one of this type, about this attempt.
template <class Result>
const Result* found(const Pass& pass, const model::Job& job) {
  if (pass.in.findings == nullptr) return nullptr;
  const auto finding = pass.in.findings->find(job.node);
  const bool applies = finding != pass.in.findings->end() && finding->second.attempt == job.attempt;
  return applies ? std::get_if<Result>(&finding->second.result) : nullptr;
}

void take_in_live_job(Pass& pass, const model::Job& job) {
  if (!job.may_be_stuck()) return pass.record.set_stuck(job.node, {});
  if (const auto* failure = found<model::Failure>(pass, job))
    return pass.record.abort_attempt(job.node, *failure, pass.in.now);
  const auto* cause = found<model::Note>(pass, job);
  if (cause == nullptr) return;
  if (!cause->reason.empty() && cause->reason != pass.record[job.node].reason) pass.out.stuck.push_back(job.node);
  pass.record.set_stuck(job.node, *cause);
}

}  // namespace

bool doubts_success(const Pass& pass, const model::Job& job) {
  return found<model::Failure>(pass, job) != nullptr || found<Unverified>(pass, job) != nullptr;
}

void FindingIntake::take_in(Pass& pass, std::span<const model::NodeId> changed) {
  for (const model::NodeId id : changed) {
    failed_.erase(id);
    succeeded_.erase(id);
    const model::Job* job = job_of_live_node(pass, id);
    if (job == nullptr || found<Unverified>(pass, *job) != nullptr) continue;
    const model::Time end = job->changed.value_or(pass.in.now);
    if (!job->ended()) {
      take_in_live_job(pass, *job);
    } else if (const auto* failure = found<model::Failure>(pass, *job)) {
      pass.record.fail_attempt(id, failure->note, end, failure->pods);
    } else if (const auto* outputs = found<model::TextMap>(pass, *job)) {
      take_in_success(pass, *job, *outputs);
    } else if (job->has_outputs()) {
      succeeded_.insert(id);
    } else if (job->has_artifacts()) {
      take_in_success(pass, *job, {});
    } else if (pass.in.findings != nullptr) {
      failed_.insert(id);
    } else {
      pass.record.fail_attempt(id, *job->note, end);
    }
  }
}

void FindingIntake::take_in_success(Pass& pass, const model::Job& job, model::TextMap outputs) {
  for (const auto& [name, place] : job.started->artifacts) outputs[model::artifact_key(name)] = place;
  if (admit_outputs(pass, job.node, outputs)) record_success(pass, job, outputs);
}

bool FindingIntake::admit_outputs(Pass& pass, model::NodeId node, const model::TextMap& outputs) {
  const std::size_t bytes = model::output_bytes(outputs);
  if (make_room(pass, bytes)) return true;
  pass.record.fail_attempt(
      node,
      {std::string(model::failure::output_too_large),
       fmt::format("Its outputs take {} bytes, and the flow has room for {}; pass large values as artifacts", bytes,
                   known_room_)},
      pass.in.now);
  return false;
}

bool FindingIntake::make_room(const Pass& pass, std::size_t bytes) {
  if (bytes > known_room_) {
    const bool follows_spec = pass.in.flow.errors.empty() && !pass.is_edited();
    const std::size_t taken = model::largest_record_bytes(pass.spec()) + model::output_bytes(pass.record) +
                              (follows_spec ? model::leftover_record_bytes(pass.record, pass.in.flow) : 0);
    known_room_ = pass.in.room.bytes - std::min(taken, pass.in.room.bytes);
  }
  if (bytes > known_room_) return false;
  known_room_ -= bytes;
  return true;
}

void FindingIntake::list_unread(Pass& pass) const {
  for (const auto* nodes : {&failed_, &succeeded_}) {
    for (const model::NodeId id : *nodes) {
      if (pass.out.unread_jobs.size() == max_actions) return;
      const model::Job* job = job_of_live_node(pass, id);
      if (job != nullptr && job->has_result_in_pods()) pass.out.unread_jobs.push_back(job);
    }
  }
}

}  // namespace jobflow::plan
