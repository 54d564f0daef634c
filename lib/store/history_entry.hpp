// A HistoryEntry object: one edit of a flow, one attempt that did not succeed, or a flow that has been deleted. A
// stored format.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "json/json.hpp"
#include "model/reasons.hpp"
#include "model/spec.hpp"

namespace jobflow::store {

// One generation of a spec.
struct EditHistory {
  std::int64_t generation = 0;
  std::string manager;  // the field manager that wrote the spec
  std::string summary;  // what the edit did, if that is known
  std::string spec;     // JSON text. Empty if it was too large to keep.
};

struct AttemptHistory {
  std::string step;
  std::string item;  // its label, if the step still had the item
  model::NodeId node = 0;
  model::Attempt attempt = 0;
  std::string job;
  bool was_cancelled = false;  // if false, the attempt failed
  model::Note cause;
  std::optional<model::Time> start_time;
  std::string pod;  // `pod`, `container` and `log` are empty if no log could be saved
  std::string container;
  std::string log;  // the last bytes of the log, which need not be UTF-8
};

// A flow that has been deleted. While this entry exists, the flow's other entries are kept too.
struct FlowHistory {
  std::int64_t generation = 0;
  model::Time expires;
  std::string object;  // JSON text of the flow, with its status. Empty if it was too large to keep.
};

struct HistoryEntry {
  std::string flow;
  std::string flow_uid;
  std::string root_uid;  // the UID of the flow at the top of its tree; the entry is kept as long as that flow's are
  model::Time time;
  std::variant<EditHistory, AttemptHistory, FlowHistory> content;
};

// The name follows from what the entry is about, so writing an entry twice makes only one object.
std::string name_of(const HistoryEntry& entry);
std::string encode_history_entry(const HistoryEntry& entry);
std::optional<HistoryEntry> decode_history_entry(const json::Value& object);

}  // namespace jobflow::store
