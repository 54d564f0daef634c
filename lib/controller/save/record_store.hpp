// Owns one flow's record, and all that is known of what the server holds of it. It does no I/O.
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
    std::optional<store::WriteMark> mark;  // if it holds the record
  };

  // `writer` tells this process's writes from those of others, and must outlive the store.
  explicit RecordStore(const std::string& writer) : writer_(writer) {}

  // For each newer version of the flow. Loads a record that is ahead of ours, and has one that is behind written again.
  void follow(const json::Value& object, const model::Flow& flow);
  // Why the stored record cannot be used, or empty.
  const std::string& unreadable() const { return unreadable_; }

  // Before each pass. A flow with no record is adopted. Returns whether the record is another than in the last pass.
  bool open(const model::Flow& flow, const model::JobTable& jobs);
  bool is_open() const { return open_; }
  model::Record& record() { return *record_; }
  // Null if the flow has none yet.
  const model::Record* find_record() const { return record_ ? &*record_ : nullptr; }
  // Null if the record lacks the node, or there is no record.
  const model::NodeRecord* find(model::NodeId node) const { return record_ ? record_->find(node) : nullptr; }
  // As they were loaded or last written.
  KnownConditions& conditions() { return conditions_; }

  // The newest revision that the server is known to hold.
  model::Revision stored() const { return stored_; }
  bool holds(model::NodeId node) const;
  // The server holds an older record than it did.
  bool was_overwritten() const { return overwritten_; }

  // Empty if that place is up to date. The draft's mark is filled in.
  std::optional<Write> next_write(const store::Layout& layout, store::Place place, store::Draft draft);
  void sent(const Write& write);
  // Its reply has come, and `newest` unless a later version of the flow was seen first. Returns whether the server
  // holds what was written.
  bool landed(const Write& write, bool newest);
  // The CRD has changed, so what was stored may have been pruned.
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
  bool open_ = false;  // until then, each new version of the flow replaces the record
  bool overwritten_ = false;

  model::Revision stored_ = 0;
  std::optional<store::WriteMark> mark_;  // of the stored record
  std::optional<Unconfirmed> unconfirmed_;
  std::int64_t last_sequence_ = 0;
  std::array<Contents, 2> contents_;
};

}  // namespace jobflow::controller
