// Locks, which limit how many steps of a namespace's flows run at once.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace jobflow::model {

// For each lock's name, how many holders it may have at once.
using LockLimits = std::map<std::string, std::uint32_t>;

// The locks that one step or item holds, or asks for. Its job and its pods carry this in an annotation.
struct LockClaim {
  std::string holder;  // the same for every attempt of the node, and for everything inside its sub-flow
  std::string flow;    // `flow` and `step` serve only to name the holder in messages
  std::string step;
  LockLimits limits;

  bool operator==(const LockClaim&) const = default;
};

}  // namespace jobflow::model
