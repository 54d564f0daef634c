// Turns a `topologyConstraint` into pod affinity, so that the pods of a flow or a step run close together.
#pragma once

#include "jobs/jobs.hpp"

namespace jobflow::jobs {

// Labels a pod template and adds affinity terms for the flow's and the step's domain, beside any that it has.
// Throws CannotConvert for a domain that has no node label.
void pack_pods(json::Editor pod_template, const Order& order);

}  // namespace jobflow::jobs
