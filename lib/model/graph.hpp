// The steps of a spec as a graph over their positions.
#pragma once

#include <vector>

#include "model/errors.hpp"
#include "model/spec.hpp"

namespace jobflow::model {

struct Graph {
  std::vector<std::vector<StepIndex>> targets;  // for each step, in the spec's order, each target once
  std::vector<StepIndex> order;                 // targets first and `finally` steps last; else as in the spec
  std::vector<bool> handler;               // is `finally`, waits `when: Failed` or `Finished`, or follows such a step
  std::vector<StepIndex> success_targets;  // every step but `finally` ones, where the policy names none
};

// Reports duplicate names, unknown targets (of steps and of policies) and cycles. The graph is of use only if there
// are none. Linear in steps plus edges, and free of recursion.
Graph build_graph(const FlowSpec& spec, Errors& errors);
bool reports_cycle(const FieldError& error);

}  // namespace jobflow::model
