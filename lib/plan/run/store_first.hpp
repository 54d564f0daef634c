// The one rule on what has to be stored before a job starts.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// Whether the node's start has to wait for a write of the record. After a crash, a new process has only the stored
// record and the jobs. A job shows its own attempt, what that came after, and whether it succeeded, so every other fact
// that the start depends on has to be stored first.
bool must_store_first(const Pass& pass, const Counters& counters, const Node& node);

}  // namespace jobflow::plan
