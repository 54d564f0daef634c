// Answers the planner's questions about probes from what is known, and sets off whatever is needed to know more.
#pragma once

#include <map>

#include "api/flow.hpp"
#include "controller/pod_cache.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

// What the probes of all flows share.
class ProbeSources {
 public:
  ProbeSources(const Context& shared, kube::NetworkProbe& prober) : context(shared), network(prober) {}

  std::shared_ptr<PodCache> pods(api::JobKind kind, const std::string& ns);

  const Context& context;
  kube::NetworkProbe& network;

 private:
  std::map<std::pair<api::JobKind, std::string>, std::weak_ptr<PodCache>> caches_;
};

// The probes of one flow. What a pass does not ask about is dropped, with its watch or its connection.
class FlowProbes {
 public:
  FlowProbes(ProbeSources& sources, const api::Metadata& flow) : sources_(sources), owner_(flow.uid), ns_(flow.ns) {}

  plan::Probed ask(const api::Probe& probe, const api::Job& target);
  // Returns whether anything is left.
  bool end_pass();

 private:
  // Repeats until it has passed once.
  struct Check {
    kube::Endpoint endpoint;
    bool passed = false;
    bool asked = false;
    kube::Pending pending;
  };

  std::vector<const Pod*> pods_of(const api::Job& job, const api::Task& task);
  bool passes(const api::TaskStatusProbe& probe, const api::Job& job, const api::Task& task);
  bool passes(const api::PortProbe& probe, const api::Job& job, const api::Task& task);
  bool answers(const api::PortProbe& probe, const Pod& pod);
  void run(Check& check);

  ProbeSources& sources_;
  std::string owner_;
  std::string ns_;
  std::map<api::JobKind, std::shared_ptr<PodCache>> pods_;
  std::map<api::JobKind, std::shared_ptr<PodCache>> pods_of_last_pass_;
  std::map<std::string, Check> checks_;
};

}  // namespace jobflow::controller
