// The fields of a status that Volcano defines.
#pragma once

#include <span>

#include "store/record_codec.hpp"

namespace jobflow::store {

// `jobs` has, for each present step, the job of its latest attempt or null. `with_map` adds Volcano's `conditions`.
void write_volcano_fields(json::Writer& out, const model::Record& record, std::span<const model::Job* const> jobs,
                          Detail detail, bool with_map);

model::Phase read_phase(const json::Value& status);
model::VolcanoStatus read_volcano_fields(const json::Value& status);
// Gives each step the history of its job from jobStatusList.
void read_histories(const json::Value& status, model::Record& record);

}  // namespace jobflow::store
