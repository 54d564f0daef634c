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
  std::string manager;  // the field manager that wrote it
  std::string summary;  // what it did, if that is known
  std::string spec;     // JSON text. Empty if it was too large to keep.
};

struct AttemptHistory {
  std::string step;
  std::string item;  // its label, if the step still had the item
  model::NodeId node = 0;
  model::Attempt attempt = 0;
  std::string job;
  bool was_cancelled = false;  // else it has failed
  model::Note cause;
  std::optional<model::Time> start_time;
  std::string pod;  // this and the next two are empty if no log could be saved
  std::string container;
  std::string log;  // its last bytes, which need not be UTF-8
};

// While this exists, the flow's other entries stay too.
struct FlowHistory {
  std::int64_t generation = 0;
  model::Time expires;
  std::string object;  // JSON text of the flow, with its status. Empty if it was too large to keep.
};

struct HistoryEntry {
  std::string flow;
  std::string flow_uid;
  std::string root_uid;  // of the flow at the top of its tree, with which the entry goes
  model::Time time;
  std::variant<EditHistory, AttemptHistory, FlowHistory> content;
};

// An entry that is written twice has the same name both times.
std::string name_of(const HistoryEntry& entry);
std::string encode_history_entry(const HistoryEntry& entry);
std::optional<HistoryEntry> decode_history_entry(const json::Value& object);

// The generation that a JobFlow object has now, with who wrote it and when. It has no summary.
HistoryEntry edit_of(const json::Value& flow);

}  // namespace jobflow::store
