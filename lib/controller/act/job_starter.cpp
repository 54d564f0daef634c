#include "controller/act/job_starter.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "controller/flow_metrics.hpp"
#include "model/pipeline/requirements.hpp"
#include "plan/observe/attempts.hpp"
#include "plan/reuse/reuse.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;
using State = plan::Launch::State;

constexpr std::string_view template_not_found = "TemplateNotFound";
constexpr std::string_view kind_not_served = "KindNotServed";
constexpr Duration longest_refusal_delay = 10s;
// So a namespace that refuses is asked twice a second, however many nodes wait.
constexpr Duration pause_after_refusal = 1s;

bool is_pinned(const model::Step& step) {
  return step.fans_out() && step.job.empty();
}

model::Note refused(const std::string& job, const kube::Response& reply) {
  return {std::string(create_refused),
          fmt::format("The server refused job {}: {}", job, shorten(reply.message(), max_refusal_bytes))};
}

model::Note name_taken(const std::string& job) {
  return {
      "NameTaken",
      fmt::format("The name {} is held by a job that is not this step's; delete that job, or rename the step", job)};
}

// Notes in `used` the values that no validation can have seen in their place.
model::Resolve noting_late_values(model::Resolve values, std::vector<std::string>& used) {
  return [values = std::move(values), &used](const model::Reference& reference) {
    using enum model::Reference::Kind;
    const std::optional<std::string_view> value = values(reference);
    if (value && (reference.kind == Output || reference.kind == ItemValue)) used.emplace_back(*value);
    return value;
  };
}

std::optional<model::Note> find_unusable_condition(const model::Step& step, const plan::NextJob& next) try {
  if (next.attempt.run == next.attempt.attempt) model::first_unmet(step.short_form->requirements, next.values);
  return std::nullopt;
} catch (const model::InvalidValue& error) {
  return model::Note{std::string(model::failure::invalid_value), error.what()};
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

}  // namespace

model::JobKind JobStarter::kind_of(const model::Step& step) const {
  if (!step.job.empty()) return step.job_kind;
  return cache_.watch(model::JobKind::Volcano).served() ? model::JobKind::Volcano : model::JobKind::Batch;
}

std::optional<model::Note> JobStarter::find_missing(const model::Step& step) {
  const std::string& ns = context_.flow.meta.ns;
  if (step.job.empty() && templates_.find(ns, step.template_name) == nullptr) {
    awaits_template_ = true;
    return model::Note{std::string(template_not_found),
                       fmt::format("There is no JobTemplate {} in namespace {}", step.template_name, ns)};
  }
  if (auto lacking = config_maps_.obstacle(step)) return lacking;
  const jobs::KindInfo& kind = jobs::info(kind_of(step));
  if (cache_.watch(kind_of(step)).served()) return std::nullopt;
  awaits_kind_ = true;
  return model::Note{std::string(kind_not_served),
                     fmt::format("The cluster does not serve the kind {} ({})", kind.kind, kind.api_version)};
}

void JobStarter::review_blocks(bool spec_changed) {
  awaits_template_ = awaits_kind_ = false;
  if (spec_changed) store_.forget();
  std::vector<model::NodeId> to_try;
  for (const auto& [node, launch] : launches_.all()) {
    const bool is_answered = launch.state == State::Refused || launch.state == State::Unusable ||
                             (launch.state == State::Idle && launch.lookup);
    if (launch.state == State::Blocked || (spec_changed && is_answered)) to_try.push_back(node);
  }
  for (const model::NodeId node : to_try) launches_.erase(node);

  plan::StepLookup steps(context_.flow.spec);
  for (const model::NodeRecord& node : records_.record().nodes()) {
    const model::Step* step = node.details.block ? steps.find(node.group) : nullptr;
    if (step == nullptr) continue;
    const std::string& reason = node.details.block->reason;
    if (reason != template_not_found && reason != kind_not_served && reason != config_map_not_found) continue;
    const auto missing = find_missing(*step);
    records_.record().details(node.id).block = missing ? model::Sparse(*missing) : model::Sparse<model::Note>();
  }
}

void JobStarter::start(const plan::Plan& plan, const Planned& planned, Instant wanted_since) {
  started_all_ = true;
  if (plan.starts.empty()) workspace_.forget();
  const std::set<model::NodeId> newly_pinned = pins_.note_in_record();
  if (!newly_pinned.empty()) context_.wake();
  for (const auto [id, index] : plan.starts) {
    const model::NodeRecord& node = records_.record()[id];
    const model::Step& step = context_.flow.spec.steps[index];
    // The plan has not checked the approval against that version of the template.
    if (step.needs_approval && newly_pinned.contains(node.group)) continue;
    start_one(node, step, planned, wanted_since);
  }
}

bool JobStarter::prepare(const model::NodeRecord& node, const model::Step& step) {
  const auto wait_for = [&](const std::optional<model::Note>& obstacle) {
    if (obstacle) refuse(node, *obstacle);
    return false;
  };
  if (auto missing = find_missing(step)) {
    block(node, std::move(*missing));
    return false;
  }
  if (!workspace_.ensure()) return wait_for(workspace_.obstacle());
  if (step.short_form->uses_artifacts() && !store_.ensure()) return wait_for(store_.obstacle());
  if (!previous_pods_.have_stopped(node, cache_.of(context_.key()))) {
    context_.wake();
    return false;
  }
  if (is_pinned(step) && !pins_.ensure(node, step, *templates_.find(context_.flow.meta.ns, step.template_name)))
    return wait_for(pins_.obstacle(node.group));
  return true;
}

void JobStarter::start_one(const model::NodeRecord& node, const model::Step& step, const Planned& planned,
                           Instant wanted_since) {
  if (!prepare(node, step)) return;
  const model::Flow& flow = context_.flow;
  const model::JobTable& jobs = cache_.of(context_.key());
  const auto key = [&] { return key_of(step, planned.next_job(node.id)); };
  const auto take = [&](const model::StepResult& result) { return reuse(node, step, result, planned); };
  if (!results_.needs_job(node, step, key, take)) return;
  const plan::Launch* launch = launches_.find(node.id, node.attempt + 1);
  const bool was_refused = launch != nullptr && launch->state == State::Refused;
  if (auto full = was_refused ? std::nullopt : full_.find(flow.meta.ns, kind_of(step)))
    return refuse(node, std::move(*full));
  if (context_.wait_until(unreachable_.until())) return;
  const bool rarely = was_refused && last_create_was_refused_;
  Slot slot = context_.take(rarely ? context_.shared.lanes.refused_creates : context_.shared.lanes.creates);
  started_all_ = started_all_ && slot;
  if (!slot) return;

  std::vector<std::string> late_values;
  auto result = render(step, planned.next_job(node.id), late_values);
  if (auto* note = std::get_if<model::Note>(&result)) {
    const bool is_final =
        note->reason == model::failure::invalid_value || note->reason == model::failure::artifact_missing;
    return is_final ? give_up(node, std::move(*note)) : block(node, std::move(*note));
  }
  auto& [body, job] = std::get<jobs::Rendered>(result);
  if (job.attempt != node.attempt + 1)
    return block(node, {"TooManyAttempts", "Its attempt numbers are used up; rename the step"});
  if (const model::Job* namesake = jobs.find(job.kind, job.name);
      namesake != nullptr && namesake->presence != model::Presence::Gone) {
    return refuse(node, name_taken(job.name));
  }

  launches_.enter(node.id, job.attempt, State::Creating);
  ++in_flight_;
  const auto create = std::make_shared<const Create>(
      Create{std::move(job), flow.meta.generation, wanted_since, rarely, std::move(late_values)});
  context_.send(
      {.method = kube::Method::Post,
       .target = kube::with_query(resource_of(create->job.kind).collection(flow.meta.ns), "fieldValidation", "Strict"),
       .body = std::move(body),
       .accept = kube::media::metadata_only,
       .still_wanted = [this, create,
                        unchanged = context_.while_unchanged()] { return unchanged() && !has_turned_up(*create); }},
      std::move(slot),
      [this, create](const kube::Response& reply, const Slot& held) { on_reply(create, reply, held); });
}

bool JobStarter::reuse(const model::NodeRecord& node, const model::Step& step, model::StepResult result,
                       const Planned& planned) {
  const plan::NextJob next = planned.next_job(node.id);
  const bool has_files = jobs::writes_shared_volume(order_for(step, next));
  if (has_files && result.attempt != next.previous_attempt) return false;
  planned.reuse(node.id, result);
  if (is_pinned(step)) records_.record().set_template_use(node.id, {pinned_digest(step, next.attempt.template_digest)});
  if (has_files) {
    // This attempt has left the files as they were, so the next one may reuse the result too.
    result.attempt = plan::latest_attempt_name(context_.flow, node);
    stored_results_.save(context_.flow.meta.ns, result);
  }
  return true;
}

const Template& JobStarter::template_for(const model::Step& step) const {
  return is_pinned(step) ? pins_.version_for(step) : *templates_.find(context_.flow.meta.ns, step.template_name);
}

model::TemplateDigest JobStarter::pinned_digest(const model::Step& step, model::TemplateDigest today) const {
  return template_for(step).digest + model::config_map_part(today);
}

jobs::Order JobStarter::order_for(const model::Step& step, const plan::NextJob& next) const {
  const model::Flow& flow = context_.flow;
  const std::string_view template_spec = step.job.empty() ? std::string_view(template_for(step).spec) : "";
  return {flow,
          step,
          next.attempt,
          kind_of(step),
          template_spec,
          context_.shared.options.topology_levels,
          next.values,
          next.item,
          {&context_.shared.options.images, store_.location(), config_maps_.facts().versions}};
}

std::string JobStarter::key_of(const model::Step& step, const plan::NextJob& next) const {
  return step.has_cache() && !find_unusable_condition(step, next)
             ? jobs::result_key(order_for(step, next), next.made_by_targets)
             : "";
}

std::variant<jobs::Rendered, model::Note> JobStarter::render(const model::Step& step, plan::NextJob next,
                                                             std::vector<std::string>& late_values) const {
  if (auto unusable = find_unusable_condition(step, next)) return std::move(*unusable);
  if (is_pinned(step)) next.attempt.template_digest = pinned_digest(step, next.attempt.template_digest);
  next.attempt.result_key = key_of(step, next);
  next.values = noting_late_values(std::move(next.values), late_values);
  return jobs::render(order_for(step, next));
}

void JobStarter::give_up(const model::NodeRecord& node, model::Note why) {
  launches_.enter(node.id, node.attempt + 1, State::Unusable).cause = model::Sparse(std::move(why));
  context_.wake();
}

// Either may free a slot of the flow's `parallelism` for another node.
void JobStarter::block(const model::NodeRecord& node, model::Note why) {
  awaits_template_ = true;
  launches_.enter(node.id, node.attempt + 1, State::Blocked).retry_at = model::Time::max();
  records_.record().details(node.id).block = model::Sparse(std::move(why));
  context_.wake();
}

void JobStarter::refuse(const model::NodeRecord& node, model::Note why) {
  last_create_was_refused_ = true;
  plan::Launch& launch = launches_.enter(node.id, node.attempt + 1, State::Refused);
  launch.retry_at =
      context_.shared.now() + std::chrono::ceil<model::Duration>(backoff(launch.refusals++, longest_refusal_delay));
  records_.record().details(node.id).block = model::Sparse(std::move(why));
  context_.wake();
}

void JobStarter::on_reply(const CreatePtr& create, const kube::Response& reply, const Slot& slot) {
  const model::Job& job = create->job;
  std::optional<model::Note> refusal = full_.note_reply(context_.flow.meta.ns, job.kind, reply);
  if (const json::Document object = object_in(reply); kube::version_of(object) != 0) {
    log::debug("{}: created job {}", context_.flow.meta.ns, job.name);
    flow_metrics::count_start(context_.now() - create->wanted_since);
    if (!has_turned_up(*create)) cache_.created(context_.key(), job, object);
    return conclude(*create, std::nullopt, slot);
  }
  if (!refusal && reply.code >= 400 && reply.code != 429 && reply.reason() != "AlreadyExists")
    refusal = refused(job.name, reply);
  if (refusal && blames_any(reply, create->late_values)) refusal->reason = model::failure::invalid_value;
  const bool may_exist = reply.ok() || reply.uncertain() || reply.code == 409;
  if (may_exist && !has_turned_up(*create)) return verify(create, refusal, slot, 0);
  conclude(*create, refusal, slot);
}

void JobStarter::verify(const CreatePtr& create, const std::optional<model::Note>& refusal, const Slot& slot,
                        std::uint32_t tries) {
  const auto on_read = [this, create, refusal, tries](const kube::Response& reply, const Slot& held) {
    const model::Job& job = create->job;
    if (reply.not_found() || has_turned_up(*create) || !cache_.watch(job.kind).served())
      return conclude(*create, refusal, held);
    if (const json::Document object = object_in(reply); kube::version_of(object) != 0) {
      cache_.read(context_.key(), job.kind, object);
      return conclude(*create, name_taken(job.name), held);
    }
    after(backoff(tries, 8s), [this, create, refusal, held, tries] { verify(create, refusal, held, tries + 1); });
  };
  context_.send({.target = resource_of(create->job.kind).object(context_.flow.meta.ns, create->job.name)}, slot,
                on_read);
}

bool JobStarter::has_turned_up(const Create& create) const {
  const model::Job& wanted = create.job;
  const model::NodeRecord* node = records_.find(wanted.node);
  const auto is_it = [&](const model::Job& job) { return job.attempt >= wanted.attempt; };
  return (node != nullptr && node->attempt >= wanted.attempt) ||
         std::ranges::any_of(cache_.of(context_.key()).of(wanted.node), is_it);
}

void JobStarter::conclude(const Create& create, const std::optional<model::Note>& refusal, const Slot& slot) {
  const model::Job& job = create.job;
  const bool exists = has_turned_up(create);
  const bool edited = context_.flow.meta.generation != create.generation;
  const model::NodeRecord* node = records_.find(job.node);
  --in_flight_;
  if (exists || edited || node == nullptr) {
    launches_.erase(job.node);
    if (exists) unreachable_.succeeded();
    last_create_was_refused_ = last_create_was_refused_ && !(exists && create.in_refused_lane);
    const model::Job* made = cache_.of(context_.key()).find(job.kind, job.name);
    const bool routine = !edited && made != nullptr && made->presence == model::Presence::Present && !made->ended();
    if (routine) return context_.wake_in_batch();
    context_.wake();
  } else if (refusal && refusal->reason == model::failure::invalid_value) {
    give_up(*node, *refusal);
  } else if (refusal) {
    refuse(*node, *refusal);
    if (create.in_refused_lane) after(pause_after_refusal, [slot] {});
  } else {
    launches_.enter(job.node, job.attempt, State::Idle);
    unreachable_.failed(context_.now());
    context_.wake();
  }
}

void JobStarter::after(Duration delay, std::function<void()> action) {
  const auto timer = timers_.emplace(timers_.end());
  *timer = context_.shared.loop.after(delay, [this, timer, action = std::move(action)] {
    action();
    timers_.erase(timer);
  });
}

}  // namespace jobflow::controller
