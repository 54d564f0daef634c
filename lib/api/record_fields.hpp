// What the writer and the reader of a status agree on: small values, and what a field means when it is left out.
#pragma once

#include "api/status.hpp"
#include "json/json.hpp"
#include "json/writer.hpp"

namespace jobflow::api {

Progress implied_progress(StepState state);
// The attempt when the field is absent. The run, when absent, is the attempt if this is 1, and else 0.
Attempt implied_attempt(Progress progress);
std::string implied_job(std::string_view flow, std::string_view step, Attempt attempt);

// "3,5-9,12:2,14:0": positions of steps, or ranges of them, each with its run unless that is 1.
std::string encode_runs(const std::vector<RunRef>& runs);
// Empty unless each position is below `steps`, and they rise.
std::optional<std::vector<RunRef>> decode_runs(std::string_view text, std::size_t steps);

// To the second. Writes nothing for no time.
void write_time(json::Writer& out, std::string_view key, std::optional<Time> time);
std::optional<Time> read_time(const json::Value& value);

}  // namespace jobflow::api
