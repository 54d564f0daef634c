#include "plan/pass/pass.hpp"

#include <algorithm>

namespace jobflow::plan {

bool Pass::is_edited() const {
  return record.flow().generation != in.flow.meta.generation || record.steps().size() != spec().steps.size();
}

model::TemplateDigest Pass::template_of(const model::Step& step) const {
  const auto look_up = [](const model::TemplateDigests* digests, std::string_view name) -> model::TemplateDigest {
    if (digests == nullptr) return 0;
    const auto found = digests->find(name);
    return found == digests->end() ? 0 : found->second;
  };
  return look_up(in.templates, step.template_name) +
         look_up(in.config_maps != nullptr ? &in.config_maps->by_step : nullptr, step.name);
}

const model::Job* Pass::latest_job(const model::NodeRecord& node) const {
  const model::Job* latest = nullptr;
  for (const model::Job& job : in.jobs.of(node.id)) {
    if (job.attempt != node.attempt || job.name != node.job) continue;
    // A create that seemed lost can land beside a job of another kind, which an edit has since made under its name.
    const bool as_recorded = job.started && job.started->definition.shown() == node.run.definition.shown();
    if (latest == nullptr || as_recorded) latest = &job;
  }
  return latest;
}

const Launch* Pass::launch(const model::NodeRecord& node) const {
  const auto found = in.launches.find(node.id);
  return found != in.launches.end() && found->second.attempt > node.attempt ? &found->second : nullptr;
}

bool Pass::is_launch(const model::NodeRecord& node, Launch::State state) const {
  const Launch* next = launch(node);
  return next != nullptr && next->state == state;
}

bool Pass::create_in_flight(model::NodeId id) const {
  const auto found = in.launches.find(id);
  return found != in.launches.end() && found->second.state == Launch::State::Creating;
}

bool Pass::occupied(const model::NodeRecord& node) const {
  const auto is_live = [&](const model::Job& job) {
    return job.presence != model::Presence::Gone && !job.ended() && (job.shows_its_end() || job.attempt > node.attempt);
  };
  using enum Launch::State;
  const Launch* next = launch(node);
  const Launch::State state = next != nullptr ? next->state : Idle;
  return node.cancelling || node.state == model::NodeState::Live || state == Creating || state == AwaitingPods ||
         state == LookingUp || state == AskingLock ||
         (!keeps_child(node) && std::ranges::any_of(in.jobs.of(node.id), is_live));
}

bool Pass::is_due(model::Time time) const {
  if (time <= in.now) return true;
  if (!out.wake || time < *out.wake) out.wake = time;
  return false;
}

}  // namespace jobflow::plan
