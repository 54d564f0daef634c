// How a record names its items: by their ids, or all at once as a step's backlog.
#pragma once

#include "json/json.hpp"
#include "json/writer.hpp"
#include "model/record/record.hpp"

namespace jobflow::store {

// Writes the ids as big-endian bytes, in base 64.
std::string encode_ids(std::span<const std::uint64_t> ids);
// Throws UnreadableRecord, which names `field`.
std::vector<std::uint64_t> decode_ids(const json::Value& text, std::string_view field);

// Writes which items the backlog stands for into the object that `out` has open, in no more room than their ids take.
void write_backlog(json::Writer& out, const model::Record& record, const model::NodeRecord& backlog);
// Throws UnreadableRecord.
void read_backlog(const json::Value& fields, model::NodeRecord& backlog);

}  // namespace jobflow::store
