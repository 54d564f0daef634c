#include "controller/act/job_starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jobs/lock_claim.hpp"
#include "model/pipeline/requirements.hpp"
#include "plan/observe/attempts.hpp"
#include "plan/reuse/reuse.hpp"

namespace jobflow::controller {
namespace {

using State = plan::Launch::State;

constexpr std::string_view template_not_found = "TemplateNotFound";
// The caches tell whether what such a block lacks has come.
constexpr auto reasons_of_missing =
    std::to_array({template_not_found, config_map_not_found, model::waiting::kind_not_served,
                   model::waiting::kind_not_described, model::waiting::kind_not_permitted});

bool is_pinned(const model::Step& step) {
  return step.fans_out() && step.job.empty();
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

model::Note no_such_template(const model::Step& step, std::string_view ns) {
  const std::string_view name = std::string_view(step.template_name).substr(step.template_name.find('/') + 1);
  return {std::string(template_not_found),
          fmt::format("There is no {} {} in namespace {}", step.is_sub_flow() ? "JobFlowTemplate" : "JobTemplate", name,
                      ns)};
}

}  // namespace

JobStarter::JobStarter(const FlowContext& context, Services& services, RecordStore& records, Neighbours neighbours)
    : context_(context),
      records_(records),
      cache_(services.jobs),
      templates_(services.templates),
      stored_results_(services.results),
      neighbours_(neighbours),
      previous_pods_(context, services.jobs, launches_),
      workspace_(context, records),
      store_(context, records, services.stores),
      pins_(context, records, launches_),
      results_(context, launches_),
      locks_(context, services.locks, records, launches_),
      creator_(context, services, records, launches_, [this](model::NodeId node) { locks_.note_lost_create(node); }) {}

std::optional<model::Note> JobStarter::find_missing(const model::Step& step) {
  const std::string& ns = context_.flow.meta.ns;
  if (step.job.empty() && templates_.find(ns, step.template_name) == nullptr) {
    awaits_template_ = true;
    return no_such_template(step, ns);
  }
  std::optional<model::Note> obstacle = neighbours_.kinds.obstacle(step);
  awaits_kind_ = awaits_kind_ || obstacle;
  return obstacle ? obstacle : neighbours_.config_maps.obstacle(step);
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
    if (step == nullptr || std::ranges::count(reasons_of_missing, node.details.block->reason) == 0) continue;
    const auto missing = find_missing(*step);
    records_.record().details(node.id).block = missing ? model::Sparse(*missing) : model::Sparse<model::Note>();
  }
}

void JobStarter::start(const plan::Plan& plan, const Planned& planned, Instant wanted_since) {
  started_all_ = true;
  awaits_save_ = false;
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
    if (obstacle) creator_.refuse(node, *obstacle);
    return false;
  };
  if (auto missing = find_missing(step)) {
    block(node, std::move(*missing));
    return false;
  }
  if (step.is_sub_flow()) {
    if (store_.ensure_choice() == nullptr) return wait_for(store_.obstacle());
    if (const auto full = node.keeps_child ? std::nullopt : neighbours_.children.why_full(launches_.all()))
      return wait_for(full);
  } else {
    if (!workspace_.ensure()) return wait_for(workspace_.obstacle());
    if (step.short_form->uses_artifacts() && !store_.ensure()) return wait_for(store_.obstacle());
  }
  if (!previous_pods_.have_stopped(node, cache_.of(context_.key()))) {
    context_.wake();
    return false;
  }
  if (is_pinned(step) && !pins_.ensure(node, step, *templates_.find(context_.flow.meta.ns, step.template_name)))
    return wait_for(pins_.obstacle(node.group));
  const bool is_kind_stored = neighbours_.kinds.ensure_stored(step);
  awaits_save_ = awaits_save_ || !is_kind_stored;
  return is_kind_stored;
}

bool JobStarter::take_locks(const model::NodeRecord& node, const model::Step& step, const Planned& planned) try {
  if (locks_.may_have_lost_outer_locks()) return false;
  if (step.short_form->locks.empty()) return true;
  if (!context_.flow.meta.locks.empty()) {
    const model::LockClaim outer = jobs::decode_lock_claim(context_.flow.meta.locks);
    block(node,
          {"NestedLock", fmt::format("Step {} of flow {} holds locks for this whole flow, so a step inside it may ask "
                                     "for none: two flows could wait for each other",
                                     outer.step, outer.flow)});
    return false;
  }
  const plan::NextJob next = planned.next_job(node.id);
  const FlowLocks::Answer answer =
      locks_.ask(node, jobs::claim_locks(context_.flow, step, node.item(), next.item, next.values));
  awaits_save_ = awaits_save_ || answer == FlowLocks::Answer::AwaitsSave;
  return answer == FlowLocks::Answer::Taken;
} catch (const model::InvalidValue& error) {
  creator_.give_up(node, {std::string(model::failure::invalid_value), fmt::format("In locks, {}", error.what())});
  return false;
}

void JobStarter::start_one(const model::NodeRecord& node, const model::Step& step, const Planned& planned,
                           Instant wanted_since) {
  if (!prepare(node, step)) return;
  const auto key = [&] { return key_of(step, planned.next_job(node.id)); };
  const auto take = [&](const model::StepResult& result) { return reuse(node, step, result, planned); };
  if (!results_.needs_job(node, step, key, take) || !take_locks(node, step, planned)) return;
  std::optional<JobCreator::Turn> turn =
      creator_.take_turn(node, step.runs_as_pod ? model::JobKind::Pod : neighbours_.kinds.of(step), wanted_since);
  if (turn && turn->slot) return create(node, step, planned.next_job(node.id), std::move(*turn));
  started_all_ = started_all_ && !turn;
}

void JobStarter::create(const model::NodeRecord& node, const model::Step& step, plan::NextJob next,
                        JobCreator::Turn turn) {
  if (auto unusable = find_unusable_condition(step, next)) return creator_.give_up(node, std::move(*unusable));
  if (is_pinned(step)) next.attempt.template_digest = pinned_digest(step, next.attempt.template_digest);
  next.attempt.result_key = key_of(step, next);
  next.values = noting_late_values(std::move(next.values), turn.late_values);
  const jobs::Order order = order_for(step, next);
  auto result = jobs::render(order);
  if (auto* note = std::get_if<model::Note>(&result)) {
    const bool is_final =
        note->reason == model::failure::invalid_value || note->reason == model::failure::artifact_missing;
    return is_final ? creator_.give_up(node, std::move(*note)) : block(node, std::move(*note));
  }
  auto& rendered = std::get<jobs::Rendered>(result);
  if (rendered.job.attempt != node.attempt + 1)
    return block(node, {"TooManyAttempts", "Its attempt numbers are used up; rename the step"});
  if (auto invalid = step.is_sub_flow() ? neighbours_.children.check(rendered, order) : std::nullopt)
    return block(node, std::move(*invalid));
  creator_.send(node, std::move(rendered), next.edited_child, std::move(turn));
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
  const Options& options = context_.shared.options;
  const std::string_view template_spec = step.job.empty() ? std::string_view(template_for(step).spec) : "";
  jobs::Surroundings around{&options.images, store_.location(), neighbours_.config_maps.facts().versions};
  if (step.is_sub_flow()) {
    const model::Record& record = records_.record();
    around.store_name = *record.flow().extension(model::extension::artifact_store);
    if (around.store_name.empty()) around.own_claim = model::FolderUrl(store::own_claim_of(flow).root).volume;
    around.retry = record[model::node_id(step.name)].retry_failed;
    around.made_by_targets = next.made_by_targets;
    around.must_run = next.must_run;
    if (next.edited_child != nullptr) around.edited_child = next.edited_child->name;
  }
  return {flow,        step,      next.attempt,     neighbours_.kinds.of(step), template_spec, options.topology_levels,
          next.values, next.item, std::move(around)};
}

std::string JobStarter::key_of(const model::Step& step, const plan::NextJob& next) const {
  return step.has_cache() && !find_unusable_condition(step, next)
             ? jobs::result_key(order_for(step, next), next.made_by_targets)
             : "";
}

// It may free a slot of the flow's `parallelism` for another node.
void JobStarter::block(const model::NodeRecord& node, model::Note why) {
  awaits_template_ = true;
  launches_.enter(node.id, node.attempt + 1, State::Blocked).retry_at = model::Time::max();
  records_.record().details(node.id).block = model::Sparse(std::move(why));
  context_.wake();
}

}  // namespace jobflow::controller
