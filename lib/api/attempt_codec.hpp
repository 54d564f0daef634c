// The annotation flow.volcano.sh/attempt of a job. A stored format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/job.hpp"

namespace jobflow::api {

std::string encode_attempt(const AttemptRecord& attempt);
// Empty if the text is no such record.
std::optional<AttemptRecord> decode_attempt(std::string_view text);

}  // namespace jobflow::api
