// What a step with `cache` has made, for any flow of its namespace to reuse.
#pragma once

#include "model/spec.hpp"

namespace jobflow::model {

inline constexpr std::string_view cached_reason = "Cached";

// A record keeps this many characters of a run's cache key, from which the keys of later steps are made. To save room,
// a record with more than max_nodes_with_keys nodes keeps no keys for items.
inline constexpr std::size_t recorded_key_length = 24;
inline constexpr std::size_t max_nodes_with_keys = 10'000;

struct StepResult {
  std::string key;
  TextMap outputs;  // with the places of its artifacts
  std::string flow;
  std::string step;
  Time time;
  Time expires;
  std::string attempt;  // names the attempt that made the result, or the last one of that step to reuse it
};

}  // namespace jobflow::model
