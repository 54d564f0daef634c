// One pass over one flow: asks the planner, and carries out its answer. It holds no rule about flows.
#pragma once

#include "controller/act/deleter.hpp"
#include "controller/act/job_reader.hpp"
#include "controller/act/job_starter.hpp"
#include "controller/probe/probes.hpp"
#include "controller/save/status_writer.hpp"

namespace jobflow::controller {

class Reconciler {
 public:
  Reconciler(const Context& context, FlowCache& flows, JobCache& jobs, TemplateCache& templates, InstalledCrd& crd,
             net::NetworkProbe& network);

  // For a flow that this process runs, once every cache is current.
  void reconcile(FlowState& state);
  // From now on passes only store the status.
  void drain() { draining_ = true; }
  // How long news of this flow should wait for a pass, so that a large flow takes its news in batches.
  Duration pace(const FlowState& state) const;

 private:
  void prepare_record(FlowState& state, const FlowJobs& jobs) const;
  plan::Plan make_plan(FlowState& state, const FlowJobs& jobs);
  void act(FlowState& state, FlowJobs& jobs, const plan::Plan& plan, std::vector<model::Job>& creating);
  void schedule_next(FlowState& state, const plan::Plan& plan) const;

  const Context& context_;
  InstalledCrd& crd_;
  JobCache& jobs_;
  kube::EventRecorder events_;
  ProbeSources probe_sources_;
  JobStarter starter_;
  JobReader reader_;
  Deleter deleter_;
  StatusWriter writer_;
  bool draining_ = false;
};

}  // namespace jobflow::controller
