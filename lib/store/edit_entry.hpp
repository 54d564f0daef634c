// Makes the history entry for a JobFlow's present generation, and finds out from its managedFields who wrote it and
// when. The entry's summary is left empty.
#pragma once

#include "store/history_entry.hpp"

namespace jobflow::store {

// For a flow of which no earlier generation is known.
HistoryEntry edit_of(const json::Value& flow);
// `before` is the entry of an earlier generation, and `now` stands in for a time that the server did not note.
HistoryEntry edit_of(const json::Value& flow, const HistoryEntry& before, model::Time now);

}  // namespace jobflow::store
