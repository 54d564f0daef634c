#include <fmt/format.h>

#include <algorithm>

#include "plan/describe.hpp"

namespace jobflow::plan {
namespace {

constexpr std::size_t max_error_bytes = 16'000;

// Takes the reason of the first step that has a note, and the messages of the first few.
template <class NoteOf>
std::optional<api::Note> gather(const api::Record& record, std::string_view verb, NoteOf note_of) {
  constexpr std::size_t max_named = 3;
  api::Note gathered;
  std::size_t count = 0;
  for (const api::StepRecord& step : std::span(record.steps).first(record.present)) {
    const api::Note* note = note_of(step);
    if (note == nullptr || ++count > max_named) continue;
    if (count == 1) gathered.reason = note->reason;
    gathered.message += fmt::format("{}step {} {}: {}", count == 1 ? "" : "; ", step.name, verb, note->message);
  }
  if (count > max_named) gathered.message += fmt::format("; and {} more", count - max_named);
  return count == 0 ? std::nullopt : std::optional(gathered);
}

api::Note failure_note(const api::Record& record) {
  auto note = gather(record, "failed", [](const api::StepRecord& step) {
    return step.progress == api::Progress::Failed ? &step.note : nullptr;
  });
  if (!note) return {"SuccessPolicyNotMet", "Every step has ended, and the successPolicy is not met"};
  return {"StepFailed", std::move(note->message)};
}

}  // namespace

std::vector<api::Condition> describe_conditions(const api::Flow& flow, const api::Record& record, const Plan& plan,
                                                std::span<const api::Condition> before, api::Time now) {
  std::vector<api::Condition> conditions;
  const auto add = [&](std::string type, bool holds, api::Note note) {
    const auto old = std::ranges::find(before, type, &api::Condition::type);
    const api::Time since = old != before.end() && old->holds == holds ? old->since : now;
    conditions.push_back({std::move(type), holds, std::move(note), since});
  };
  const bool valid = plan.errors.empty();
  const bool succeeded = valid && record.phase == api::Phase::Succeed;
  const bool failed = record.phase == api::Phase::Failed;
  const bool suspended = flow.spec.suspend;
  const std::string invalid = plan.rejected ? "EditRejected" : "InvalidSpec";
  const api::Note phase{valid ? std::string(api::to_string(record.phase)) : invalid, ""};
  const api::Note failure = failed ? failure_note(record) : phase;
  const auto blocked = gather(record, "is blocked",
                              [](const api::StepRecord& step) { return step.block ? &step.block->note : nullptr; });

  add("Planned", valid,
      valid ? api::Note{"Planned", record.last_edit}
            : api::Note{invalid, api::to_string(plan.errors, max_error_bytes)});
  add("Complete", succeeded, phase);
  add("Failed", failed, failure);
  add("Suspended", suspended, {suspended ? "Suspended" : "NotSuspended", ""});
  add("Blocked", blocked.has_value(), blocked.value_or(api::Note{"NotBlocked", ""}));
  add("Reconciling", valid && !succeeded && !failed && !suspended,
      valid && suspended ? api::Note{"Suspended", ""} : phase);
  add("Stalled", !valid || failed, valid ? failure : api::Note{invalid, "The condition Planned lists the errors"});
  return conditions;
}

}  // namespace jobflow::plan
