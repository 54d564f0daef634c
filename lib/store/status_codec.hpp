// A flow's status and record as JSON, under each of the three CRDs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/status.hpp"
#include "store/record_codec.hpp"

namespace jobflow::store {

enum class Dialect : std::uint8_t {
  Standard,       // status.conditions is the standard list
  BesideVolcano,  // it is Volcano's map, and the list is status.state.conditions
  Stock,          // only Volcano's fields are kept, so the record is an annotation
};

struct StoredStatus {
  std::optional<model::Record> record;
  model::Status status;
  model::VolcanoStatus volcano;
};

// Reads a whole JobFlow object, whichever CRD it was written under. Throws UnreadableRecord.
StoredStatus read_status(const json::Value& flow);

// Names one write of a record, so that an operator knows its own.
struct WriteMark {
  std::string writer;
  std::int64_t sequence = 0;

  bool operator==(const WriteMark&) const = default;
};
// The mark of the record that read_status() would give, if there is one. Throws UnreadableRecord.
std::optional<WriteMark> read_write_mark(const json::Value& flow);

// Neither text holds a write mark.
struct EncodedStatus {
  std::string status;
  std::string annotation;  // on the stock CRD only
};

// `jobs` has, for each present step, the job of its latest attempt or null. Sheds detail until the flow fits in etcd.
EncodedStatus encode_status(const model::Flow& flow, const model::Record& record, const model::Status& status,
                            std::span<const model::Job* const> jobs, Dialect dialect);
// `encoded` is whichever of the two texts holds the record.
std::string with_write_mark(std::string encoded, const WriteMark& mark);
// Equal for a status or an annotation as it was encoded and as it is stored, with a write mark or without.
std::uint64_t content_fingerprint(const json::Value& encoded);

}  // namespace jobflow::store
