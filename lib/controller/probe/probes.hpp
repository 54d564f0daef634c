// Runs the probes that the planner waits for, and tells it which of them pass.
#pragma once

#include <deque>

#include "controller/flow_context.hpp"
#include "controller/probe/pod_cache.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class FlowProbes;

// What the probes of all flows share.
class ProbeSources {
 public:
  ProbeSources(const Context& context, net::NetworkProbe& prober);

  std::shared_ptr<PodCache> pods(const model::JobKind& kind, const std::string& ns);

  net::NetworkProbe& network;
  kube::FairShare sockets;
  std::map<FlowKey, FlowProbes*> flows;

 private:
  const Context& context_;
  std::map<std::pair<model::JobKind, std::string>, std::weak_ptr<PodCache>> caches_;
};

// The probes of one flow. What a pass does not ask for is dropped, with its watch or its connection.
class FlowProbes {
 public:
  FlowProbes(const FlowContext& context, ProbeSources& sources);
  ~FlowProbes();
  FlowProbes(const FlowProbes&) = delete;
  FlowProbes& operator=(const FlowProbes&) = delete;

  // Returns the wanted probes that are known to pass, and starts the watches and checks that the others need.
  std::set<plan::ProbeKey> passing(std::span<const plan::WantedProbe> wanted);
  // Called when a socket has become free for this flow.
  void run_soon();

 private:
  // A check of one port of one pod, which repeats until it has passed once.
  struct Check {
    net::Endpoint endpoint;
    bool passed = false;
    bool wanted = false;
    Slot socket;
    Pending pending;
  };

  bool passes(const model::Probe& probe, const model::Job& job);
  bool passes(const model::TaskStatusProbe& probe, const model::Job& job, const model::Task& task);
  bool passes(const model::PortProbe& probe, const model::Job& job, const model::Task& task);
  std::vector<const ProbedPod*> pods_of(const model::Job& job, const model::Task& task);
  bool answers(const model::PortProbe& probe, const ProbedPod& pod);
  void run_due();
  void on_result(const std::string& key, const std::string& failure);

  const FlowContext& context_;
  ProbeSources& sources_;
  std::map<model::JobKind, std::shared_ptr<PodCache>> pods_;
  std::map<std::string, Check> checks_;
  std::deque<std::string> due_;  // keys of checks that wait for a socket
  Pending turn_;
};

}  // namespace jobflow::controller
