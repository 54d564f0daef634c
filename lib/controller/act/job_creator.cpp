#include "controller/act/job_creator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "controller/cache/flow_cache.hpp"
#include "controller/flow_metrics.hpp"
#include "jobs/sub_flow/child_flow.hpp"
#include "plan/policy/timeouts.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;
using State = plan::Launch::State;

constexpr Duration longest_refusal_delay = 10s;
// So a namespace that refuses is asked twice a second, however many nodes wait.
constexpr Duration pause_after_refusal = 1s;

model::Note refused(const std::string& job, const kube::Response& reply) {
  return {std::string(create_refused),
          fmt::format("The server refused job {}: {}", job, shorten(reply.message(), max_refusal_bytes))};
}

model::Note name_taken(const std::string& job) {
  return {
      "NameTaken",
      fmt::format("The name {} is held by a job that is not this step's; delete that job, or rename the step", job)};
}

// The server quotes a value that it finds invalid, unless it could not even decode it.
bool blames_any(const kube::Response& reply, std::span<const std::string> values) {
  const std::string message = reply.message();
  const auto is_quoted = [&](const std::string& value) {
    return message.find("Invalid value: " + quote(value)) != std::string::npos;
  };
  return reply.code == 400 ? !values.empty() && message.find("quantit") != std::string::npos
                           : reply.code == 422 && std::ranges::any_of(values, is_quoted);
}

FullNamespaces::Scope scope_of(const model::Flow& flow, const model::JobKind& kind, std::string_view step) {
  return {flow.meta.ns, kind, kind == model::JobKind::Pod ? fmt::format("{}/{}", flow.meta.uid, step) : ""};
}

kube::Request request_for(std::string_view ns, jobs::Rendered& rendered, const model::Job* edited_child) {
  const kube::Resource resource = resource_of(rendered.job.kind);
  const std::string target =
      edited_child != nullptr ? resource.object(ns, edited_child->name) : resource.collection(ns);
  return {
      .method = edited_child != nullptr ? kube::Method::Patch : kube::Method::Post,
      .target = kube::with_query(target, "fieldValidation", "Strict"),
      .body = edited_child != nullptr ? jobs::child_edit_patch(*edited_child, rendered.body) : std::move(rendered.body),
      .content_type = edited_child != nullptr ? kube::media::json_patch : kube::media::json,
      .accept = kube::media::metadata_only};
}

}  // namespace

std::optional<JobCreator::Turn> JobCreator::take_turn(const model::NodeRecord& node, const model::JobKind& kind,
                                                      Instant wanted_since) {
  const plan::Launch* launch = launches_.find(node.id, node.attempt + 1);
  const bool was_refused = launch != nullptr && launch->state == State::Refused;
  if (auto full =
          was_refused ? std::nullopt : full_.find(scope_of(context_.flow, kind, records_.record()[node.group].name))) {
    refuse_create(node, kind, *full);
    return std::nullopt;
  }
  if (context_.wait_until(unreachable_.until())) return std::nullopt;
  const bool rarely = was_refused && last_create_was_refused_;
  Lanes& lanes = context_.shared.lanes;
  return Turn{context_.take(rarely ? lanes.refused_creates : lanes.creates), wanted_since, rarely};
}

void JobCreator::send(const model::NodeRecord& node, jobs::Rendered rendered, const model::Job* edited_child,
                      Turn turn) {
  const model::Job* namesake = cache_.of(context_.key()).find(rendered.job.kind, rendered.job.name);
  if (namesake != nullptr && namesake != edited_child && namesake->presence != model::Presence::Gone)
    return refuse(node, name_taken(rendered.job.name));

  launches_.enter(node.id, rendered.job.attempt, State::Creating);
  ++in_flight_;
  kube::Request request = request_for(context_.flow.meta.ns, rendered, edited_child);
  Slot slot = std::exchange(turn.slot, nullptr);
  const auto create = std::make_shared<const Create>(
      Create{std::move(rendered.job), context_.flow.meta.generation, std::move(turn), edited_child != nullptr});
  request.still_wanted = [this, create, unchanged = context_.while_unchanged()] {
    return unchanged() && !has_turned_up(*create);
  };
  context_.send(std::move(request), std::move(slot),
                [this, create](const kube::Response& reply, const Slot& held) { on_reply(create, reply, held); });
}

void JobCreator::give_up(const model::NodeRecord& node, model::Note why, model::PodFailure pods) {
  launches_.enter(node.id, node.attempt + 1, State::Unusable).failure =
      model::Sparse(model::Failure{std::move(why), std::move(pods)});
  context_.wake();
}

// It may free a slot of the flow's `parallelism` for another node.
void JobCreator::refuse(const model::NodeRecord& node, model::Note why) {
  last_create_was_refused_ = true;
  plan::Launch& launch = launches_.enter(node.id, node.attempt + 1, State::Refused);
  launch.retry_at =
      context_.shared.now() + std::chrono::ceil<model::Duration>(backoff(launch.refusals++, longest_refusal_delay));
  records_.record().details(node.id).block = model::Sparse(std::move(why));
  context_.wake();
}

model::NodeId JobCreator::slots_of(const model::NodeRecord& node) const {
  return context_.flow.spec.parallelism ? model::NodeId() : node.group;
}

// A Job would exist and wait for its pod, so `pendingTimeout` also runs while a bare pod is refused.
void JobCreator::refuse_create(const model::NodeRecord& node, const model::JobKind& kind, const model::Note& why) {
  refuse(node, why);
  const std::optional<model::StepIndex> index = records_.record().step_of(node.id);
  if (kind != model::JobKind::Pod || why.reason != create_refused || !index) return;

  plan::Launch& launch = launches_.at(node.id);
  const model::Time now = context_.shared.now();
  // A node that was not tried again while its rivals were started has waited for a slot, and not for the server.
  const bool has_waited_for_slot =
      last_created_[slots_of(node)] > launch.refused_at && now > launch.refused_at + 2 * longest_refusal_delay;
  if (launch.refused_since == model::Time() || has_waited_for_slot) launch.refused_since = now;
  launch.refused_at = now;
  const model::Step& step = context_.flow.spec.steps[*index];
  // A create that got no answer may yet make the pod of this very attempt.
  if (step.pending_timeout == model::Duration::zero() || may_have_unseen_jobs()) return;
  launch.retry_at = std::min(launch.retry_at, launch.refused_since + step.pending_timeout);
  if (launch.retry_at > now) return;
  const model::Failure failure = plan::timeout_of_refused_pod(step, why);
  give_up(node, failure.note, failure.pods);
}

void JobCreator::on_reply(const CreatePtr& create, const kube::Response& reply, const Slot& slot) {
  const model::Job& job = create->job;
  std::optional<model::Note> refusal = full_.note_reply(scope_of(context_.flow, job.kind, job.step), reply);
  if (const json::Document object = object_in(reply); kube::version_of(object) != 0) {
    log::debug("{}: created job {}", context_.flow.meta.ns, job.name);
    flow_metrics::count_start(context_.now() - create->turn.wanted_since);
    if (!has_turned_up(*create)) cache_.created(context_.key(), job, object);
    return conclude(*create, std::nullopt, slot);
  }
  if (reply.uncertain()) {
    unseen_until_ = context_.now() + longest_create;
    lost_(job.node);
  }
  if (!refusal && reply.code >= 400 && reply.code != 429 && reply.reason() != "AlreadyExists")
    refusal = refused(job.name, reply);
  if (refusal && blames_any(reply, create->turn.late_values)) refusal->reason = model::failure::invalid_value;
  // An edit can safely be sent again, since it holds only for the attempt before.
  const bool may_exist = !create->is_edit && (reply.ok() || reply.uncertain() || reply.code == 409);
  if (may_exist && !has_turned_up(*create)) return verify(create, refusal, slot, 0);
  conclude(*create, refusal, slot);
}

void JobCreator::verify(const CreatePtr& create, const std::optional<model::Note>& refusal, const Slot& slot,
                        std::uint32_t tries) {
  const auto on_read = [this, create, refusal, tries](const kube::Response& reply, const Slot& held) {
    const model::Job& job = create->job;
    const bool is_served = std::ranges::count(cache_.kinds_of(context_.key()), job.kind) > 0;
    if (has_turned_up(*create) || !is_served) return conclude(*create, refusal, held);
    if (reply.not_found()) return conclude_once_flow_is_read({create, refusal, held});
    if (const json::Document object = object_in(reply); kube::version_of(object) != 0) {
      cache_.read(context_.key(), job.kind, object);
      return conclude(*create, name_taken(job.name), held);
    }
    after(backoff(tries, 8s), [this, create, refusal, held, tries] { verify(create, refusal, held, tries + 1); });
  };
  context_.send({.target = resource_of(create->job.kind).object(context_.flow.meta.ns, create->job.name)}, slot,
                on_read);
}

void JobCreator::conclude_once_flow_is_read(Absent absent) {
  await_flow_.push_back(std::move(absent));
  if (await_flow_.size() == 1)
    after(std::max(next_flow_read_ - context_.now(), Duration::zero()), [this] { read_flow(); });
}

void JobCreator::read_flow() {
  next_flow_read_ = context_.now() + backoff(failed_flow_reads_, 16s) / 2;
  const auto on_read = [this, waiting = std::exchange(await_flow_, {})](const kube::Response& reply,
                                                                        const Slot& /*none*/) {
    flows_.take_reply(context_.key(), reply);
    const bool is_answered = reply.not_found() || kube::version_of(object_in(reply)) != 0;
    failed_flow_reads_ = is_answered ? 0 : failed_flow_reads_ + 1;
    for (const Absent& each : waiting) {
      if (is_answered || has_turned_up(*each.create)) {
        conclude(*each.create, each.refusal, each.slot);
      } else {
        conclude_once_flow_is_read(each);
      }
    }
  };
  context_.send({.target = flow_resource.object(context_.flow.meta.ns, context_.flow.meta.name)}, nullptr, on_read);
}

bool JobCreator::has_turned_up(const Create& create) const {
  const model::Job& wanted = create.job;
  const model::NodeRecord* node = records_.find(wanted.node);
  const auto is_it = [&](const model::Job& job) { return job.attempt >= wanted.attempt; };
  return (node != nullptr && node->attempt >= wanted.attempt) ||
         std::ranges::any_of(cache_.of(context_.key()).of(wanted.node), is_it);
}

void JobCreator::conclude(const Create& create, const std::optional<model::Note>& refusal, const Slot& slot) {
  const model::Job& job = create.job;
  const bool exists = has_turned_up(create);
  const bool edited = context_.flow.meta.generation != create.generation;
  const model::NodeRecord* node = records_.find(job.node);
  --in_flight_;
  if (exists || edited || node == nullptr) {
    launches_.erase(job.node);
    if (exists) unreachable_.succeeded();
    const auto rivals = exists && node != nullptr ? last_created_.find(slots_of(*node)) : last_created_.end();
    if (rivals != last_created_.end()) rivals->second = context_.shared.now();
    last_create_was_refused_ = last_create_was_refused_ && !(exists && create.turn.in_refused_lane);
    const model::Job* made = cache_.of(context_.key()).find(job.kind, job.name);
    const bool routine = !edited && made != nullptr && made->presence == model::Presence::Present && !made->ended();
    if (routine) return context_.wake_in_batch();
    context_.wake();
  } else if (refusal && refusal->reason == model::failure::invalid_value) {
    give_up(*node, *refusal);
  } else if (refusal) {
    refuse_create(*node, job.kind, *refusal);
    if (create.turn.in_refused_lane) after(pause_after_refusal, [slot] {});
  } else {
    launches_.enter(job.node, job.attempt, State::Idle);
    unreachable_.failed(context_.now());
    context_.wake();
  }
}

void JobCreator::after(Duration delay, std::function<void()> action) {
  const auto timer = timers_.emplace(timers_.end());
  *timer = context_.shared.loop.after(delay, [this, timer, action = std::move(action)] {
    action();
    timers_.erase(timer);
  });
}

}  // namespace jobflow::controller
