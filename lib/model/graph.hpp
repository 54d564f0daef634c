// The steps of a spec as a graph over their positions.
#pragma once

#include <vector>

#include "model/errors.hpp"
#include "model/spec.hpp"

namespace jobflow::model {

struct Graph {
  // For each step in the spec's order, the steps that it depends on, each once.
  std::vector<std::vector<StepIndex>> targets;
  // All steps, with targets before their dependents and `finally` steps last, and otherwise in the spec's order.
  std::vector<StepIndex> order;
  // For each step, whether it is a *handler*, which a halt spares: it is a `finally` step, waits `when: Failed` or
  // `Finished`, or follows such a step.
  std::vector<bool> handler;
  // The steps that the successPolicy names or, if it names none, all but the `finally` steps.
  std::vector<StepIndex> success_targets;
};

// Reports duplicate names, unknown targets (of steps and of policies) and cycles. The graph can be used only if it
// reports none. It takes time linear in steps plus edges, and does not recurse.
Graph build_graph(const FlowSpec& spec, Errors& errors);
bool reports_cycle(const FieldError& error);

}  // namespace jobflow::model
