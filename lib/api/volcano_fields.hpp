// The fields of a status that Volcano defines.
#pragma once

#include <span>

#include "api/record_codec.hpp"

namespace jobflow::api {

// `jobs` has, for each present step, the job of its latest attempt or null. `with_map` adds Volcano's `conditions`.
void write_volcano_fields(json::Writer& out, const Record& record, std::span<const Job* const> jobs, Detail detail,
                          bool with_map);

Phase read_phase(const json::Value& status);
VolcanoStatus read_volcano_fields(const json::Value& status);
// Gives each step the history of its job from jobStatusList.
void read_histories(const json::Value& status, Record& record);

}  // namespace jobflow::api
