#include "plan/observe/outputs.hpp"

#include <fmt/core.h>

#include <ranges>

#include "model/record/size.hpp"
#include "plan/edit/replan.hpp"

namespace jobflow::plan {
namespace {

const model::Job* job_with_unread_outputs(const Pass& pass, model::NodeId id) {
  const model::NodeRecord* node = pass.record.find(id);
  const model::Job* job = node != nullptr && node->state == model::NodeState::Live ? pass.latest_job(*node) : nullptr;
  return job != nullptr && job->has_outputs() ? job : nullptr;
}

const OutputsRead* find_read(const Pass& pass, const model::Job& job) {
  if (pass.in.outputs == nullptr) return nullptr;
  const auto found = pass.in.outputs->find(job.node);
  return found != pass.in.outputs->end() && found->second.attempt == job.attempt ? &found->second : nullptr;
}

}  // namespace

void OutputIntake::take_in(Pass& pass, std::span<const model::NodeId> changed) {
  for (const model::NodeId id : changed) {
    unread_.erase(id);
    const model::Job* job = job_with_unread_outputs(pass, id);
    if (job == nullptr) continue;
    if (const OutputsRead* read = find_read(pass, *job)) {
      conclude(pass, *job, *read);
    } else {
      unread_.insert(id);
    }
  }
}

void OutputIntake::conclude(Pass& pass, const model::Job& job, const OutputsRead& read) {
  const model::Time time = job.changed.value_or(pass.in.now);
  if (const auto* failure = std::get_if<model::Note>(&read.result))
    return pass.record.fail_attempt(job.node, *failure, time);
  const auto& outputs = std::get<model::TextMap>(read.result);
  const std::size_t bytes = model::output_bytes(outputs);
  if (make_room(pass, bytes)) return pass.record.succeed(job.node, time, model::Outputs(outputs));
  pass.record.fail_attempt(
      job.node,
      {std::string(model::failure::output_too_large),
       fmt::format("Its outputs take {} bytes, and the flow has room for {}; pass large values through a volume", bytes,
                   known_room_)},
      time);
}

bool OutputIntake::make_room(const Pass& pass, std::size_t bytes) {
  if (bytes > known_room_) {
    const bool follows_spec = pass.in.flow.errors.empty() && !is_edited(pass);
    const std::size_t taken = model::largest_record_bytes(pass.spec()) + model::output_bytes(pass.record) +
                              (follows_spec ? model::leftover_record_bytes(pass.record, pass.in.flow) : 0);
    known_room_ = pass.in.room.bytes - std::min(taken, pass.in.room.bytes);
  }
  if (bytes > known_room_) return false;
  known_room_ -= bytes;
  return true;
}

void OutputIntake::list_unread(Pass& pass) const {
  for (const model::NodeId id : unread_) {
    if (pass.out.unread_outputs.size() == max_actions) return;
    if (const model::Job* job = job_with_unread_outputs(pass, id)) pass.out.unread_outputs.push_back(job);
  }
}

}  // namespace jobflow::plan
