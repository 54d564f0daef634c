// Whether a node may start: first by its step's targets, then by its twin, then by its `if`.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// Judges a step that has one job, or what all the items of a step have in common.
Verdict judge_step(const Pass& pass, const Counters& counters, const Group& group);
// Judges an item or a backlog. `of_step` is the result of judge_step() for its step.
Verdict judge_item(const Pass& pass, const Counters& counters, const Node& item, const Verdict& of_step);

// The last part of judge_step(), for a step whose targets let it start. If the `if` cannot compare a value, the verdict
// is Holds, so that the start then fails with an error about that value.
Verdict judge_step_if(const Pass& pass, const Counters& counters, const Group& group);

bool has_item_if(const model::Step& step);

// A hash that changes with each edit that changes the meaning of the step's `if`. It is never 0. Records hold it, so
// the way it is computed must not change.
std::uint32_t digest_of_if(const Pass& pass, const model::Step& step);

}  // namespace jobflow::plan
