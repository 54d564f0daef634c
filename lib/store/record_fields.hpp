// What the writer and the reader of a status agree on: small values, and what a field means when it is left out.
#pragma once

#include "json/json.hpp"
#include "json/writer.hpp"
#include "model/status.hpp"

namespace jobflow::store {

model::Progress implied_progress(model::StepState state);
// The attempt when the field is absent. The run, when absent, is the attempt if this is 1, and else 0.
model::Attempt implied_attempt(model::Progress progress);
std::string implied_job(std::string_view flow, std::string_view step, model::Attempt attempt);

// "3,5-9,12:2,14:0": positions of steps, or ranges of them, each with its run unless that is 1.
std::string encode_runs(const std::vector<model::RunRef>& runs);
// Empty unless each position is below `steps`, and they rise.
std::optional<std::vector<model::RunRef>> decode_runs(std::string_view text, std::size_t steps);

// To the second. Writes nothing for no time.
void write_time(json::Writer& out, std::string_view key, std::optional<model::Time> time);
std::optional<model::Time> read_time(const json::Value& value);

}  // namespace jobflow::store
