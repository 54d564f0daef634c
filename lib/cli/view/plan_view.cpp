#include "cli/view/plan_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/text.hpp"
#include "cli/render/terminal/words.hpp"
#include "json/hash.hpp"
#include "plan/stale/definition_change.hpp"

namespace jobflow::cli {
namespace {

using ChangeKind = plan::Change::Kind;

StepAction action_of(ChangeKind kind) {
  switch (kind) {
    case ChangeKind::Added:
      return StepAction::Add;
    case ChangeKind::Restored:
      return StepAction::Restore;
    case ChangeKind::Removed:
      return StepAction::Remove;
    case ChangeKind::Outdated:
      return StepAction::Outdate;
    case ChangeKind::Unskipped:
      return StepAction::Unskip;
    case ChangeKind::Cancelled:
      return StepAction::Cancel;
    case ChangeKind::Rerun:
      break;
  }
  return StepAction::Rerun;
}

void add_reason(StepPlan& step, std::string_view reason) {
  step.reason.append(step.reason.empty() ? "" : "; ").append(reason);
}

void take_change(StepPlan& step, const plan::Change& change, const model::FlowSpec& spec) {
  step.action = action_of(change.kind);
  step.reason = change.cause;
  step.cancels_job = change.cancels_job;
  if (step.action == StepAction::Unskip && !step.state) step.action = StepAction::Add;
  if (step.action == StepAction::Outdate) {
    const bool waits_for_resume = spec.update_policy == model::UpdatePolicy::Rerun;
    step.reason += waits_for_resume ? "; it runs again when the flow is resumed" : "; the updatePolicy keeps its run";
  }
}

// "2 items added, 6 kept". The costliest change gives the step its action.
void take_item_changes(StepPlan& step, const std::vector<const plan::Change*>& changes, std::size_t items) {
  constexpr auto words =
      std::to_array<std::pair<ChangeKind, std::string_view>>({{ChangeKind::Rerun, "rerun"},
                                                              {ChangeKind::Cancelled, "cancelled"},
                                                              {ChangeKind::Added, "added"},
                                                              {ChangeKind::Unskipped, "no longer skipped"},
                                                              {ChangeKind::Restored, "put back"},
                                                              {ChangeKind::Removed, "removed"},
                                                              {ChangeKind::Outdated, "outdated"}});
  std::vector<std::string> parts;
  std::size_t kept = items;
  for (const auto& [kind, word] : words) {
    for (const plan::Change* change : changes) {
      if (change->kind != kind) continue;
      const bool whole = kind == ChangeKind::Rerun || kind == ChangeKind::Cancelled || kind == ChangeKind::Outdated;
      if (parts.empty() && step.action == StepAction::Keep) step.action = whole ? action_of(kind) : StepAction::Change;
      parts.push_back(fmt::format("{} {}{}",
                                  parts.empty() ? count_of(change->items, "item") : std::to_string(change->items), word,
                                  change->cause.empty() ? "" : " because " + change->cause));
      if (kind != ChangeKind::Removed) kept -= std::min(kept, change->items);
      step.adds_items = step.adds_items || kind == ChangeKind::Added;
      step.cancels_job = step.cancels_job || change->cancels_job;
    }
  }
  if (kept > 0) parts.push_back(fmt::format("{} kept", kept));
  add_reason(step, fmt::to_string(fmt::join(parts, ", ")));
}

std::size_t count_in(const std::map<std::string, std::size_t, std::less<>>& counts, const std::string& step) {
  const auto found = counts.find(step);
  return found == counts.end() ? 0 : found->second;
}

void take_skip(StepPlan& step, std::string why) {
  if (!why.empty()) why.replace(0, 1, lower_case(why.substr(0, 1)));
  if (!step.state || step.action == StepAction::Add || step.action == StepAction::Restore) {
    step.action = StepAction::Add;
    step.reason = "it will be skipped: " + why;
  } else if (step.state == model::StepState::Skipped) {
    step.action = StepAction::Keep;
    step.reason.clear();
  } else {
    step.action = StepAction::Skip;
    step.reason = std::move(why);
  }
}

void take_inner(StepPlan& step, const TreePreview& preview) {
  const auto inner = preview.inner.find(step.name);
  if (inner == preview.inner.end() || step.action == StepAction::Keep) return;
  step.inner = inner->second;
  // A child that is edited in place goes on running.
  step.cancels_job = step.cancels_job && preview.cancelled_jobs.contains(step.name);
  add_reason(step, "edited in place");
}

auto comparable(const model::DependsOn& depends_on) {
  return std::tuple(std::set(depends_on.targets.begin(), depends_on.targets.end()), depends_on.when,
                    depends_on.strategy, depends_on.probe != nullptr);
}

auto limits_of(const model::ForEach& for_each) {
  return std::pair(for_each.parallelism, for_each.max_failures);
}

// Empty if the step is as it was. A `rerun` that is merely gone, as it is after `retry`, is no edit.
std::string harmless_edit(const model::Step& before, const model::Step& after, const StepView& present) {
  std::vector<std::string_view> parts;
  const bool placed_anew = plan::placement_differs(before.definition, after.definition);
  if (before.definition != after.definition) {
    parts.emplace_back(placed_anew && before.definition.shown() == after.definition.shown() ? "placement"
                                                                                            : "definition");
  }
  if (before.short_form->requirements != after.short_form->requirements) parts.emplace_back("`if`");
  if (before.timeout != after.timeout || before.pending_timeout != after.pending_timeout) parts.emplace_back("timeout");
  if (before.for_each && after.for_each && limits_of(*before.for_each) != limits_of(*after.for_each))
    parts.emplace_back("forEach");
  if (before.cache_max_age != after.cache_max_age) parts.emplace_back("cache");
  if (before.needs_approval != after.needs_approval) parts.emplace_back("approval");
  if (comparable(before.depends_on) != comparable(after.depends_on) || before.finally != after.finally)
    parts.emplace_back("dependencies");
  const bool started = present.live() || (present.ended() && present.state != model::StepState::Skipped);
  if (!parts.empty()) {
    return fmt::format("its {} changed; {}", fmt::join(parts, " and "),
                       started ? "it need not run again" : "it has not started");
  }
  if (after.rerun != before.rerun && after.rerun != 0 && started) {
    return fmt::format("rerun: {} is not above the highest value seen, so it does not run again", after.rerun);
  }
  return "";
}

// Of several items with one name, the last.
template <class Item>
std::unordered_map<std::string_view, const Item*> index_by(const std::vector<Item>& items, std::string Item::*name) {
  std::unordered_map<std::string_view, const Item*> index;
  for (const Item& item : items) index[item.*name] = &item;
  return index;
}

void compare(const std::string& path, const json::Value& before, const json::Value& after,
             std::vector<FieldChange>& changes) {
  if (path == "spec.flows" || before == after) return;
  if (!before.IsObject() && !after.IsObject()) {
    const auto shown = [](const json::Value& value) { return value.IsNull() ? "" : json::as_written(value); };
    changes.push_back({path, shown(before), shown(after)});
    return;
  }
  std::set<std::string_view> keys;
  for (const auto& member : json::members(before)) keys.insert(json::text(member.name));
  for (const auto& member : json::members(after)) keys.insert(json::text(member.name));
  for (const std::string_view key : keys) {
    compare(fmt::format("{}.{}", path, key), json::at(before, key), json::at(after, key), changes);
  }
}

}  // namespace

std::vector<const StepPlan*> with_inner(const std::vector<StepPlan>& steps) {
  std::vector<const StepPlan*> all;
  for (const StepPlan& step : steps) {
    all.push_back(&step);
    for (const StepPlan& inner : step.inner) all.push_back(&inner);
  }
  return all;
}

std::size_t FlowPlan::count(StepAction wanted) const {
  return std::ranges::count(steps, wanted, &StepPlan::action);
}

std::size_t FlowPlan::jobs_cancelled() const {
  std::size_t jobs = 0;
  for (const StepPlan* step : with_inner(steps))
    jobs += step->cancels_job ? std::max<std::size_t>(step->cancelled_items, 1) : 0;
  return jobs;
}

std::vector<StepPlan> plan_steps(const FlowView& present, const model::FlowSpec& before, const model::Flow& after,
                                 const TreePreview& preview) {
  auto views = index_by(present.steps, &StepView::name);
  auto old_steps = index_by(before.steps, &model::Step::name);
  std::unordered_map<std::string_view, const plan::Change*> changes;
  std::unordered_map<std::string_view, std::vector<const plan::Change*>> item_changes;
  for (const plan::Change& change : preview.changes) {
    if (change.items == 0) {
      changes[change.step] = &change;
    } else {
      item_changes[change.step].push_back(&change);
    }
  }
  const auto plan_step = [&](const std::string& name, StepAction otherwise) {
    StepPlan step{.name = name, .action = otherwise, .template_changed = preview.behind_templates.contains(name)};
    if (const StepView* view = views[name]) {
      step.state = view->state;
      step.job = view->job;
    }
    if (const plan::Change* change = changes[name]) take_change(step, *change, after.spec);
    const std::size_t items = count_in(preview.items, name);
    if (step.action == StepAction::Add && items > 0) {
      step.reason = count_of(items, "item");
    } else if (item_changes.contains(name)) {
      take_item_changes(step, item_changes[name], items);
    }
    step.cancelled_items = count_in(preview.cancelled_items, name);
    if (const auto job = preview.cancelled_jobs.find(name); job != preview.cancelled_jobs.end()) step.job = job->second;
    if (const auto skip = preview.skipped.find(name); skip != preview.skipped.end()) take_skip(step, skip->second);
    take_inner(step, preview);
    return step;
  };

  std::vector<StepPlan> steps;
  std::set<std::string_view> listed;
  for (const model::StepIndex index : after.graph.order) {
    const model::Step& step = after.spec.steps[index];
    const StepView* view = views[step.name];
    listed.insert(step.name);
    StepPlan& plan = steps.emplace_back(plan_step(step.name, view != nullptr ? StepAction::Keep : StepAction::Add));
    if (const model::Step* old = old_steps[step.name]; old != nullptr && plan.action == StepAction::Keep) {
      plan.reason = harmless_edit(*old, step, *view);
      if (!plan.reason.empty()) plan.action = StepAction::Change;
    }
    const bool starts_anew = plan.action == StepAction::Add || plan.action == StepAction::Rerun;
    if (starts_anew && step.needs_approval && !preview.skipped.contains(step.name))
      add_reason(plan, "it needs approval");
    // The steps inside a sub-flow tell which of its artifacts are made again.
    if (const auto names = preview.replaced_artifacts.find(step.name);
        names != preview.replaced_artifacts.end() && plan.inner.empty())
      plan.replaced_artifacts.assign(names->second.begin(), names->second.end());
    plan.cached = count_in(preview.reused, step.name);
    if (plan.cached > 0)
      add_reason(plan, step.fans_out() ? count_of(plan.cached, "item") + " cached" : "cached, so it needs no job");
  }
  const auto remove = [&](const std::string& name) {
    if (listed.insert(name).second) steps.push_back(plan_step(name, StepAction::Remove));
  };
  for (const StepView& step : present.steps) remove(step.name);
  for (const auto& cancelled : preview.cancelled_jobs) remove(cancelled.first);
  return steps;
}

std::vector<FieldChange> changed_params(const json::Value& before, const json::Value& after) {
  std::vector<FieldChange> changes;
  compare("", json::at(before, "params"), json::at(after, "params"), changes);
  for (FieldChange& change : changes) change.field.erase(0, 1);
  return changes;
}

std::vector<FieldChange> changed_policies(const json::Value& before, const json::Value& after) {
  std::vector<FieldChange> changes;
  compare("spec", json::at(before, "spec"), json::at(after, "spec"), changes);
  return changes;
}

}  // namespace jobflow::cli
