#include "base/metrics.hpp"

#include <prometheus/text_serializer.h>

namespace jobflow {

prometheus::Registry& metrics() {
  static prometheus::Registry registry;
  return registry;
}

std::string metrics_text() {
  return prometheus::TextSerializer().Serialize(metrics().Collect());
}

prometheus::Counter& counter(const std::string& name, const std::string& help, const MetricLabels& labels) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(metrics()).Add(labels);
}

prometheus::Gauge& gauge(const std::string& name, const std::string& help, const MetricLabels& labels) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(metrics()).Add(labels);
}

prometheus::Histogram& histogram(const std::string& name, const std::string& help, const MetricLabels& labels) {
  const prometheus::Histogram::BucketBoundaries seconds{0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                                        0.5,    1,     2.5,   5,    10,    30,   60};
  return prometheus::BuildHistogram().Name(name).Help(help).Register(metrics()).Add(labels, seconds);
}

prometheus::Histogram& long_histogram(const std::string& name, const std::string& help, const MetricLabels& labels) {
  const prometheus::Histogram::BucketBoundaries seconds{1,    5,    15,     60,     300,    900,
                                                        1800, 3600, 14'400, 43'200, 86'400, 604'800};
  return prometheus::BuildHistogram().Name(name).Help(help).Register(metrics()).Add(labels, seconds);
}

}  // namespace jobflow
