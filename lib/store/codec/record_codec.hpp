// Reads and writes the field `record` of a status. docs/internals/formats.md describes this stored format.
#pragma once

#include "store/codec/detail.hpp"
#include "store/fields.hpp"

namespace jobflow::store {

inline constexpr std::int64_t record_format = 3;

// Names one write of a record, so that an operator process can recognise its own writes.
struct WriteMark {
  std::string writer;
  std::int64_t sequence = 0;
  bool operator==(const WriteMark&) const = default;
};

// Writes the fields of `record` into the open object. `flow` is the flow's name.
void write_record(json::Writer& out, std::string_view flow, const model::Record& record, const WriteMark& mark,
                  Detail detail, const ExplainedItems& explained = {});

// Reads a record of any format. `holder` is the status or the annotation that has the field `record`, and `status` is
// the flow's status. Throws UnreadableRecord.
model::Record read_record(const json::Value& holder, const json::Value& status, std::string_view flow);
WriteMark read_mark(const json::Value& holder);

}  // namespace jobflow::store
