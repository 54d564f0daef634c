// Reads the nodes of a format 1 record, which lie among the fields of status.steps.
#pragma once

#include "json/json.hpp"
#include "model/record/record.hpp"

namespace jobflow::store {

// `flow` holds the fields that all formats share, which the caller has read already. Throws UnreadableRecord.
model::Record read_format_1(const json::Value& holder, const json::Value& status, std::string_view flow_name,
                            model::FlowRecord flow);

}  // namespace jobflow::store
