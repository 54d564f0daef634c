// Runs one flow: asks the planner, and carries out its answer. It holds no rule about flows.
#pragma once

#include "controller/act/deleter.hpp"
#include "controller/act/job_starter.hpp"
#include "controller/act/queue_mover.hpp"
#include "controller/diagnose/inspector.hpp"
#include "controller/diagnose/success_check.hpp"
#include "controller/history/attempt_logs.hpp"
#include "controller/kinds/lingering_pods.hpp"
#include "controller/kinds/pod_finalizers.hpp"
#include "controller/probe/probes.hpp"
#include "controller/results/result_store.hpp"
#include "controller/save/status_writer.hpp"
#include "controller/schedules/schedules.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

// A flow's lasting state is in the caches, so a reconciler that is at rest can be dropped and made again.
class Reconciler {
 public:
  Reconciler(Services& services, CachedFlow& cached);

  // Runs one pass. Call only once every cache is current.
  void reconcile();

  // These three ask for a pass.
  void on_change();
  // The progress of a live job can wait a little, unless a step may start while its targets run.
  void on_job_progress();
  // So can the success of an item, while many other jobs run.
  void on_item_success();
  // Call when a template or a kind that a blocked step waits for may have come.
  void retry_blocked();
  // Call when a template that the flow uses is new, or has changed.
  void on_template();

  const JobStarter& starter() const { return starter_; }
  // Whether a change of the JobKinds, or of the kinds that are served, could matter.
  bool follows_kinds() const { return kinds_.uses_described(); }
  // Whether nothing would be lost if the reconciler were dropped.
  bool at_rest() const;
  // Whether the status is written and no create is in flight, which is what a shutdown waits for.
  bool idle() const { return writer_.idle() && starter_.idle(); }

 private:
  std::optional<model::Note> obstacle() const;
  // False if the pass has to wait for a first list of something that the spec names.
  bool take_in_spec();
  void await_lists();
  std::vector<model::NodeId> gather_changes();
  void store_results(const plan::Plan& plan);
  void report(const plan::Plan& plan, std::int64_t generation_before, model::Phase phase_before);
  void save_edits(const plan::Plan& plan, bool edited);
  void delete_jobs(const plan::Plan& plan, std::span<const model::NodeId> changed);
  void delete_flow();
  void act(const plan::Inputs& inputs, const plan::Plan& plan);
  void inspect(std::span<const model::NodeId> changed, const plan::Plan& plan);
  void update_probes(const plan::Plan& plan);
  void forget_gone_jobs(std::span<const model::NodeId> changed);

  Services& services_;
  CachedFlow& cached_;
  const FlowContext context_;
  model::JobTable& jobs_;
  plan::Planner planner_;
  FlowEvents events_;
  StatusWriter writer_;
  StepConfigMaps config_maps_;
  FlowKinds kinds_;
  ChildFlows children_;
  JobStarter starter_;
  JobReader reader_;
  Deleter deleter_;
  QueueMover mover_;
  SuccessCheck successes_;
  HeldPods held_pods_;
  LingeringPods lingering_;
  AttemptLogs logs_;
  std::unique_ptr<Inspector> inspector_;  // null while it would be idle
  std::unique_ptr<FlowProbes> probes_;    // null while none is wanted
  std::set<plan::ProbeKey> passing_probes_;
  std::vector<model::NodeId> probed_anew_;
  std::vector<model::NodeId> with_gone_jobs_;
  // When the oldest change came whose starts have not all been sent.
  std::optional<Instant> news_since_;
  std::optional<Instant> held_up_since_;  // set while passes wait for a list
  std::uint32_t decodes_ = 0;             // CachedFlow::decodes when the planner was last made
  bool spec_changed_ = false;             // since the last pass
  bool blocks_may_have_lifted_ = false;
  bool templates_changed_ = false;
  bool has_overlapping_steps_ = false;
  bool has_many_live_jobs_ = false;
  bool has_actions_ = true;
};

}  // namespace jobflow::controller
