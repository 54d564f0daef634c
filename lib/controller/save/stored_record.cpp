#include "controller/save/stored_record.hpp"

#include "base/log.hpp"

namespace jobflow::controller {
namespace {

std::string_view record_annotation(const json::Value& object) {
  return json::text(json::at(object, "metadata", "annotations", model::key::record));
}

StoredText found_in(const json::Value& stored) {
  return json::too_deep(stored) ? StoredText{} : StoredText{.fingerprint = store::content_fingerprint(stored)};
}

void load(FlowState& state, const json::Value& object, const std::optional<store::WriteMark>& mark) {
  store::StoredStatus stored = store::read_status(object);
  state.planned = false;
  state.record = std::move(stored.record);
  state.volcano = state.record ? nullptr : std::make_unique<model::VolcanoStatus>(std::move(stored.volcano));
  state.unreadable.clear();

  Saving& saving = state.saving;
  saving.stored = 0;
  saving.mark = mark;
  saving.attempt.reset();
  saving.last_sequence = std::max(saving.last_sequence, mark ? mark->sequence : 0);
  saving.conditions = std::move(stored.status.conditions);
  saving.events.clear();
  saving.status = found_in(json::at(object, "status"));
  saving.annotation = {};
  const bool annotation_holds_it = state.record && json::at(object, "status", "record").IsNull();
  if (annotation_holds_it) saving.annotation = found_in(json::parse(record_annotation(object)));
}

// Nothing is deleted on the strength of a record that the server no longer holds.
void write_again(FlowState& state, const std::optional<store::WriteMark>& found) {
  for (model::StepRecord& step : state.record->steps) state.record->touch(step);
  state.saving.mark = found;
  state.saving.status = state.saving.annotation = {};
  state.saving.urgent = true;
}

}  // namespace

void follow_stored_record(FlowState& state, const json::Value& object, const std::string& writer) {
  Saving& saving = state.saving;
  saving.has_annotation = !record_annotation(object).empty();
  try {
    const std::optional<store::WriteMark> found = store::read_write_mark(object);
    if (!state.planned) return load(state, object, found);
    if (found == saving.mark) return;
    if (found && found->writer == writer && saving.attempt && found->sequence == saving.attempt->sequence) {
      return acknowledge(saving, writer);
    }
    const bool ahead = found && found->writer != writer && (!saving.mark || found->sequence > saving.mark->sequence);
    if (!ahead) return write_again(state, found);
    log::info("{}: another process has written its record; going on from that", state.name());
    load(state, object, found);
  } catch (const store::UnreadableRecord& error) {
    state.planned = false;
    state.record.reset();
    state.unreadable = error.what();
  }
}

void acknowledge(Saving& saving, const std::string& writer) {
  saving.stored = saving.attempt->revision;
  saving.mark = store::WriteMark{writer, saving.attempt->sequence};
  saving.attempt.reset();
}

}  // namespace jobflow::controller
