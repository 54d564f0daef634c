#include "cli/cluster/lock_users.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/numbers.hpp"
#include "cli/cluster/flow_jobs.hpp"
#include "jobs/lock_claim.hpp"
#include "model/pipeline/resolve.hpp"

namespace jobflow::cli {
namespace {

bool waits_for_lock(const StepView& work) {
  return !work.ended() && work.note.reason == model::waiting::for_lock;
}

bool has_work_under_way(const StepView& step) {
  return step.live() || waits_for_lock(step) || std::ranges::any_of(step.items, has_work_under_way);
}

// A name that takes an output or an item's value stays as it is written.
model::LockLimits locks_in_spec(const model::Flow& flow, const model::Step& step) try {
  return jobs::claim_locks(flow, step, model::no_item, {}, model::flow_values(flow)).limits;
} catch (const model::InvalidValue&) {
  return {step.short_form->locks.begin(), step.short_form->locks.end()};
}

// Gives such a name as the waiter's message has it, if that lock is the one that is awaited.
model::LockLimits with_awaited_name(model::LockLimits limits, std::string_view message) {
  constexpr std::string_view words = model::waiting::for_lock_words;
  const std::size_t start = message.rfind(words);
  if (start == std::string_view::npos) return limits;
  message.remove_prefix(std::min(message.size(), start + words.size() + 1));
  const std::string awaited(message.substr(0, message.find('"')));
  const auto has_reference = [](const auto& lock) { return lock.first.find("$(") != std::string::npos; };
  if (limits.contains(awaited) || std::ranges::count_if(limits, has_reference) != 1) return limits;
  limits.emplace(awaited, limits.extract(std::ranges::find_if(limits, has_reference)).mapped());
  return limits;
}

// A wait that is not stored yet has only just begun.
std::uint64_t waiting_since(const StoredFlow& stored, const model::Step& step) {
  const std::string key = fmt::format("{}{}", model::extension::lock_wait, step.name);
  const std::string* time = stored.stored.record ? stored.stored.record->flow().extension(key) : nullptr;
  return parse_integer<std::uint64_t>(time != nullptr ? *time : "").value_or(std::numeric_limits<std::uint64_t>::max());
}

}  // namespace

bool uses_locks(const FlowView& flow) {
  return !flow.deleted && std::ranges::any_of(flow.steps_and_items(), [](const StepView* step) {
    return !step->short_form->locks.empty() && has_work_under_way(*step);
  });
}

void LockSurvey::add_flow(const json::Value& object) {
  const auto has_locks = [](const json::Value& step) { return !json::at(step, "locks").IsNull(); };
  if (std::ranges::none_of(json::items(json::at(object, "spec", "flows")), has_locks)) return;
  const FlowView view = view_any_flow(object);
  if (!uses_locks(view)) return;
  const StoredFlow stored(object);
  for (const model::Step& step : stored.flow.spec.steps) {
    const StepView* shown = view.find(step.name);
    if (shown != nullptr && !step.short_form->locks.empty()) add_waiters(stored, step, *shown);
  }
  if (std::ranges::none_of(view.steps_and_items(), &StepView::live)) return;
  for (const FlowJobs found = list_jobs(cluster_, stored); const model::Job& job : found.jobs) {
    if (!job.ended()) add_holder(*job.locks);
  }
}

void LockSurvey::add_waiters(const StoredFlow& stored, const model::Step& step, const StepView& view) {
  const auto add = [&](const StepView& work) {
    if (!waits_for_lock(work)) return;
    const std::string waiter = stored.flow.meta.name + "/" + work.name;
    waiting_since_[waiter] = waiting_since(stored, step);
    for (const auto& [name, limit] : with_awaited_name(locks_in_spec(stored.flow, step), work.note.message))
      users_of(name, limit, stored.flow.meta.name).waiters.push_back(waiter);
  };
  if (view.items.empty()) add(view);
  std::ranges::for_each(view.items, add);
}

void LockSurvey::add_holder(const model::LockClaim& claim) {
  if (!known_holders_.insert(claim.holder).second) return;
  for (const auto& [name, limit] : claim.limits)
    users_of(name, limit, claim.flow).holders.push_back(claim.flow + "/" + claim.step);
}

LockUsers& LockSurvey::users_of(const std::string& lock, std::uint32_t limit, const std::string& flow) {
  locks_by_flow_[flow].insert(lock);
  LockUsers& users = locks_.try_emplace(lock, LockUsers{limit}).first->second;
  users.limit = std::min(users.limit, limit);
  return users;
}

Locks LockSurvey::locks_of(const FlowView& flow) {
  try {
    cluster_.list(
        kube::with_query(kube::pods.collection(cluster_.ns()), "labelSelector", model::key::locks),
        [&](const json::Value& pod) {
          const std::string_view phase = json::text(json::at(pod, "status", "phase"));
          if (phase == "Succeeded" || phase == "Failed") return;
          add_holder(jobs::decode_lock_claim(json::text(json::at(pod, "metadata", "annotations", model::key::locks))));
        });
  } catch (const RequestError& error) {
    if (error.code != http::forbidden) throw;
  }
  std::vector<std::string> flows{flow.name};
  for (const StepView* step : flow.steps_and_items()) {
    if (step->is_sub_flow()) flows.push_back(step->job);
  }
  Locks used;
  for (const std::string& name : flows) {
    for (const std::string& lock : locks_by_flow_[name]) used[lock] = locks_.at(lock);
  }
  for (auto& [name, users] : used)
    std::ranges::stable_sort(users.waiters, {}, [&](const std::string& waiter) { return waiting_since_.at(waiter); });
  return used;
}

}  // namespace jobflow::cli
