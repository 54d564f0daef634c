#include "controller/save/status_writer.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;
using store::Place;

constexpr std::size_t max_refusal_bytes = 600;
// While a namespace's creates wait, a status counts as this many more, so that jobs come first and statuses still flow.
constexpr std::size_t weight_behind_creates = 7;

std::int64_t items_of(const model::Record& record) {
  return static_cast<std::int64_t>(record.size()) - std::ssize(record.steps());
}

// A write stores the whole flow again, so a larger flow is written less often. An item takes a tenth of a step's room.
Duration usual_delay(const model::Record& record) {
  return std::clamp<Duration>(2ms * record.steps().size(), 800ms, 4s) + 150us * items_of(record);
}

Duration least_spacing(const model::Record& record) {
  return 200us * std::ssize(record.steps()) + 30us * items_of(record);
}

// Strict, because a CRD that was replaced would otherwise prune the record in silence.
kube::Request request_for(const model::Metadata& flow, Place place, std::string body) {
  const bool status = place == Place::Status;
  return {.method = kube::Method::Patch,
          .target =
              status ? kube::with_query(flow_resource.object(flow.ns, flow.name, "status"), "fieldValidation", "Strict")
                     : flow_resource.object(flow.ns, flow.name),
          .body = std::move(body),
          .content_type = status ? kube::media::json_patch : kube::media::merge_patch,
          .accept = kube::media::metadata_only};
}

// By the API server, by etcd, or by the gRPC between them.
bool found_too_large(const kube::Response& reply) {
  const std::string message = reply.message();
  return reply.code == 413 || message.find("request is too large") != std::string::npos ||
         message.find("message larger than max") != std::string::npos ||
         message.find("metadata.annotations: Too long") != std::string::npos;
}

// By RBAC, a policy or a webhook, so that trying again is unlikely to help.
bool was_denied(const kube::Response& reply) {
  return reply.code == 400 || reply.code == 403 || reply.code == 422;
}

}  // namespace

void StatusWriter::note_change(Urgency urgency) {
  if (!changed_since_) changed_since_ = context_.now();
  urgency_ = std::max(urgency_, cached_.records.was_overwritten() ? Urgency::Awaited : urgency);
}

void StatusWriter::save(const std::function<model::Status()>& describe, bool is_settled) {
  // After a restart most flows need no write, and each would keep its reconciler in memory while it waited to learn so.
  const Instant due = urgency_ == Urgency::Usual && !(is_settled && cached_.records.is_as_found())
                          ? std::chrono::floor<Tick>(*changed_since_ + usual_delay(cached_.records.record()))
                          : *changed_since_;
  if (busy_ || context_.wait_until(std::max(not_before_, due))) return;
  Lanes& lanes = context_.shared.lanes;
  const Slot slot = context_.take(urgency_ == Urgency::Awaited ? lanes.awaited_statuses : lanes.statuses);
  if (!slot) return;
  if (urgency_ != Urgency::Awaited && lanes.creates.has_waiting(context_.flow.meta.ns)) {
    kube::FairShare::weigh(slot, weight_behind_creates);
  }
  changed_since_.reset();
  urgency_ = Urgency::Usual;

  model::Status status = describe();
  KnownConditions& known = cached_.records.conditions();
  for (model::Condition& condition : status.conditions) events_.note_condition(condition, known.carry_over(condition));
  known.assign(status.conditions);
  std::optional<RecordStore::Write> write = next_write(status);
  if (write && write->patch.fits) return send(std::move(*write), slot);
  if (!write) return events_.send(events_.waiting());
  events_.report_obstacle(
      {"StatusTooLarge",
       "The flow's record does not fit beside its spec and metadata, so the status is out of date and "
       "nothing is retried or cancelled. Remove its largest annotations, or some steps"});
}

std::optional<RecordStore::Write> StatusWriter::next_write(const model::Status& status) {
  const store::Layout& layout = *crd_.layout();
  store::Draft draft{context_.flow, cached_.records.record(), status, cached_.version};
  if (refused_bytes_ != 0 && context_.flow.bytes >= flow_bytes_when_refused_)
    draft.most_bytes = refused_bytes_ / 10 * 9;
  const bool status_first = layout.record_place() == Place::Status || std::exchange(status_is_next_, false);
  auto write = cached_.records.next_write(layout, status_first ? Place::Status : Place::Annotation, draft);
  return write ? std::move(write)
               : cached_.records.next_write(layout, status_first ? Place::Annotation : Place::Status, draft);
}

void StatusWriter::send(RecordStore::Write write, const Slot& slot) {
  busy_ = true;
  cached_.records.sent(write);
  kube::Request request = request_for(context_.flow.meta, write.patch.place, std::exchange(write.patch.body, {}));
  context_.send(
      std::move(request), slot,
      [this, write = std::move(write), events = events_.waiting()](const kube::Response& reply, const Slot& held) {
        const kube::Version version = kube::version_of(object_in(reply));
        if (version == 0) return on_failed(write, reply, held);
        on_landed(write, version, events);
      });
}

void StatusWriter::on_landed(const RecordStore::Write& write, kube::Version version, std::size_t events) {
  busy_ = false;
  const bool newest = version >= cached_.version;
  cached_.version = std::max(cached_.version, version);
  context_.wake();
  if (!cached_.records.landed(write, newest)) return;
  not_before_ = context_.now() + least_spacing(cached_.records.record());
  if (!write.mark) return;

  failures_ = 0;
  events_.clear_obstacle();
  events_.send(events);
  status_is_next_ = write.patch.place != Place::Status;
  if (status_is_next_) note_change(Urgency::Soon);
}

void StatusWriter::on_failed(const RecordStore::Write& write, const kube::Response& reply, const Slot& slot) {
  const bool overtaken = reply.code == 409 || reply.not_found();
  log::at(overtaken ? log::Level::Debug : log::Level::Warning, "{}: cannot store its status: {}", context_.name(),
          reply.message());
  if (found_too_large(reply)) {
    refused_bytes_ = write.patch.bytes;
    flow_bytes_when_refused_ = context_.flow.bytes;
  } else if (was_denied(reply)) {
    crd_.check();
    // Volcano's fields can still be kept true, and a restart can go by them.
    status_is_next_ = write.patch.place != Place::Status;
    // The first denial may come from a CRD that has just been replaced.
    if (failures_ > 0) {
      events_.report_obstacle(
          {"StatusRefused", "The server refuses the flow's record, so nothing is retried or cancelled: " +
                                shorten(reply.message(), max_refusal_bytes)});
    }
  }
  if (!overtaken || failures_ > 0) not_before_ = context_.now() + backoff(failures_, 8s);
  ++failures_;
  note_change(Urgency::Soon);
  context_.send({.target = flow_resource.object(context_.flow.meta.ns, context_.flow.meta.name)}, slot,
                [this](const kube::Response& read, const Slot& /*held*/) {
                  busy_ = false;
                  flows_.take_reply(context_.key(), read);
                });
}

}  // namespace jobflow::controller
