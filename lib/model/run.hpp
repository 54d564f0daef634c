// How nodes, attempts, runs and skips are identified. Stored records hold these ids and numbers, so none may change.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::model {

// 64-bit FNV-1a. To hash several texts as one, pass the hash so far as `hash`.
constexpr std::uint64_t fnv_hash(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

// Names a step or an item, and stays the same through edits and restarts.
using NodeId = std::uint64_t;

constexpr NodeId node_id(std::string_view step) {
  return fnv_hash(step);
}

// Tells the items of a step apart. Twins, the matching items of steps that `forEach.of` joins, have the same key.
using ItemKey = std::uint64_t;
// Two keys are reserved: for the step itself, and for its backlog, the node that stands for all items without their
// own.
inline constexpr ItemKey no_item = 0;
inline constexpr ItemKey backlog_key = 1;

constexpr NodeId item_id(NodeId step, ItemKey item) {
  return step ^ item;
}

// Counts a node's jobs from 1, and is never reused.
using Attempt = std::uint32_t;

// Names one run or skip of a node, and is never reused. A run has the number of its first attempt. Skips count down
// from 0, so that they use up no attempt number.
using RunNumber = std::int32_t;

constexpr RunNumber run_number(Attempt first) {
  return static_cast<RunNumber>(first);
}

constexpr bool is_skip(RunNumber number) {
  return number <= 0;
}

// A run or a skip. A node's *trace* is a list of these: what it came after.
struct RunRef {
  NodeId node = 0;
  RunNumber run = 0;

  auto operator<=>(const RunRef&) const = default;
};
using RunRefs = std::vector<RunRef>;

// In an item's trace, this id means "my twin in that step", so that all items of a step can share one trace.
constexpr NodeId twin_in(NodeId step) {
  return ~step;
}

// In the trace of a `finally` step, this stands for the end of all other steps. No step can have that name.
inline constexpr NodeId other_steps = node_id("*");

// A run or skip whose node is named by its position in a list of nodes, which is shorter to store than an id.
struct PlacedRun {
  std::uint32_t position = 0;
  RunNumber run = 0;

  auto operator<=>(const PlacedRun&) const = default;
};

// Writes a text such as "3,5-9,12:2,14:-1": positions or ranges of them, each with its run number unless that is 1.
std::string encode_ranges(std::vector<PlacedRun> runs, int base);
// Returns nothing unless the positions rise and are below `positions`, and there are at most `most` runs.
std::optional<std::vector<PlacedRun>> decode_ranges(std::string_view text, int base, std::size_t positions,
                                                    std::size_t most);

}  // namespace jobflow::model
