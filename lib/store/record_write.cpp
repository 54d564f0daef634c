#include "base/text.hpp"
#include "model/names.hpp"
#include "model/words.hpp"
#include "store/record_codec.hpp"
#include "store/record_fields.hpp"

namespace jobflow::store {
namespace {

constexpr std::size_t max_troubles_explained = 20;
constexpr std::size_t max_message_bytes = 1000;

model::StepState state_of_removed(const model::StepRecord& step) {
  switch (step.progress) {
    case model::Progress::Live:
      return model::StepState::Running;
    case model::Progress::Succeeded:
      return model::StepState::Succeeded;
    case model::Progress::Unjudged:
    case model::Progress::Failed:
      return model::StepState::Failed;
    case model::Progress::Cancelled:
      return model::StepState::Cancelled;
    default:
      return step.skip == model::Skip::None ? model::StepState::Waiting : model::StepState::Skipped;
  }
}

class StepWriter {
 public:
  StepWriter(json::Writer& out, std::string_view flow, Detail detail) : out_(out), flow_(flow), detail_(detail) {}

  void write(const model::StepRecord& step, const model::StepStatus& status) {
    out_.object_item([&] {
      out_.text("name", step.name);
      out_.text("state", model::to_string(status.state));
      const std::optional<std::size_t> name_length = write_attempt(step);
      write_note(status);
      out_.flag("outdated", step.outdated);
      if (detail_ <= Detail::Brief) {
        write_time(out_, "startTime", step.start_time);
        write_time(out_, "completionTime", step.completion_time);
      }
      out_.text_if_any("definition", step.definition);
      out_.text_if_any("after", encode_runs(step.after));
      if (step.run != step.attempt * implied_attempt(step.progress)) out_.number("run", step.run);
      if (step.retries != 0) out_.number("retries", step.retries);
      if (step.rerun != 0) out_.number("rerun", step.rerun);
      write_rest(step, status.state, name_length);
    });
  }

 private:
  // Returns the length of a hashed job name that it left out, or 0 for no job, where that is not the implied name.
  std::optional<std::size_t> write_attempt(const model::StepRecord& step) {
    const bool bare = detail_ == Detail::Bare;
    if (step.attempt != implied_attempt(step.progress) || (!bare && step.attempt != 0)) {
      out_.number("attempt", step.attempt);
    }
    if (step.job.empty()) return step.attempt == 0 ? std::nullopt : std::optional<std::size_t>(0);
    if (bare && step.job == implied_job(flow_, step.name, step.attempt)) return std::nullopt;
    if (bare && step.job.size() >= model::shortest_hashed_length &&
        step.job == model::hashed_job_name(flow_, step.name, step.attempt, step.job.size())) {
      return step.job.size();
    }
    out_.text("job", step.job);
    return std::nullopt;
  }

  void write_note(const model::StepStatus& status) {
    const model::Note& note = status.note;
    const bool trouble = status.state == model::StepState::Failed || status.state == model::StepState::Blocked;
    const bool routine = note.reason == "WaitingForTargets";
    const bool in_full = detail_ == Detail::Full || (detail_ == Detail::Brief && !routine) ||
                         (trouble && ++troubles_ <= max_troubles_explained);
    // Failure rules match the reason of a failure, so it is part of the record.
    const bool needed = trouble || status.state == model::StepState::Succeeded;
    if (in_full || needed || (detail_ == Detail::Lean && !routine)) out_.text_if_any("reason", note.reason);
    if (in_full) out_.text_if_any("message", shorten(note.message, max_message_bytes));
  }

  void write_rest(const model::StepRecord& step, model::StepState state, std::optional<std::size_t> name_length) {
    const bool odd_progress = step.progress != implied_progress(state);
    const bool has_cause = detail_ <= Detail::Brief && !step.rerun_cause.empty() && !step.finished();
    if (!odd_progress && !has_cause && !name_length && step.skip == model::Skip::None && !step.cancelling &&
        !step.reopened && step.past.empty() && !step.newer_definition && step.pack_domain.empty()) {
      return;
    }
    out_.object("record", [&] {
      if (odd_progress) out_.text("progress", model::word_for(step.progress, model::progress_words));
      if (step.progress == model::Progress::Backoff) out_.number("retryAt", step.retry_at.time_since_epoch().count());
      out_.text_if_any("skip", model::word_for(step.skip, model::skip_words));
      out_.flag("cancelling", step.cancelling);
      out_.flag("reopened", step.reopened);
      if (name_length) out_.number("nameLength", static_cast<std::int64_t>(*name_length));
      if (step.newer_definition) out_.text("newerDefinition", *step.newer_definition);
      out_.text_if_any("packDomain", step.pack_domain);
      if (has_cause) out_.text("cause", step.rerun_cause);
      if (!step.past.empty()) out_.list("past", [&] { write_past(step.past); });
    });
  }

  void write_past(const std::vector<model::PastRun>& runs) {
    for (const model::PastRun& past : runs) {
      out_.object_item([&] {
        out_.number("run", past.run);
        out_.text_if_any("after", encode_runs(past.after));
      });
    }
  }

  json::Writer& out_;
  std::string_view flow_;
  Detail detail_;
  std::size_t troubles_ = 0;
};

}  // namespace

void write_record(json::Writer& out, std::string_view flow_name, std::string_view uid, const model::Record& record,
                  const std::vector<model::StepStatus>& steps, Detail detail) {
  StepWriter writer(out, flow_name, detail);
  out.list("steps", [&] {
    for (model::StepIndex index = 0; index < record.present; ++index) writer.write(record.steps[index], steps[index]);
  });
  out.object("record", [&] {
    out.number("format", record_format);
    out.text_if_any("uid", uid);
    out.number("generation", record.generation);
    out.text_if_any("lastEdit", record.last_edit);
    if (record.attempt_floor != 0) out.number("attemptFloor", record.attempt_floor);
    if (record.idle_since) out.number("idleSince", record.idle_since->time_since_epoch().count());
    out.flag("recheck", record.recheck);
    out.flag("stockDefaults", record.stock_defaults);
    out.flag("suspended", record.pins.suspended);
    out.text_if_any("queueName", record.pins.queue_name);
    out.text_if_any("priorityClass", record.pins.priority_class);
    out.text_if_any("packDomain", record.pins.pack_domain);
    if (record.steps.size() == record.present) return;
    out.list("removed", [&] {
      for (const model::StepRecord& step : std::span(record.steps).subspan(record.present)) {
        writer.write(step, {state_of_removed(step), step.note});
      }
    });
  });
}

}  // namespace jobflow::store
