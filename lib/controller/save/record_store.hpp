// Owns one flow's record, and tracks how much of it the API server holds. It does no I/O: StatusWriter sends the
// writes.
#pragma once

#include <array>

#include "controller/save/known_conditions.hpp"
#include "model/job_table.hpp"
#include "store/volcano/layout.hpp"

namespace jobflow::controller {

class RecordStore {
 public:
  struct Write {
    store::Patch patch;
    std::optional<store::WriteMark> mark;  // set if the patch holds the record
  };

  // `writer` tells this process's writes from those of others, and must outlive the store.
  explicit RecordStore(const std::string& writer) : writer_(writer) {}

  // Call for each newer version of the flow. A record there that is ahead of ours is loaded, and one that is behind
  // will be overwritten.
  void follow(const json::Value& object, const model::Flow& flow);
  // Why the stored record cannot be used, or empty.
  const std::string& unreadable() const { return unreadable_; }

  // Call before each pass. For a flow with no record, it makes one from the status and the jobs. Returns whether the
  // record has been replaced since the last pass.
  bool open(const model::Flow& flow, const model::JobTable& jobs);
  bool is_open() const { return open_; }
  model::Record& record() { return *record_; }
  // Null if the flow has none yet.
  const model::Record* find_record() const { return record_ ? &*record_ : nullptr; }
  // Null if the record lacks the node, or there is no record.
  const model::NodeRecord* find(model::NodeId node) const { return record_ ? record_->find(node) : nullptr; }
  // The flow's conditions, as they were loaded or last written.
  KnownConditions& conditions() { return conditions_; }

  // The newest revision that the server is known to hold.
  model::Revision stored() const { return stored_; }
  // Whether the server holds the latest decision on the node, such as the end of its attempt. Its job may be deleted
  // only then. True for a node that the record lacks.
  bool holds(model::NodeId node) const;
  // Whether someone has replaced the server's record with an older one, which must be written again.
  bool was_overwritten() const { return overwritten_; }
  // Whether the record is as this process found it, and the status has yet to be compared with it.
  bool is_as_found() const {
    return stored_ == record_->revision() && contents_.at(static_cast<std::size_t>(store::Place::Status)).fingerprint;
  }

  // Returns the write that brings `place` (the status or the annotation) up to date, or nothing if it is. This fills in
  // the draft's mark.
  std::optional<Write> next_write(const store::Layout& layout, store::Place place, store::Draft draft);
  void sent(const Write& write);
  // Call when the write has succeeded. `newest` is false if a later version of the flow was seen before the reply.
  // Returns whether the server still holds what was written.
  bool landed(const Write& write, bool newest);
  // Has the next write sent even if nothing has changed. A new CRD, for one, may have pruned what was stored.
  void forget_contents();

 private:
  // What readers see in one place, as far as is known.
  struct Contents {
    std::optional<std::size_t> hash;           // of what this process wrote
    std::optional<std::uint64_t> fingerprint;  // of what it found there
  };
  // The last write of the record, until it is known to have landed.
  struct Unconfirmed {
    std::int64_t sequence = 0;
    model::Revision revision = 0;
  };

  Contents& contents(store::Place place) { return contents_.at(static_cast<std::size_t>(place)); }
  bool shows(const store::Patch& patch);
  void load(const json::Value& object, const model::Flow& flow, const std::optional<store::WriteMark>& mark);
  void confirm();

  const std::string& writer_;
  std::optional<model::Record> record_;
  std::unique_ptr<model::VolcanoStatus> volcano_;  // only while there is no record
  KnownConditions conditions_;
  std::string unreadable_;
  bool open_ = false;  // until open(), each new version of the flow replaces the record
  bool overwritten_ = false;

  model::Revision stored_ = 0;
  std::optional<store::WriteMark> mark_;  // of the stored record
  std::optional<Unconfirmed> unconfirmed_;
  std::int64_t last_sequence_ = 0;
  std::array<Contents, 2> contents_;
};

}  // namespace jobflow::controller
