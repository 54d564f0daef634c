// Runs JobFlows: watches flows, templates and jobs, asks the planner, and carries out its answer.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/loop.hpp"
#include "jobs/wiring/helper_containers.hpp"
#include "kube/api.hpp"
#include "model/job_kind.hpp"
#include "model/topology.hpp"
#include "net/probe.hpp"

namespace jobflow::controller {

struct Options {
  std::vector<std::string> namespaces;  // empty: all
  model::TopologyLevels topology_levels;
  jobs::HelperImages images;
  std::string instance = "jobflow-operator";  // names this process in Events
  // With more reconcilers than this, the reconciler of a small flow is dropped while that flow is at rest.
  std::size_t kept_reconcilers = 64;
};

// The controller keeps nothing that the API server does not hold, so it may be destroyed at any instant. None of its
// callbacks runs after that.
class Controller {
 public:
  // Starts to fill its caches, and writes nothing.
  Controller(kube::Api& api, Loop& loop, net::NetworkProbe& network, Options options);
  ~Controller();
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;

  // Starts to act. `still_leading` is asked just before each write leaves.
  void lead(std::function<bool()> still_leading);
  // Starts and deletes nothing more, and calls `done` once every status is written. The caller bounds the wait.
  void drain(std::function<void()> done);

  // Whether every cache has been filled once.
  bool synced() const;
  // For a JobFlowTemplate, pass its model::flow_template_key() as `name`.
  bool has_template(std::string_view ns, std::string_view name) const;
  // The kind with its description, if a JobKind is known to describe it.
  std::optional<model::JobKind> describe(const model::JobKind& kind) const;
  // Empty if a JobKind describes the kind and the cluster serves it, or if that is not known yet.
  std::string why_unusable(const model::JobKind& kind) const;
  // Makes it read the JobKinds even before a flow needs one.
  void watch_kinds();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace jobflow::controller
