// The annotation flow.volcano.sh/attempt of a job. A stored format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/job.hpp"

namespace jobflow::jobs {

std::string encode_attempt(const model::AttemptRecord& attempt);
// Empty if the text is no such record.
std::optional<model::AttemptRecord> decode_attempt(std::string_view text);

}  // namespace jobflow::jobs
