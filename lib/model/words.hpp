// How enumerations are spelled in a status, in the order of their values. Stored statuses hold these words.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace jobflow::model {

inline constexpr std::array<std::string_view, 8> step_state_words = {"Waiting",   "Blocked", "Pending", "Running",
                                                                     "Succeeded", "Failed",  "Skipped", "Cancelled"};
inline constexpr std::array<std::string_view, 4> phase_words = {"Pending", "Running", "Succeed", "Failed"};
inline constexpr std::array<std::string_view, 4> outcome_words = {"Succeeded", "Failed", "Stopped", "TimedOut"};
inline constexpr std::array<std::string_view, 4> halt_words = {"", "Condition", "Success", "Failure"};
inline constexpr std::array<std::string_view, 5> pod_phase_words = {"Pending", "Running", "Succeeded", "Failed",
                                                                    "Unknown"};

template <class Enum>
std::string_view word_for(Enum value, std::span<const std::string_view> words) {
  return words[static_cast<std::size_t>(value)];
}

template <class Enum>
std::optional<Enum> value_for(std::string_view word, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional(static_cast<Enum>(found - words.begin()));
}

}  // namespace jobflow::model
