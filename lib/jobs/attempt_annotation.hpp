// Writes and reads a job's annotation flow.volcano.sh/attempt, from which the operator can rebuild the attempt's record
// after a crash. The text is a stored format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/job.hpp"

namespace jobflow::jobs {

std::string encode_attempt(const model::AttemptRecord& attempt);
std::optional<model::AttemptRecord> decode_attempt(std::string_view text);

}  // namespace jobflow::jobs
