// Times and durations as Kubernetes spells them.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace jobflow {

std::string format_time(std::chrono::sys_seconds time);
// Writes exactly six fraction digits, as a MicroTime field demands.
std::string format_micro_time(std::chrono::system_clock::time_point time);
// Reads RFC 3339 with any offset, and drops a fraction of a second.
std::optional<std::chrono::sys_seconds> parse_time(std::string_view text);

// Reads Go's form, such as "1h2m3.5s". A negative duration, or one past Go's limit of 292 years, is refused.
std::optional<std::chrono::milliseconds> parse_duration(std::string_view text);
std::string format_duration(std::chrono::seconds duration);

}  // namespace jobflow
