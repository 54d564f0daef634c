#include "simulation/user/author.hpp"

#include <algorithm>

namespace jobflow::simulation {

namespace {

// Drops the edges that a `finally` step may not have, and timeouts that would be retried without end.
void settle_controls(Spec& spec) {
  const bool retries_for_ever = std::ranges::count(spec.rules, RuleAction::RetryUncounted, &Rule::action) > 0;
  for (Step& step : spec.steps) {
    std::erase_if(step.targets, [&](const std::string& name) { return spec.find(name)->finally != step.finally; });
    if (step.finally) std::erase(spec.success_targets, step.name);
    if (retries_for_ever) step.timeout = step.pending_timeout = std::nullopt;
  }
}

// Makes each definition say what the step now takes from the parameter and from its targets.
Spec settled(Spec spec) {
  settle_controls(spec);
  for (Step& step : spec.steps) {
    Definition& definition = step.definition;
    if ((definition.param || step.only_if_param) && !spec.param) spec.param = 0;
    if (definition.param) definition.param = spec.param;
    std::erase_if(definition.inputs, [&](const std::string& name) {
      return step.when == When::Failed || !contains(step.targets, name) || !spec.find(name)->definition.output;
    });
    std::ranges::sort(definition.inputs);
  }
  return spec;
}

}  // namespace

void Author::use_added_fields() {
  added_fields_ = true;
  conditions_ = dice_.one_of({0, 25, 60});
  sources_ = dice_.one_of({0, 40});
  values_ = dice_.one_of({0, 0, 50});
  controls_ = dice_.one_of({0, 0, 50});
  policies_ = dice_.one_of({0, 30, 60, 90});
}

Spec Author::invent() {
  Spec spec;
  for (int count = dice_.between(0, 6); count > 0; --count) add_step(spec);
  for (int count = 0; count < 8; ++count) {
    if (sometimes(policies_)) draw_policy(spec);
  }
  if (sometimes(policies_)) draw_retries(spec);
  if (sometimes(conditions_ / 2)) add_follower_of_skip(spec);
  for (int count = 0; count < 10; ++count) {
    if (sometimes(values_)) draw_values(spec);
  }
  for (int count = 0; count < 5; ++count) {
    if (sometimes(controls_)) draw_controls(spec);
  }
  spec.stop = spec.stop && dice_.percent(20);
  spec.delete_jobs = dice_.percent(20);
  if (dice_.percent(3)) spec.flaw = Flaw::UnknownTarget;
  return settled(spec);
}

Spec Author::edit(Spec spec) {
  earlier_.push_back(spec);
  if (dice_.percent(70)) spec.flaw = Flaw::None;
  if (dice_.percent(40)) spec.suspend = false;
  if (spec.stop && dice_.percent(50)) spec.stop = false;
  for (int count = dice_.one_of({1, 1, 1, 2, 3}); count > 0; --count) change(spec);
  return settled(spec);
}

Spec Author::mend(Spec spec) {
  spec.flaw = Flaw::None;
  spec.suspend = false;
  if (spec.update_policy == UpdatePolicy::Reject) spec.update_policy = UpdatePolicy::Rerun;
  return spec;
}

std::optional<std::string> Author::unused_name(const Spec& spec) {
  for (const std::string_view name : step_names) {
    if (spec.find(name) == nullptr && dice_.percent(60)) return std::string(name);
  }
  return std::nullopt;
}

Names Author::some_steps(const Spec& spec) {
  Names names;
  for (const Step& step : spec.steps) {
    if (dice_.percent(30)) names.push_back(step.name);
  }
  return names;
}

void Author::draw_definition(Step& step) {
  Definition& definition = step.definition;
  if (sometimes(sources_)) {
    const Source volcano = has_volcano_ ? Source::VolcanoJob : Source::BatchJob;
    definition.source =
        dice_.one_of({Source::OwnTemplate, Source::SharedTemplate, Source::BatchJob, volcano, Source::JobSet});
  } else {
    definition.revision = (definition.revision + dice_.between(1, 2)) % 3;
  }
  if (dice_.percent(10)) definition.ttl = dice_.one_of({0, 5});
}

void Author::draw_condition(Step& step) {
  if (added_fields_) {
    step.when = dice_.one_of({When::Succeeded, When::Failed, When::Finished, When::Finished, When::Running});
    step.any = dice_.percent(35);
  }
  const bool can_probe = step.when == When::Succeeded || step.when == When::Running;
  step.probe = can_probe ? dice_.one_of({Probe::None, Probe::None, Probe::TaskStatus, Probe::Port}) : Probe::None;
}

Rule Author::draw_rule(const Spec& spec) {
  Rule rule{.targets = some_steps(spec)};
  for (const auto* reason : {"JobDeleted", "JobFailed", "Terminated", "DeadlineExceeded", "TimedOut"}) {
    if (dice_.percent(30)) rule.reasons.emplace_back(reason);
  }
  rule.action = dice_.one_of({RuleAction::Retry, RuleAction::RetryUncounted, RuleAction::Fail, RuleAction::Ignore});
  return rule;
}

void Author::draw_values(Spec& spec) {
  using Number = std::optional<int>;
  if (spec.steps.empty()) return;
  Step& step = dice_.pick(spec.steps);
  switch (dice_.below(8)) {
    case 0:
      spec.follows_templates = !spec.follows_templates;
      break;
    case 1:
    case 2:
      spec.param = dice_.between(0, 2);
      break;
    case 3:
      step.definition.param = dice_.one_of<Number>({{}, 0, 0});
      break;
    case 4:
      step.only_if_param = dice_.one_of<Number>({{}, 0, 1});
      break;
    default:
      step.definition.inputs = step.targets;
      for (Step& other : spec.steps)
        other.definition.output = contains(step.targets, other.name) || other.definition.output;
  }
}

void Author::draw_controls(Spec& spec) {
  using Number = std::optional<int>;
  if (spec.steps.empty()) return;
  Step& step = dice_.pick(spec.steps);
  switch (dice_.below(7)) {
    case 0:
    case 1:
      spec.stop = !spec.stop;
      break;
    case 2:
      spec.timeout = dice_.one_of<Number>({{}, 5, 15, 40});
      break;
    case 3:
      step.timeout = dice_.one_of<Number>({{}, 2, 10});
      break;
    case 4:
      step.pending_timeout = dice_.one_of<Number>({{}, 2, 10});
      break;
    case 5:
      step.finally = !step.finally;
      break;
    default:
      step.needs_approval = !step.needs_approval;
  }
}

void Author::draw_retries(Spec& spec) {
  spec.retry_limit = dice_.between(0, 2);
  spec.backoff_seconds = dice_.one_of({0, 2, 10});
}

void Author::draw_policy(Spec& spec) {
  using Number = std::optional<int>;
  switch (dice_.below(9)) {
    case 0:
    case 1:
      spec.update_policy = dice_.one_of({UpdatePolicy::Rerun, UpdatePolicy::KeepStarted, UpdatePolicy::Reject});
      break;
    case 2:
      spec.suspend = !spec.suspend;
      break;
    case 3:
      spec.parallelism = dice_.one_of<Number>({{}, 1, 2});
      break;
    case 4:
      draw_retries(spec);
      break;
    case 5:
      spec.any_success = dice_.percent(50);
      spec.success_targets = some_steps(spec);
      break;
    case 6:
      spec.failure_action = dice_.one_of({FailureAction::Stop, FailureAction::Continue, FailureAction::Cancel});
      break;
    case 7:
      spec.rules.resize(dice_.below(3));
      for (Rule& rule : spec.rules) rule = draw_rule(spec);
      break;
    default:
      spec.ttl = dice_.one_of<Number>({{}, {}, 0, 20});
  }
}

void Author::add_step(Spec& spec) {
  const auto name = unused_name(spec);
  if (!name) return;
  Step step{.name = *name};
  if (dice_.percent(40)) draw_definition(step);
  if (sometimes(conditions_) || dice_.percent(5)) draw_condition(step);
  if (sometimes(policies_ / 3)) step.retry_limit = dice_.between(0, 2);
  for (int count = dice_.one_of({0, 1, 1, 2, 3}); count > 0; --count) add_edge(spec, step);
  spec.steps.push_back(std::move(step));
}

// A run that rests on a skip, under a policy that keeps runs, hardly ever comes about by chance.
void Author::add_follower_of_skip(Spec& spec) {
  if (spec.steps.size() < 3) return;
  spec.steps.resize(3);
  spec.steps[1] = {.name = spec.steps[1].name, .targets = {spec.steps[0].name}, .when = When::Failed};
  spec.steps[2] = {.name = spec.steps[2].name, .targets = {spec.steps[1].name}, .when = When::Finished};
  spec.success_targets.clear();
  spec.rules.clear();
  spec.update_policy = dice_.one_of({UpdatePolicy::KeepStarted, UpdatePolicy::Reject});
}

void Author::add_edge(const Spec& spec, Step& step) {
  if (spec.steps.empty()) return;
  const Step& target = dice_.pick(spec.steps);
  if (target.name == step.name || contains(step.targets, target.name) || spec.depends(target, step.name)) return;
  step.targets.push_back(target.name);
}

// Its followers lose the edge, or take over its own.
void Author::remove_step(Spec& spec, const std::string& name) {
  removed_.push_back(*spec.find(name));
  const Step& removed = removed_.back();
  std::erase_if(spec.steps, [&](const Step& step) { return step.name == removed.name; });
  for (Step& step : spec.steps) {
    if (std::erase(step.targets, removed.name) == 0 || dice_.percent(50)) continue;
    for (const std::string& target : removed.targets) {
      if (!contains(step.targets, target)) step.targets.push_back(target);
    }
  }
  std::erase(spec.success_targets, removed.name);
  for (Rule& rule : spec.rules) std::erase(rule.targets, removed.name);
}

void Author::change_step(Spec& spec, Step& step) {
  switch (dice_.below(added_fields_ ? 10 : 8)) {
    case 0:
    case 1:
      return draw_definition(step);
    case 2:
    case 3:
      return add_edge(spec, step);
    case 4:
      if (!step.targets.empty()) std::erase(step.targets, std::string(dice_.pick(step.targets)));
      return;
    case 5:
      return remove_step(spec, step.name);
    case 6:
      if (sometimes(conditions_)) return draw_condition(step);
      return std::swap(step, spec.steps.front());
    case 7:
      if (const auto name = unused_name(spec)) {
        Step renamed = step;
        renamed.name = *name;
        for (Step& other : spec.steps) std::ranges::replace(other.targets, step.name, *name);
        remove_step(spec, step.name);
        spec.steps.push_back(std::move(renamed));
      }
      return;
    default:
      step.rerun = std::max(0, step.rerun + dice_.one_of({1, 1, 1, -1}));
  }
}

void Author::change(Spec& spec) {
  const int roll = dice_.between(0, 99);
  if (sometimes(controls_ / 2)) {
    draw_controls(spec);
  } else if (sometimes(values_ / 2)) {
    draw_values(spec);
  } else if (sometimes(policies_ / 2)) {
    draw_policy(spec);
  } else if (roll < 4) {
    spec.flaw = dice_.one_of({Flaw::UnknownTarget, Flaw::Cycle, Flaw::DuplicateName});
  } else if (roll < 6) {
    spec.delete_jobs = !spec.delete_jobs;
  } else if (roll < 16) {
    spec = dice_.percent(60) ? earlier_.at(earlier_.size() - 1 - (earlier_.size() > 1 ? 1 : 0)) : dice_.pick(earlier_);
  } else if (roll < 22 && !removed_.empty() && spec.find(removed_.back().name) == nullptr) {
    Step back = removed_.back();
    std::erase_if(back.targets, [&](const std::string& target) { return spec.find(target) == nullptr; });
    spec.steps.push_back(std::move(back));
  } else if (roll < 32 || spec.steps.empty()) {
    add_step(spec);
  } else {
    change_step(spec, dice_.pick(spec.steps));
  }
}

}  // namespace jobflow::simulation
