// How large a stored record can get. A spec is accepted only if its record will always fit.
#pragma once

#include "model/flow.hpp"
#include "model/record/record.hpp"

namespace jobflow::model {

inline constexpr std::size_t etcd_limit_bytes = 1536 * std::size_t{1024};
// The most that the operator lets a JobFlow take, which leaves a margin below etcd's limit.
inline constexpr std::size_t max_object_bytes = 1'540'000;

// The most that a flow's record can take once all its steps have run, without the details that can be left out.
std::size_t largest_record_bytes(const FlowSpec& spec);
// The bytes that this many items of the step add to the record.
std::size_t item_record_bytes(const Step& step, std::size_t items);
// The bytes that removed steps, items and edges, replaced runs and lists from outputs add to largest_record_bytes().
// The record must have the flow's steps.
std::size_t leftover_record_bytes(const Record& record, const Flow& flow);
// The bytes that these outputs, or the outputs of all runs, add to the record.
std::size_t output_bytes(const TextMap& outputs);
std::size_t output_bytes(const Record& record);

// No record that fits can hold this many RunRefs in all.
inline constexpr std::size_t max_run_refs = 200'000;

}  // namespace jobflow::model
