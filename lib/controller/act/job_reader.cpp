#include "controller/act/job_reader.hpp"

#include <algorithm>

namespace jobflow::controller {
namespace {

constexpr std::size_t max_reads = 8;
constexpr Duration poll_interval = std::chrono::seconds(5);
constexpr Duration retry_delay = std::chrono::seconds(2);

}  // namespace

void JobReader::confirm(FlowState& state, FlowJobs& jobs) {
  const Instant now = context_.loop.now();
  for (const model::Job& job : jobs.all()) {
    if (job.presence != model::Presence::Unconfirmed) continue;
    Tracking& tracking = jobs.tracking(job);
    // Once a job has ended, only whether it still exists can change, and that matters only to its deletion.
    if (tracking.being_read || (job.ended() && tracking.next_read > now && tracking.next_delete == Instant())) continue;
    if (tracking.next_read > now) {
      context_.schedule(state.uid(), tracking.next_read - now);
      continue;
    }
    if (state.activity.reads >= max_reads) return;
    ++state.activity.reads;
    tracking.being_read = true;
    context_.send({.target = resource_of(job.kind).object(jobs.ns, job.name)},
                  [this, owner = state.uid(), kind = job.kind, name = job.name,
                   uid = job.uid](const kube::Response& reply) { on_read(owner, kind, name, uid, reply); });
  }
}

void JobReader::on_read(const std::string& owner, model::JobKind kind, const std::string& name, const std::string& uid,
                        const kube::Response& reply) {
  if (FlowState* state = flows_.find(owner)) --state->activity.reads;
  context_.wake(owner);
  model::Job* job = jobs_.find(owner, kind, name);
  if (job == nullptr) return;
  Tracking& tracking = jobs_.find(owner)->tracking(*job);
  tracking.being_read = false;
  if (job->uid != uid || job->presence != model::Presence::Unconfirmed) return;

  const json::Document object = object_in(reply);
  const std::string_view found = json::text(json::at(object, "metadata", "uid"));
  tracking.next_read = context_.loop.now() + (found.empty() ? retry_delay : poll_interval);
  if (found == uid && jobs_.read(owner, kind, object)) return;
  if (reply.code == 404 || !found.empty()) jobs_.mark_gone(owner, *job);
}

void JobReader::seek(FlowState& state, const std::vector<std::string>& names) {
  Activity& activity = state.activity;
  if (activity.paused_until > context_.loop.now()) return;
  for (const std::string& name : names) {
    if (activity.sought.size() >= max_reads) return;
    if (activity.sought.insert(name).second) seek_from(state.uid(), name, 0);
  }
}

void JobReader::seek_from(const std::string& owner, const std::string& name, std::size_t kind_index) {
  // batch/v1 is asked for whatever the watch says, so that the answer never comes in the middle of a pass.
  while (kind_index != 0 && kind_index < jobs::all_kinds.size() &&
         !jobs_.watch(jobs::all_kinds.at(kind_index)).served()) {
    ++kind_index;
  }
  FlowState& state = *flows_.find(owner);
  if (kind_index == jobs::all_kinds.size()) return give_up(state, name);
  const model::JobKind kind = jobs::all_kinds.at(kind_index);
  context_.send({.target = resource_of(kind).object(state.flow.meta.ns, name)},
                [this, owner, name, kind, kind_index](const kube::Response& reply) {
                  FlowState* seeker = flows_.find(owner);
                  if (seeker == nullptr) return;
                  const json::Document object = object_in(reply);
                  if (reply.code != 404 && kube::version_of(object) == 0) {
                    seeker->activity.paused_until = context_.loop.now() + retry_delay;
                  } else if (!jobs_.read(owner, kind, object)) {
                    return seek_from(owner, name, kind_index + 1);
                  }
                  seeker->activity.sought.erase(name);
                  context_.wake(owner);
                });
}

void JobReader::give_up(FlowState& state, const std::string& name) {
  state.activity.sought.erase(name);
  context_.wake(state.uid());
  if (!state.record) return;
  const auto step = std::ranges::find(state.record->steps, name, &model::StepRecord::job);
  FlowJobs& jobs = jobs_.of(state.uid(), state.flow.meta.ns);
  const auto is_it = [&](const model::Job& job) {
    return job.name == name && job.key == step->key && job.attempt == step->attempt;
  };
  if (step == state.record->steps.end() || std::ranges::any_of(jobs.all(), is_it)) return;
  // Whatever else holds the name now, such as a job whose annotations were removed, is not the recorded attempt.
  jobs.add({.key = step->key,
            .attempt = step->attempt,
            .presence = model::Presence::Gone,
            .name = name,
            .step = step->name});
}

}  // namespace jobflow::controller
