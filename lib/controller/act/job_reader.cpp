#include "controller/act/job_reader.hpp"

#include <algorithm>
#include <utility>

namespace jobflow::controller {
namespace {

constexpr Duration poll_interval = std::chrono::seconds(5);
constexpr Duration next_search_delay = std::chrono::seconds(2);

}  // namespace

void JobReader::confirm(std::span<const model::NodeId> changed) {
  for (const model::NodeId node : changed) {
    for (const model::Job& job : jobs().of(node)) {
      if (job.presence != model::Presence::Unconfirmed) continue;
      Poll& poll = polls_[{job.kind, job.name}];
      if (poll.uid != job.uid) poll = {job.uid};
      // Another list lacks it, so it may have gone since it was read.
      if (std::exchange(poll.list, job.seen_in_list) != job.seen_in_list) poll.next_read = {};
    }
  }
  for (auto each = polls_.begin(); each != polls_.end();) {
    auto& [name, poll] = *each;
    const model::Job* job = jobs().find(name.first, name.second);
    if (job == nullptr || job->presence != model::Presence::Unconfirmed) {
      each = polls_.erase(each);
      continue;
    }
    ++each;
    // Once a job has ended, only whether it still exists can change, and that matters only to its deletion.
    const bool needs_no_read = job->ended() && !poll.being_deleted && !poll.failed && poll.next_read > context_.now();
    if (poll.busy || needs_no_read || context_.wait_until(poll.next_read)) continue;
    Slot slot = context_.take(context_.shared.lanes.reads);
    if (!slot) return;
    poll.busy = true;
    context_.send({.target = resource_of(job->kind).object(context_.flow.meta.ns, job->name)}, std::move(slot),
                  [this, name = name, uid = job->uid](const kube::Response& reply, const Slot& /*held*/) {
                    on_read(name, uid, reply);
                  });
  }
}

void JobReader::confirm_soon(const model::Job& job) {
  Poll& poll = polls_[{job.kind, job.name}];
  poll = {.uid = job.uid, .busy = poll.busy && poll.uid == job.uid, .being_deleted = true};
}

void JobReader::on_read(const JobName& name, const std::string& uid, const kube::Response& reply) {
  context_.wake();
  const json::Document object = object_in(reply);
  const std::string_view found = metadata_text(object, "uid");
  if (const auto poll = polls_.find(name); poll != polls_.end() && poll->second.uid == uid) {
    poll->second.busy = false;
    poll->second.failed = found.empty();
    poll->second.next_read = context_.now() + (found.empty() ? next_search_delay : poll_interval);
  }
  const model::Job* job = jobs().find(name.first, name.second);
  if (job == nullptr || job->uid != uid || job->presence != model::Presence::Unconfirmed) return;
  if (found == uid && cache_.read(context_.key(), name.first, object)) return;
  if (reply.not_found() || !found.empty()) cache_.mark_gone(context_.key(), *job);
}

void JobReader::seek(std::span<const model::NodeId> nodes) {
  for (const model::NodeId id : nodes) {
    if (seeking_.contains(id)) continue;
    if (context_.wait_until(unreachable_.until())) return;
    const Slot slot = context_.take(context_.shared.lanes.reads);
    if (!slot) return;
    seeking_.insert(id);
    seek_from({id, records_.find(id)->attempt, records_.find(id)->job, cache_.kinds_of(context_.key())}, 0, slot);
  }
}

void JobReader::seek_from(const Sought& sought, std::size_t kind_index, const Slot& slot) {
  // batch/v1 is always among the kinds, so the answer never comes in the middle of a pass.
  if (kind_index == sought.kinds.size()) return give_up(sought);
  const model::JobKind& kind = sought.kinds[kind_index];
  context_.send({.target = resource_of(kind).object(context_.flow.meta.ns, sought.job)}, slot,
                [this, sought, kind, kind_index](const kube::Response& reply, const Slot& held) {
                  const json::Document object = object_in(reply);
                  if (reply.not_found() || kube::version_of(object) != 0) {
                    unreachable_.succeeded();
                    const bool found = cache_.read(context_.key(), kind, object) && has_job(sought);
                    if (!found) return seek_from(sought, kind_index + 1, held);
                  } else {
                    unreachable_.failed(context_.now());
                  }
                  seeking_.erase(sought.node);
                  context_.wake();
                });
}

bool JobReader::has_job(const Sought& sought) const {
  return std::ranges::any_of(jobs().of(sought.node), [&](const model::Job& job) {
    return job.name == sought.job && job.attempt == sought.attempt;
  });
}

void JobReader::give_up(const Sought& sought) {
  seeking_.erase(sought.node);
  context_.wake();
  const model::NodeRecord* node = records_.find(sought.node);
  if (node == nullptr || node->attempt != sought.attempt || has_job(sought)) return;
  // Whatever else holds the name now, such as a job whose annotations were removed, is not the recorded attempt.
  jobs().add({.node = node->id,
              .attempt = node->attempt,
              .presence = model::Presence::Gone,
              .name = node->job,
              .step = records_.find(node->group)->name});
}

}  // namespace jobflow::controller
