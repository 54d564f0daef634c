// The process's Prometheus metrics.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <map>
#include <string>

namespace jobflow {

prometheus::Registry& metrics();
// Renders all metrics in Prometheus's text format.
std::string metrics_text();

// Each finds or creates a series that lasts as long as the process. Finding one is slow: keep the reference.
using MetricLabels = std::map<std::string, std::string>;
prometheus::Counter& counter(const std::string& name, const std::string& help, const MetricLabels& labels = {});
prometheus::Gauge& gauge(const std::string& name, const std::string& help, const MetricLabels& labels = {});
// For durations in seconds, from 100 microseconds to a minute.
prometheus::Histogram& histogram(const std::string& name, const std::string& help, const MetricLabels& labels = {});
// For durations in seconds, from a second to a week.
prometheus::Histogram& long_histogram(const std::string& name, const std::string& help, const MetricLabels& labels);

}  // namespace jobflow
