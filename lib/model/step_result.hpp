// What a step with `cache` has made, for any flow of its namespace to reuse.
#pragma once

#include "model/spec.hpp"

namespace jobflow::model {

inline constexpr std::string_view cached_reason = "Cached";

// A record keeps this much of a key, for the keys of later steps. A larger one keeps none of items.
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
