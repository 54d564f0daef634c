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
  // The calls back into the planner, which hold for the pass that named the starts.
  struct Planned {
    std::function<plan::NextJob(model::NodeId)> next_job;
    std::function<void(model::NodeId, const model::StepResult&)> reuse;
  };

  // The other parts of the flow's reconciler that the starter consults.
  struct Neighbours {
    const StepConfigMaps& config_maps;
    FlowKinds& kinds;
    const ChildFlows& children;
  };

  JobStarter(const FlowContext& context, Services& services, RecordStore& records, Neighbours neighbours);

  LaunchTable& launches() { return launches_; }
  FlowLocks& locks() { return locks_; }
  bool idle() const { return creator_.idle(); }
  bool has_nothing_to_remember() const {
    return launches_.all().empty() && creator_.has_no_timers() && locks_.idle() && !creator_.may_have_unseen_jobs();
  }
  Instant unseen_jobs_until() const { return creator_.unseen_until(); }

  // Lifts the blocks whose cause may be gone. Call before a pass if the spec, a template or the served kinds have
  // changed. It goes by the caches, so that a node which still waits for a slot does not show an old block.
  void review_blocks(bool spec_changed);
  // Whether a change of the templates, or of the served kinds, could lift a block.
  bool awaits_template() const { return awaits_template_; }
  bool awaits_kind() const { return awaits_kind_; }

  // Starts as many of the plan's nodes as there are slots for. `wanted_since` is the time of the change that let them
  // start, for the metric of the start delay.
  void start(const plan::Plan& plan, const Planned& planned, Instant wanted_since);
  bool started_all() const { return started_all_; }
  // Whether a start waits until the record is stored.
  bool awaits_save() const { return awaits_save_; }
  void look_for_previous_pods() { previous_pods_.look(records_.record()); }

 private:
  // Says which template, ConfigMap or kind the step needs and the cluster lacks, if any.
  std::optional<model::Note> find_missing(const model::Step& step);
  // Each returns whether the node may go on. If not, it is blocked or a pass follows.
  bool prepare(const model::NodeRecord& node, const model::Step& step);
  bool take_locks(const model::NodeRecord& node, const model::Step& step, const Planned& planned);

  void start_one(const model::NodeRecord& node, const model::Step& step, const Planned& planned, Instant wanted_since);
  void create(const model::NodeRecord& node, const model::Step& step, plan::NextJob next, JobCreator::Turn turn);
  // Takes a cached result in place of a job. Returns false if the step's files on a shared volume may no longer be
  // those that go with the result.
  bool reuse(const model::NodeRecord& node, const model::Step& step, model::StepResult result, const Planned& planned);

  // The version of its template that the step's next job is made from.
  const Template& template_for(const model::Step& step) const;
  model::TemplateDigest pinned_digest(const model::Step& step, model::TemplateDigest today) const;
  // The order points into `next`, which must outlive it.
  jobs::Order order_for(const model::Step& step, const plan::NextJob& next) const;
  std::string key_of(const model::Step& step, const plan::NextJob& next) const;
  // Blocks the node until the next review_blocks().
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
