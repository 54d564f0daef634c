// Bringing a flow back from a backup. No client can create an object together with its status, so a restored flow is
// marked, and the operator waits until the status has followed.
#pragma once

#include <optional>

#include "json/json.hpp"
#include "model/reasons.hpp"
#include "store/volcano/layout.hpp"

namespace jobflow::store {

bool is_restored_by_velero(const json::Value& object);
// Whether the plugin or Velero has marked the object as restored.
bool is_restored(const json::Value& object);

// Whether the flow has a record, or a status of Volcano's, that says what has run.
bool has_history(const json::Value& flow);

// Why the flow must not start yet, if it was restored and still lacks its history.
std::optional<model::Note> awaited_restore(const json::Value& flow);

struct HistoryPatch {
  Place place = Place::Status;
  json::Document body;  // a merge patch
};
// Returns the write that copies what has run from `saved` to `created`. has_history(saved) must be true.
HistoryPatch restore_history(const json::Value& saved, const json::Value& created);

}  // namespace jobflow::store
