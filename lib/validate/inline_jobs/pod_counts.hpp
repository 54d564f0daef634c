// How many pods a batch/v1 Job has, by itself or inside a JobSet.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "validate/field.hpp"

namespace jobflow::validate {

struct PodCounts {
  std::int64_t parallelism = 1;
  std::optional<std::int64_t> completions;
  std::optional<bool> indexed;  // empty without completionMode: a Job is then not indexed, but a JobSet's are
};

inline PodCounts read_pod_counts(const Field& spec) {
  constexpr std::array<std::string_view, 2> modes = {"NonIndexed", "Indexed"};
  PodCounts counts{.parallelism = spec["parallelism"].integer(0).value_or(1),
                   .completions = spec["completions"].integer(0)};
  if (const auto mode = spec["completionMode"].one_of(modes)) counts.indexed = modes.at(*mode) == "Indexed";
  return counts;
}

}  // namespace jobflow::validate
