// Answers the planner's questions about probes from what is known, and sets off whatever is needed to know more.
#pragma once

#include <map>

#include "controller/probe/pod_cache.hpp"
#include "model/flow.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

// What the probes of all flows share.
class ProbeSources {
 public:
  ProbeSources(const Context& shared, net::NetworkProbe& prober) : context(shared), network(prober) {}

  std::shared_ptr<PodCache> pods(model::JobKind kind, const std::string& ns);

  const Context& context;
  net::NetworkProbe& network;

 private:
  std::map<std::pair<model::JobKind, std::string>, std::weak_ptr<PodCache>> caches_;
};

// The probes of one flow. What a pass does not ask about is dropped, with its watch or its connection.
class FlowProbes {
 public:
  FlowProbes(ProbeSources& sources, const model::Metadata& flow) : sources_(sources), owner_(flow.uid), ns_(flow.ns) {}

  plan::Probed ask(const model::Probe& probe, const model::Job& target);
  // Returns whether anything is left.
  bool end_pass();

 private:
  // Repeats until it has passed once.
  struct Check {
    net::Endpoint endpoint;
    bool passed = false;
    bool asked = false;
    Pending pending;
  };

  std::vector<const Pod*> pods_of(const model::Job& job, const model::Task& task);
  bool passes(const model::TaskStatusProbe& probe, const model::Job& job, const model::Task& task);
  bool passes(const model::PortProbe& probe, const model::Job& job, const model::Task& task);
  bool answers(const model::PortProbe& probe, const Pod& pod);
  void run(Check& check);

  ProbeSources& sources_;
  std::string owner_;
  std::string ns_;
  std::map<model::JobKind, std::shared_ptr<PodCache>> pods_;
  std::map<model::JobKind, std::shared_ptr<PodCache>> pods_of_last_pass_;
  std::map<std::string, Check> checks_;
};

}  // namespace jobflow::controller
