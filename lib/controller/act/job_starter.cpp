#include "controller/act/job_starter.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "controller/flow_metrics.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_refusal_bytes = 600;
constexpr std::string_view template_not_found = "TemplateNotFound";

// Thousands of steps that a quota holds back must not flood the server between them.
Duration longest_refusal_delay(const model::Record& record) {
  return 10s + 20ms * record.present;
}

model::Note refused(const std::string& job, const kube::Response& reply) {
  return {"CreateRefused",
          fmt::format("The server refused job {}: {}", job, shorten(reply.message(), max_refusal_bytes))};
}

model::Note name_taken(const std::string& job) {
  return {
      "NameTaken",
      fmt::format("The name {} is held by a job that is not this step's; delete that job, or rename the step", job)};
}

}  // namespace

model::JobKind JobStarter::kind_of(const model::Step& step) const {
  if (!step.job.empty()) return step.job_kind;
  return jobs_.watch(model::JobKind::Volcano).served() ? model::JobKind::Volcano : model::JobKind::Batch;
}

std::optional<model::Note> JobStarter::find_missing(const std::string& ns, const model::Step& step) const {
  if (step.job.empty() && templates_.find(ns, step.template_name) == nullptr) {
    return model::Note{std::string(template_not_found),
                       fmt::format("There is no JobTemplate {} in namespace {}", step.template_name, ns)};
  }
  const model::JobKind kind = kind_of(step);
  if (jobs_.watch(kind).served()) return std::nullopt;
  return model::Note{std::string(kind_not_served), fmt::format("The cluster does not serve the kind {} ({})",
                                                               jobs::info(kind).kind, jobs::info(kind).api_version)};
}

std::variant<jobs::Rendered, model::Note> JobStarter::render(const FlowState& state, const plan::Start& start) const {
  const model::Step& step = state.flow.spec.steps[start.step];
  if (auto missing = find_missing(state.flow.meta.ns, step)) return std::move(*missing);
  std::string_view template_spec;
  if (step.job.empty()) template_spec = templates_.find(state.flow.meta.ns, step.template_name)->spec;
  return jobs::render({state.flow, step, start.attempt, kind_of(step), template_spec, context_.options.topology_levels,
                       state.record->stock_defaults});
}

void JobStarter::review_blocks(FlowState& state, const plan::Plan& plan) const {
  for (model::StepIndex index = 0; index < plan.holds.size(); ++index) {
    std::optional<model::Block>& block = state.record->steps[index].block;
    if (plan.holds[index] != plan::Hold::Parallelism || !block) continue;
    if (block->note.reason != template_not_found && block->note.reason != kind_not_served) continue;
    if (auto missing = find_missing(state.flow.meta.ns, state.flow.spec.steps[index])) {
      block->note = std::move(*missing);
    } else {
      block.reset();
    }
  }
}

std::optional<model::Job> JobStarter::start(FlowState& state, const plan::Start& start) {
  model::StepRecord& step = state.record->steps[start.step];
  auto result = render(state, start);
  if (auto* note = std::get_if<model::Note>(&result)) {
    // Only a change of the flow, a template or the served kinds can lift this.
    step.block = model::Block{std::move(*note), context_.now() + 24h};
    return std::nullopt;
  }
  auto& [body, job] = std::get<jobs::Rendered>(result);
  const model::Metadata& flow = state.flow.meta;
  if (const model::Job* namesake = jobs_.find(flow.uid, job.kind, job.name);
      namesake != nullptr && namesake->presence != model::Presence::Gone) {
    step.block = model::Block{name_taken(job.name), context_.now() + 10s};
    return std::nullopt;
  }
  const Create create{flow.uid, flow.ns,     job.kind,        job.name,
                      step.key, job.attempt, flow.generation, state.stirred_at.value_or(context_.loop.now())};
  state.activity.creates.insert(job.name);
  context_.send(
      {.method = kube::Method::Post,
       .target = resource_of(job.kind).collection(flow.ns),
       .body = std::move(body),
       .accept = kube::media::metadata_only,
       .still_wanted = [this, create,
                        unchanged = flows_.while_unchanged(state)] { return unchanged() && !is_recorded(create); }},
      [this, create](const kube::Response& reply) { on_reply(create, reply); });
  job.presence = model::Presence::Creating;
  return std::move(job);
}

void JobStarter::on_reply(const Create& create, const kube::Response& reply) {
  const json::Document object = object_in(reply);
  if (kube::version_of(object) != 0) {
    log::debug("{}: created job {}", create.ns, create.name);
    flow_metrics::count_start(context_.loop.now() - create.wanted_since);
    if (model::Job* job = still_creating(create)) jobs_.created(create.owner, *job, object);
    return conclude(create, std::nullopt);
  }
  const bool is_refusal = reply.code >= 400 && reply.code != 429 && reply.reason() != "AlreadyExists";
  const auto refusal = is_refusal ? std::optional(refused(create.name, reply)) : std::nullopt;
  const bool may_exist = reply.ok() || reply.uncertain() || reply.code == 409;
  if (may_exist && still_creating(create) != nullptr) return verify(create, refusal, 0);
  conclude(create, refusal);
}

void JobStarter::verify(const Create& create, const std::optional<model::Note>& refusal, std::uint32_t tries) {
  const auto on_read = [this, create, refusal, tries](const kube::Response& reply) {
    if (reply.code == 404 || still_creating(create) == nullptr) return conclude(create, refusal);
    const json::Document object = object_in(reply);
    if (kube::version_of(object) != 0) {
      jobs_.read(create.owner, create.kind, object);
      return conclude(create, name_taken(create.name));
    }
    const auto timer = timers_.emplace(timers_.end());
    *timer = context_.loop.after(backoff(tries, 8s), [this, create, refusal, tries, timer] {
      verify(create, refusal, tries + 1);
      timers_.erase(timer);
    });
  };
  context_.send({.target = resource_of(create.kind).object(create.ns, create.name)}, on_read);
}

bool JobStarter::is_recorded(const Create& create) const {
  const FlowState* state = flows_.find(create.owner);
  const auto index = state != nullptr && state->record ? state->record->find(create.step) : std::nullopt;
  return index && state->record->steps[*index].attempt >= create.attempt;
}

model::Job* JobStarter::still_creating(const Create& create) const {
  model::Job* job = jobs_.find(create.owner, create.kind, create.name);
  return job != nullptr && job->presence == model::Presence::Creating ? job : nullptr;
}

void JobStarter::conclude(const Create& create, const std::optional<model::Note>& refusal) {
  const model::Job* missing = still_creating(create);
  if (missing != nullptr) jobs_.find(create.owner)->erase(*missing);
  FlowState* state = flows_.find(create.owner);
  if (state == nullptr) return context_.wake(create.owner);
  Activity& activity = state->activity;
  activity.creates.extract(create.name);
  const bool routine = missing == nullptr && !activity.more_to_send && state->flow.meta.generation == create.generation;
  context_.schedule(create.owner, routine ? state->leisure() : Duration::zero());
  if (missing == nullptr) activity.failures = 0;
  if (missing == nullptr || !state->record || state->flow.meta.generation != create.generation) return;

  if (!refusal) {
    const Instant now = context_.loop.now();
    if (activity.paused_until <= now) activity.paused_until = now + backoff(activity.failures++, 8s);
    return;
  }
  const auto index = state->record->find(create.step);
  if (!index || is_recorded(create)) return;
  std::optional<model::Block>& block = state->record->steps[*index].block;
  const std::uint32_t tries = block ? block->tries : 0;
  const auto delay = std::chrono::ceil<model::Duration>(backoff(tries, longest_refusal_delay(*state->record)));
  block = model::Block{*refusal, context_.now() + delay, tries + 1};
}

}  // namespace jobflow::controller
