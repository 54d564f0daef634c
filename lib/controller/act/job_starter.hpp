// Takes each node that the planner would start through all that must come before its job: its sources, volumes and
// locks, the pods of its last attempt, and a stored result. It blocks a node that cannot go on.
#pragma once

#include <functional>

#include "controller/act/job_creator.hpp"
#include "controller/act/previous_pods.hpp"
#include "controller/act/workspace_claim.hpp"
#include "controller/artifacts/flow_store.hpp"
#include "controller/kinds/child_flows.hpp"
#include "controller/kinds/flow_kinds.hpp"
#include "controller/locks/flow_locks.hpp"
#include "controller/results/result_finder.hpp"
#include "controller/results/result_store.hpp"
#include "controller/services.hpp"
#include "controller/sources/step_config_maps.hpp"
#include "controller/sources/template_pins.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

class JobStarter {
 public:
  // The planner, after the pass that named the starts.
  struct Planned {
    std::function<plan::NextJob(model::NodeId)> next_job;
    std::function<void(model::NodeId, const model::StepResult&)> reuse;
  };

  // The parts of the flow's reconciler that it asks.
  struct Neighbours {
    const StepConfigMaps& config_maps;
    FlowKinds& kinds;
    const ChildFlows& children;
  };

  JobStarter(const FlowContext& context, Services& services, RecordStore& records, Neighbours neighbours);

  LaunchTable& launches() { return launches_; }
  FlowLocks& locks() { return locks_; }
  bool idle() const { return creator_.idle(); }
  bool has_nothing_to_remember() const { return launches_.all().empty() && creator_.has_no_timers() && locks_.idle(); }

  // Before a pass, once the spec, a template or the served kinds have changed. A blocked node that waits for a slot is
  // not tried, but the caches tell whether what it lacked has come.
  void review_blocks(bool spec_changed);
  // Whether a change of the templates, or of the served kinds, could lift a block.
  bool awaits_template() const { return awaits_template_; }
  bool awaits_kind() const { return awaits_kind_; }

  // Takes as many as there are slots for. `wanted_since` is when the news came that led to them.
  void start(const plan::Plan& plan, const Planned& planned, Instant wanted_since);
  bool started_all() const { return started_all_; }
  // Whether one of them waits until the record is stored.
  bool awaits_save() const { return awaits_save_; }
  void look_for_previous_pods() { previous_pods_.look(records_.record()); }

 private:
  // The step's template, ConfigMap or kind, if the cluster lacks it.
  std::optional<model::Note> find_missing(const model::Step& step);
  // Each returns whether the node may go on. If not, it is blocked or a pass follows.
  bool prepare(const model::NodeRecord& node, const model::Step& step);
  bool take_locks(const model::NodeRecord& node, const model::Step& step, const Planned& planned);

  void start_one(const model::NodeRecord& node, const model::Step& step, const Planned& planned, Instant wanted_since);
  void create(const model::NodeRecord& node, const model::Step& step, plan::NextJob next, JobCreator::Turn turn);
  // False if the step's files may no longer be those that go with the result.
  bool reuse(const model::NodeRecord& node, const model::Step& step, model::StepResult result, const Planned& planned);

  // The version of its template that the step's next job is made from.
  const Template& template_for(const model::Step& step) const;
  model::TemplateDigest pinned_digest(const model::Step& step, model::TemplateDigest today) const;
  // Points into `next`.
  jobs::Order order_for(const model::Step& step, const plan::NextJob& next) const;
  std::string key_of(const model::Step& step, const plan::NextJob& next) const;
  // Until review_blocks().
  void block(const model::NodeRecord& node, model::Note why);

  const FlowContext& context_;
  RecordStore& records_;
  JobCache& cache_;
  TemplateCache& templates_;
  ResultStore& stored_results_;
  const Neighbours neighbours_;
  LaunchTable launches_;
  PreviousPods previous_pods_;
  WorkspaceClaim workspace_;
  FlowStore store_;
  TemplatePins pins_;
  ResultFinder results_;
  FlowLocks locks_;
  JobCreator creator_;
  bool awaits_template_ = false;
  bool awaits_kind_ = false;
  bool awaits_save_ = false;
  bool started_all_ = true;
};

}  // namespace jobflow::controller
