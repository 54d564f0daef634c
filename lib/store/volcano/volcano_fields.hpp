// The fields of a status that Volcano defines.
#pragma once

#include <span>

#include "json/json.hpp"
#include "json/writer.hpp"
#include "store/codec/detail.hpp"

namespace jobflow::store {

// `with_map` adds Volcano's `conditions`, if there are jobs and room for them. Returns whether it did.
bool write_volcano_fields(json::Writer& out, const model::Record& record, const model::Status& status, Detail detail,
                          bool with_map);

model::Phase read_phase(const json::Value& status);
model::VolcanoStatus read_volcano_fields(const json::Value& status);
// Reads each job's history of phases from jobStatusList, the only place where format 1 kept it.
void read_histories(const json::Value& status, std::span<model::NodeRecord> nodes);

}  // namespace jobflow::store
