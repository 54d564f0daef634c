// The operator's command line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/log.hpp"
#include "jobs/wiring/helper_containers.hpp"
#include "kube/client/config.hpp"
#include "model/topology.hpp"

namespace jobflow::app {

// A port of 0 stays closed.
struct Flags {
  kube::ConfigOptions cluster;
  std::vector<std::string> namespaces;  // empty: all
  double api_qps = 0;                   // 0: no limit
  std::size_t api_burst = 100;
  model::TopologyLevels topology_levels;
  jobs::HelperImages images;

  bool leader_elect = false;
  std::string leader_elect_namespace;  // empty: the operator's own

  std::string bind_address;  // empty: all
  std::uint16_t health_port = 0;
  std::uint16_t metrics_port = 0;
  std::uint16_t webhook_port = 0;
  std::string webhook_cert_dir;  // empty: the operator makes its own certificate

  log::Level log_level = log::Level::Info;
  log::Format log_format = log::Format::Text;
};

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Returns nothing if it has printed the help or the version, so that the program should exit. Throws UsageError.
std::optional<Flags> parse_flags(int argc, const char* const* argv);

}  // namespace jobflow::app
