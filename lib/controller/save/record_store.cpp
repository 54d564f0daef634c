#include "controller/save/record_store.hpp"

#include <utility>

#include "base/log.hpp"
#include "plan/observe/adopt.hpp"
#include "store/read_status.hpp"

namespace jobflow::controller {

using store::Place;

void RecordStore::follow(const json::Value& object, const model::Flow& flow) try {
  const std::optional<store::WriteMark> found = store::read_write_mark(object);
  if (!open_) return load(object, flow, found);

  if (!store::has_record_annotation(object)) {
    contents(Place::Annotation) = {.hash = 0};
  } else if (contents(Place::Annotation).hash == 0) {
    contents(Place::Annotation) = {};
  }
  if (found == mark_) return;
  const bool ours = found && found->writer == writer_;
  if (ours && unconfirmed_ && found->sequence == unconfirmed_->sequence) return confirm();
  if (found && !ours && (!mark_ || found->sequence > mark_->sequence)) {
    log::info("{}/{}: another process has written its record; going on from that", flow.meta.ns, flow.meta.name);
    return load(object, flow, found);
  }
  // Nothing is deleted on the strength of a record that the server no longer holds.
  record_->mark_all_unstored();
  mark_ = found;
  overwritten_ = true;
  forget_contents();
} catch (const store::UnreadableRecord& error) {
  open_ = false;
  record_.reset();
  unreadable_ = error.what();
}

void RecordStore::load(const json::Value& object, const model::Flow& flow,
                       const std::optional<store::WriteMark>& mark) {
  open_ = overwritten_ = false;
  record_.reset();
  model::StoredStatus status = store::read_status(object, flow);
  record_ = std::move(status.record);
  volcano_ = record_ ? nullptr : std::make_unique<model::VolcanoStatus>(std::move(status.volcano));
  conditions_.assign(status.status.conditions);
  unreadable_.clear();
  // A record of an older format is up to date as it is, and is migrated only by a write that is needed anyway.
  stored_ = record_ ? record_->revision() : 0;
  mark_ = mark;
  unconfirmed_.reset();
  last_sequence_ = std::max(last_sequence_, mark ? mark->sequence : 0);
  for (const Place place : {Place::Status, Place::Annotation}) {
    const auto fingerprint = store::shown_fingerprint(object, place);
    contents(place) = fingerprint ? Contents{.fingerprint = fingerprint} : Contents{.hash = 0};
  }
}

bool RecordStore::open(const model::Flow& flow, const model::JobTable& jobs) {
  if (!record_) record_ = plan::adopt(flow, *std::exchange(volcano_, nullptr), jobs);
  return !std::exchange(open_, true);
}

bool RecordStore::holds(model::NodeId node) const {
  return record_->find(node) == nullptr || record_->is_stored(node, stored_);
}

bool RecordStore::shows(const store::Patch& patch) {
  Contents& known = contents(patch.place);
  if (known.fingerprint && patch.shown_hash != 0 &&
      *std::exchange(known.fingerprint, {}) == store::shown_fingerprint(patch)) {
    known.hash = patch.shown_hash;
  }
  return known.hash == patch.shown_hash;
}

std::optional<RecordStore::Write> RecordStore::next_write(const store::Layout& layout, Place place,
                                                          store::Draft draft) {
  draft.mark = {writer_, last_sequence_ + 1};
  Write write{layout.encode(place, draft)};
  if (place == layout.record_place()) write.mark = std::move(draft.mark);
  const bool needed = !shows(write.patch) || (write.mark && stored_ != record_->revision());
  return needed ? std::optional(std::move(write)) : std::nullopt;
}

void RecordStore::sent(const Write& write) {
  contents(write.patch.place) = {};
  if (!write.mark) return;
  last_sequence_ = write.mark->sequence;
  unconfirmed_ = {last_sequence_, record_->revision()};
  overwritten_ = false;
}

bool RecordStore::landed(const Write& write, bool newest) {
  if (write.mark && unconfirmed_ && newest) confirm();
  // The watch may have shown a later version meanwhile, with another record.
  if (!open_ || (write.mark && write.mark != mark_)) return false;
  contents(write.patch.place) = {.hash = write.patch.shown_hash};
  return true;
}

void RecordStore::confirm() {
  stored_ = unconfirmed_->revision;
  mark_ = {writer_, unconfirmed_->sequence};
  unconfirmed_.reset();
}

void RecordStore::forget_contents() {
  for (Contents& each : contents_) {
    if (each.hash != 0) each = {};
  }
}

}  // namespace jobflow::controller
