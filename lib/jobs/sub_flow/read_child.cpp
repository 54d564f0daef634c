#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "jobs/built_in/fields.hpp"
#include "jobs/keys.hpp"
#include "jobs/sub_flow/child_flow.hpp"
#include "model/pipeline/artifacts.hpp"
#include "model/pipeline/handed_back.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

constexpr std::size_t max_message_bytes = 900;

std::string_view message_of_condition(const json::Value& status, std::string_view type) {
  for (const json::Value* list : {&at(status, "conditions"), &at(status, "state", "conditions")}) {
    for (const json::Value& condition : json::items(*list)) {
      if (json::text(at(condition, "type")) == type) return json::text(at(condition, "message"));
    }
  }
  return {};
}

// A step that is a sub-flow itself has such a message too, so the innermost step comes last.
std::string describe_step(const json::Value& step, std::string_view verb) {
  return shorten(fmt::format("Step {} {} ({}): {}", json::text(at(step, "name")), verb, json::text(at(step, "reason")),
                             json::text(at(step, "message"))),
                 max_message_bytes);
}

std::string why_failed(const json::Value& status) {
  for (const json::Value& step : json::items(at(status, "steps"))) {
    if (json::text(at(step, "state")) == "Failed") return describe_step(step, "failed");
  }
  return shorten(message_of_condition(status, "Failed"), max_message_bytes);
}

// What a person would have to do something about.
model::Note why_waiting(const json::Value& status) {
  constexpr std::string_view reason = "SubFlowWaits";
  for (const json::Value& step : json::items(at(status, "steps"))) {
    if (json::text(at(step, "state")) == "Blocked" || !at(step, "approval").IsNull() ||
        json::text(at(step, "reason")) == reason)
      return {std::string(reason), describe_step(step, "waits")};
  }
  return {};
}

void fail(model::Job& job, std::string message, const json::Value& time) {
  set_phase(job, model::JobPhase::Failed, time);
  job.note = model::Sparse(model::Note{std::string(model::failure::other), std::move(message)});
  job.result = model::Sparse(model::JobResult{.failure = model::Failure{*job.note}});
}

// A suspended flow keeps its stale runs, and with them its outcome, until it is resumed.
bool has_put_off_reruns(const json::Value& status) {
  const auto is_outdated = [](const json::Value& shown) { return json::is_true(at(shown, "outdated")); };
  return std::ranges::any_of(json::items(at(status, "steps")), [&](const json::Value& step) {
    return is_outdated(step) || std::ranges::any_of(json::items(at(step, "items", "list")), is_outdated);
  });
}

void read_success(const json::Value& object, model::Job& job) {
  const json::Value& status = at(object, "status");
  const json::Value& spec = at(object, "spec");
  // Under another policy it may have kept the work of a spec that has since been put back.
  if (json::too_deep(spec) || json::text(at(spec, "updatePolicy")) != "Rerun" ||
      digest_of_work(spec) != json::text(at(object, "metadata", "annotations", key::child_work))) {
    return fail(
        job,
        fmt::format("Flow {} was edited by hand, so its work is not this step's. Retry the step to put its spec back",
                    job.name),
        at(status, "completionTime"));
  }
  model::TextMap outputs;
  for (const auto& [name, value] : json::members(at(status, "outputs")))
    outputs.emplace(json::text(name), json::text(value));
  for (const auto& [name, place] : json::members(at(status, "artifacts")))
    outputs.emplace(model::artifact_key(json::text(name)), json::text(place));
  for (const auto& [name, cause] : outputs) {
    if (!name.ends_with(model::output_error_suffix)) continue;
    return fail(job, fmt::format("Flow {} cannot hand back {}: {}", job.name, name.substr(0, name.rfind(':')), cause),
                at(status, "completionTime"));
  }
  set_phase(job, model::JobPhase::Succeeded, at(status, "completionTime"));
  job.result = model::Sparse(model::JobResult{.outputs = std::move(outputs)});
}

}  // namespace

void read_child_flow(const json::Value& object, model::Job& job) {
  const json::Value& status = at(object, "status");
  const json::Value& generation = at(object, "metadata", "generation");
  job.tasks.push_back({.pods = 1});
  job.is_stopping = json::is_true(at(object, "spec", "stop"));
  job.is_suspended = json::is_true(at(object, "spec", "suspend"));
  const std::string_view phase = json::text(at(status, "state", "phase"));
  set_phase(job, phase.empty() || phase == "Pending" ? model::JobPhase::Pending : model::JobPhase::Running);
  // A status from before the last edit says nothing of this attempt.
  if (generation.IsNull() || at(status, "observedGeneration") != generation) return;

  if (at(status, "record", "generation") != generation) {
    const std::string refusal = fmt::format("Flow {} does not follow its spec: {}", job.name,
                                            shorten(message_of_condition(status, "Planned"), max_message_bytes));
    job.note = model::Sparse(model::Note{"NotPlanned", refusal});
    const auto is_live = [](const json::Value& step) {
      return json::text(at(step, "state")) == "Running" || json::text(at(step, "state")) == "Pending";
    };
    if (std::ranges::none_of(json::items(at(status, "steps")), is_live)) fail(job, refusal, json::Value());
  } else if (at(status, "record", "idleSince").IsNull()) {
    job.note = model::Sparse(why_waiting(status));
  } else if (job.is_suspended && has_put_off_reruns(status)) {
    if (job.is_stopping)
      fail(job, fmt::format("Flow {} was stopped before it had run again", job.name), at(status, "completionTime"));
  } else if (phase == "Succeed") {
    read_success(object, job);
  } else if (phase == "Failed") {
    fail(job, why_failed(status), at(status, "completionTime"));
  }
}

}  // namespace jobflow::jobs
