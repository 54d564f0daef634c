// The process's Prometheus metrics.
#pragma once

#include <prometheus/registry.h>

#include <string>

namespace jobflow::kube {

prometheus::Registry& metrics();
// In Prometheus's text format.
std::string metrics_text();

}  // namespace jobflow::kube
