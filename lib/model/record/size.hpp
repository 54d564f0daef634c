// How large a stored record can get. A spec is accepted only if its record will always fit.
#pragma once

#include "model/flow.hpp"
#include "model/record/record.hpp"

namespace jobflow::model {

inline constexpr std::size_t etcd_limit_bytes = 1536 * std::size_t{1024};
// This leaves a margin.
inline constexpr std::size_t max_object_bytes = 1'540'000;

// The most that the record of a flow takes once all its steps have run, with every detail shed.
std::size_t largest_record_bytes(const FlowSpec& spec);
// What this many items of the step add.
std::size_t item_record_bytes(const Step& step, std::size_t items);
// What removed steps, items and edges, replaced runs and lists from outputs add to the first.
// The record must have the flow's steps.
std::size_t leftover_record_bytes(const Record& record, const Flow& flow);
// What these add, or those of all runs.
std::size_t output_bytes(const TextMap& outputs);
std::size_t output_bytes(const Record& record);

// More than any record that fits can hold, of RunRefs in all.
inline constexpr std::size_t max_run_refs = 200'000;

}  // namespace jobflow::model
