// The rules by which the first phase takes runs and skips away. Each has a file of its own.
#pragma once

#include "plan/stale/walk.hpp"

namespace jobflow::plan {

// forced_reruns.cpp: raising `rerun` or `retry`, and mending a step that has failed, rerun it under every policy.
void force_reruns(Walk& walk, const Group& group);

// stale_traces.cpp: a run or skip is stale unless it came after valid runs or skips of the nodes that it needs.
Mark judge_trace(Walk& walk, const Node& node);
// Whether the node came after the present runs or skips of the nodes that it needs, even if those are outdated.
bool has_whole_trace(const Pass& pass, const Node& node);

// stale_runs.cpp: a run is also stale if its definition has changed. The update policy says whether it then goes.
void judge_run(Walk& walk, const Node& node);
// Records whether a run or skip that was kept is outdated. Call this after the last walk.
void mark_if_outdated(Walk& walk, const Node& node);

// stale_skips.cpp: a skip or a cancellation holds as long as its cause does.
bool skip_holds(Walk& walk, const Node& node);

// stale_conclusions.cpp: a step that fans out keeps its outcome as long as its items still lead to that outcome.
void judge_conclusion(Walk& walk, const Group& group);

// finally_steps.cpp: a `finally` step comes after the end of all other steps, which has a number as a run does.
void note_if_flow_reopens(Walk& walk);
void follow_other_steps(Walk& walk, const Node& node);

}  // namespace jobflow::plan
