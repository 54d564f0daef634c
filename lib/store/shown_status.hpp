// The fields that we add to a status for its readers. The operator never decides anything by them.
#pragma once

#include "json/json.hpp"
#include "json/writer.hpp"
#include "store/codec/detail.hpp"

namespace jobflow::store {

// Writes observedGeneration, state, progress, the flow's times and outputs, and its conditions. The conditions go under
// `state` with `conditions_in_state`, and otherwise beside it.
void write_summary(json::Writer& out, const model::Record& record, const model::Status& status,
                   bool conditions_in_state);

// Writes status.steps, and returns the items whose messages it has shown. `flow` is the flow's name.
ExplainedItems write_steps(json::Writer& out, std::string_view flow, const model::Record& record,
                           const model::Status& status, Detail detail);

// A hash of everything in a status but its record. It does not depend on the order of keys, or the record's format.
std::uint64_t shown_fingerprint(const json::Value& status);

}  // namespace jobflow::store
