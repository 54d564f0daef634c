// The record as the fields `steps` and `record` of a status. A stored format: docs/formats.md describes it.
#pragma once

#include <stdexcept>

#include "json/json.hpp"
#include "json/writer.hpp"
#include "model/status.hpp"

namespace jobflow::store {

inline constexpr std::int64_t record_format = 1;

struct UnreadableRecord : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Each level sheds more of what is only for readers.
enum class Detail : std::uint8_t {
  Full,
  Brief,  // no histories, and no words on steps that just wait for their targets
  Lean,   // no jobStatusList, no times of steps, and messages only for the first few troubles
  Bare,   // no job lists, and nothing that can be derived
};

// Writes `record` last, and leaves room at its end for a write mark. `uid` is stored unless it is empty.
void write_record(json::Writer& out, std::string_view flow_name, std::string_view uid, const model::Record& record,
                  const std::vector<model::StepStatus>& steps, Detail detail);

// `holder` is what write_record() wrote into. Throws UnreadableRecord.
model::Record read_record(const json::Value& holder, std::string_view flow_name, std::vector<model::StepStatus>& steps);

}  // namespace jobflow::store
