// How nodes, their runs and their attempts are named.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::model {

// Stays the same through edits and restarts. Stored format: a step's is the 64-bit FNV-1a hash of its name.
using NodeId = std::uint64_t;
constexpr NodeId node_id(std::string_view name) {
  NodeId id = 0xcbf29ce484222325;
  for (const char letter : name) id = (id ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return id;
}

// Counts a node's jobs from 1, and is never reused. A run goes by the number of its first attempt.
using Attempt = std::uint32_t;
// In place of a run: the node was skipped.
inline constexpr Attempt skipped = 0;

struct RunRef {
  NodeId node = 0;
  Attempt run = skipped;
  auto operator<=>(const RunRef&) const = default;
};
using RunRefs = std::vector<RunRef>;

// A run of the node at some position of a list that reader and writer both know.
struct PlacedRun {
  std::uint32_t position = 0;
  Attempt run = skipped;
  auto operator<=>(const PlacedRun&) const = default;
};

// Stored format: "3,5-9,12:2,14:0" lists positions, or ranges of them, each with its run unless that is 1.
std::string encode_ranges(std::vector<PlacedRun> runs, int base);
// Empty unless the positions rise and are below `positions`, and there are at most `most` runs.
std::optional<std::vector<PlacedRun>> decode_ranges(std::string_view text, int base, std::size_t positions,
                                                    std::size_t most);

}  // namespace jobflow::model
