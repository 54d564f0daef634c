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

// Tells the items of a step apart. Twins have the same one.
using ItemKey = std::uint64_t;
inline constexpr ItemKey no_item = 0;
// Stored format. Of the step itself for no_item.
constexpr NodeId item_id(NodeId step, ItemKey item) {
  return step ^ item;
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
// Stored format: in an item's RunRefs, this stands for its twin in the step. So all items can share one list.
constexpr NodeId twin_in(NodeId step) {
  return ~step;
}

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
