// Reads a JobFlow's status and record, whichever CRD and release they were written under.
#pragma once

#include "model/flow.hpp"
#include "store/codec/record_codec.hpp"

namespace jobflow::store {

// All these functions throw UnreadableRecord.
model::StoredStatus read_status(const json::Value& object);
// Reads the status for the operator to act on. If the record follows this very generation of `flow`, each run whose
// definition is inexact (see model::Definition) gets that of its step.
model::StoredStatus read_status(const json::Value& object, const model::Flow& flow);
// The mark of the record that read_status() would give, if there is one.
std::optional<WriteMark> read_write_mark(const json::Value& object);

}  // namespace jobflow::store
