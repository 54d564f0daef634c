#include "controller/save/status_writer.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "controller/save/flow_events.hpp"
#include "controller/save/stored_record.hpp"
#include "plan/describe/describe.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

// A write stores the whole flow again, so a larger flow is written less often.
Duration usual_delay(const model::Record& record) {
  return std::clamp<Duration>(1500us * record.present, 800ms, 4s);
}

Duration least_spacing(const model::Record& record) {
  return 200us * record.present;
}

std::size_t hash_of(const std::string& text) {
  return std::hash<std::string>()(text);
}

bool holds(StoredText& stored, const std::string& text) {
  if (stored.fingerprint && *std::exchange(stored.fingerprint, {}) == store::content_fingerprint(json::parse(text))) {
    stored.hash = hash_of(text);
  }
  return stored.hash == hash_of(text);
}

// Strict, because a CRD that was replaced would otherwise prune the record in silence.
kube::Request status_patch(const FlowState& state, std::string_view status) {
  const model::Metadata& meta = state.flow.meta;
  return {.target = kube::with_query(flow_resource.object(meta.ns, meta.name, "status"), "fieldValidation", "Strict"),
          .body = fmt::format(R"([{{"op":"replace","path":"/metadata/resourceVersion","value":"{}"}},)"
                              R"({{"op":"add","path":"/status","value":{}}}])",
                              state.version, status),
          .content_type = kube::media::json_patch};
}

kube::Request annotation_patch(const FlowState& state, std::string_view json_value) {
  return {.target = flow_resource.object(state.flow.meta.ns, state.flow.meta.name),
          .body = fmt::format(R"({{"metadata":{{"resourceVersion":"{}","annotations":{{"{}":{}}}}}}})", state.version,
                              model::key::record, json_value),
          .content_type = kube::media::merge_patch};
}

}  // namespace

void StatusWriter::save(FlowState& state, const plan::Plan& plan) {
  Saving& saving = state.saving;
  const Instant now = context_.loop.now();
  if (!saving.dirty_since) saving.dirty_since = now;
  if (saving.busy || plan.deferred) return;
  const Instant due =
      std::max(saving.not_before, saving.urgent ? now : *saving.dirty_since + usual_delay(*state.record));
  if (due > now) return context_.schedule(state.uid(), due - now);

  saving.dirty_since.reset();
  saving.urgent = false;
  store::EncodedStatus encoded = encode(state, plan);
  const bool stock = crd_.dialect() == store::Dialect::Stock;
  if (stock && !holds(saving.annotation, encoded.annotation)) {
    return write_record(
        state, std::move(encoded.annotation), true,
        [this, text = std::move(encoded.status)](FlowState& saved) { write_volcano_fields(saved, text); });
  }
  if (!stock && !holds(saving.status, encoded.status)) {
    return write_record(state, std::move(encoded.status), false,
                        [this](FlowState& saved) { remove_annotation(saved); });
  }
  if (std::exchange(saving.stored, state.record->revision) != state.record->revision) context_.wake(state.uid());
  send_events(state, saving.events.size());
  stock ? write_volcano_fields(state, encoded.status) : remove_annotation(state);
}

store::EncodedStatus StatusWriter::encode(FlowState& state, const plan::Plan& plan) const {
  const model::Record& record = *state.record;
  model::Status status{state.flow.meta.generation, plan::describe_steps(state.flow, record, plan),
                       plan::describe_conditions(state.flow, record, plan, state.saving.conditions, context_.now())};
  store::EncodedStatus encoded = store::encode_status(state.flow, record, status, plan.latest, *crd_.dialect());
  note_conditions(state, status.conditions);
  state.saving.conditions = std::move(status.conditions);
  return encoded;
}

void StatusWriter::write_record(FlowState& state, std::string text, bool as_annotation, Then then) {
  Saving& saving = state.saving;
  const store::WriteMark mark{flows_.writer(), ++saving.last_sequence};
  const std::size_t hash = hash_of(text);
  saving.attempt = {mark.sequence, state.record->revision};
  saving.annotation = {};
  if (!as_annotation) saving.status = {};
  text = store::with_write_mark(std::move(text), mark);
  send(state, as_annotation ? annotation_patch(state, quote(text)) : status_patch(state, text),
       [this, mark, hash, as_annotation, events = saving.events.size(), then = std::move(then)](FlowState& saved) {
         if (saved.saving.attempt) acknowledge(saved.saving, mark.writer);
         // The watch may have shown a later version meanwhile, with another record.
         if (saved.saving.mark != mark) return;
         (as_annotation ? saved.saving.annotation : saved.saving.status).hash = hash;
         saved.saving.has_annotation = saved.saving.has_annotation || as_annotation;
         send_events(saved, events);
         then(saved);
       });
}

void StatusWriter::write_volcano_fields(FlowState& state, const std::string& text) {
  if (holds(state.saving.status, text)) return;
  state.saving.status = {};
  send(state, status_patch(state, text), [hash = hash_of(text)](FlowState& saved) { saved.saving.status.hash = hash; });
}

// Left in place, it would pass for the record if the stock CRD ever came back.
void StatusWriter::remove_annotation(FlowState& state) {
  if (!state.saving.has_annotation) return;
  send(state, annotation_patch(state, "null"), [](FlowState& saved) { saved.saving.has_annotation = false; });
}

void StatusWriter::send(FlowState& state, kube::Request request, Then landed) {
  state.saving.busy = true;
  request.method = kube::Method::Patch;
  request.accept = kube::media::metadata_only;
  request.priority = kube::Priority::Status;
  context_.send(std::move(request), [this, uid = state.uid(), landed = std::move(landed)](const kube::Response& reply) {
    FlowState* saved = flows_.find(uid);
    if (saved == nullptr) return;
    const kube::Version version = kube::version_of(object_in(reply));
    if (version == 0) return recover(*saved, reply);
    Saving& saving = saved->saving;
    saving.busy = false;
    saving.failures = 0;
    if (saved->record) saving.not_before = context_.loop.now() + least_spacing(*saved->record);
    const bool overwritten = version < saved->version && saving.attempt;
    saved->version = std::max(saved->version, version);
    if (!overwritten) landed(*saved);
    context_.wake(uid);
  });
}

void StatusWriter::recover(FlowState& state, const kube::Response& reply) {
  Saving& saving = state.saving;
  const bool overtaken = reply.code == 409 || reply.code == 404;
  log::at(overtaken ? log::Level::Debug : log::Level::Warning, "{}: cannot store its status: {}", state.name(),
          reply.message());
  if (reply.code == 400 || reply.code == 422) crd_.check();
  if (!overtaken || saving.failures > 0) saving.not_before = context_.loop.now() + backoff(saving.failures, 8s);
  ++saving.failures;
  saving.urgent = true;
  saving.dirty_since = context_.loop.now();
  flows_.refresh(state, [](FlowState& read) { read.saving.busy = false; });
}

void StatusWriter::send_events(FlowState& state, std::size_t count) {
  std::vector<kube::Event>& events = state.saving.events;
  count = std::min(count, events.size());
  for (const kube::Event& event : std::span(events).first(count)) announce(events_, state, event);
  events.erase(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace jobflow::controller
