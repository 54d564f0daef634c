// Creates the jobs that the planner asks for, and blocks a node whose job cannot be created.
#pragma once

#include <list>

#include "controller/act/full_namespaces.hpp"
#include "controller/act/previous_pods.hpp"
#include "controller/act/workspace_claim.hpp"
#include "controller/artifacts/flow_store.hpp"
#include "controller/results/result_finder.hpp"
#include "controller/results/result_store.hpp"
#include "controller/save/record_store.hpp"
#include "controller/services.hpp"
#include "controller/sources/step_config_maps.hpp"
#include "controller/sources/template_cache.hpp"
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

  JobStarter(const FlowContext& context, Services& services, RecordStore& records, const StepConfigMaps& config_maps)
      : context_(context),
        records_(records),
        cache_(services.jobs),
        templates_(services.templates),
        full_(services.full_namespaces),
        stored_results_(services.results),
        config_maps_(config_maps),
        previous_pods_(context, services.jobs, launches_),
        workspace_(context, records),
        store_(context, records, services.stores),
        pins_(context, records, launches_),
        results_(context, launches_) {}

  LaunchTable& launches() { return launches_; }
  bool idle() const { return in_flight_ == 0; }
  bool has_nothing_to_remember() const { return launches_.all().empty() && timers_.empty(); }

  // Before a pass, once the spec, a template or the served kinds have changed. A blocked node that waits for a slot is
  // not tried, but the caches tell whether what it lacked has come.
  void review_blocks(bool spec_changed);
  // Whether a change of the templates, or of the served kinds, could lift a block.
  bool awaits_template() const { return awaits_template_; }
  bool awaits_kind() const { return awaits_kind_; }

  // Takes as many as there are slots for. `wanted_since` is when the news came that led to them.
  void start(const plan::Plan& plan, const Planned& planned, Instant wanted_since);

  bool started_all() const { return started_all_; }
  void look_for_previous_pods() { previous_pods_.look(records_.record()); }

 private:
  // One create, from its request until it is known whether the job exists.
  struct Create {
    model::Job job;  // as it was rendered
    std::int64_t generation;
    Instant wanted_since;
    bool in_refused_lane;
    std::vector<std::string> late_values;  // outputs and item values that stand in it
  };
  using CreatePtr = std::shared_ptr<const Create>;

  model::JobKind kind_of(const model::Step& step) const;
  // The step's template, ConfigMap or kind, if the cluster lacks it.
  std::optional<model::Note> find_missing(const model::Step& step);
  // Whether all that must come before the node's job is there. If not, the node is blocked or a pass follows.
  bool prepare(const model::NodeRecord& node, const model::Step& step);
  void start_one(const model::NodeRecord& node, const model::Step& step, const Planned& planned, Instant wanted_since);
  std::variant<jobs::Rendered, model::Note> render(const model::Step& step, plan::NextJob next,
                                                   std::vector<std::string>& late_values) const;
  // False if the step's files may no longer be those that go with the result.
  bool reuse(const model::NodeRecord& node, const model::Step& step, model::StepResult result, const Planned& planned);
  // The version of its JobTemplate that the step's next job is made from.
  const Template& template_for(const model::Step& step) const;
  model::TemplateDigest pinned_digest(const model::Step& step, model::TemplateDigest today) const;
  // Points into `next`.
  jobs::Order order_for(const model::Step& step, const plan::NextJob& next) const;
  std::string key_of(const model::Step& step, const plan::NextJob& next) const;
  // Its attempt fails without a job.
  void give_up(const model::NodeRecord& node, model::Note why);
  // Until review_blocks().
  void block(const model::NodeRecord& node, model::Note why);
  // For a while.
  void refuse(const model::NodeRecord& node, model::Note why);

  void on_reply(const CreatePtr& create, const kube::Response& reply, const Slot& slot);
  // Reads the job, to learn whether it is ours. `refusal` applies if there is none.
  void verify(const CreatePtr& create, const std::optional<model::Note>& refusal, const Slot& slot,
              std::uint32_t tries);
  // With no job and no refusal, the server was not reached.
  void conclude(const Create& create, const std::optional<model::Note>& refusal, const Slot& slot);
  // An earlier create that seemed lost may have made the attempt's job.
  bool has_turned_up(const Create& create) const;
  void after(Duration delay, std::function<void()> action);

  const FlowContext& context_;
  RecordStore& records_;
  JobCache& cache_;
  TemplateCache& templates_;
  FullNamespaces& full_;
  ResultStore& stored_results_;
  const StepConfigMaps& config_maps_;
  LaunchTable launches_;
  PreviousPods previous_pods_;
  WorkspaceClaim workspace_;
  FlowStore store_;
  TemplatePins pins_;
  ResultFinder results_;
  std::list<Pending> timers_;
  Backoff unreachable_;
  std::uint32_t in_flight_ = 0;
  bool awaits_template_ = false;
  bool awaits_kind_ = false;
  bool started_all_ = true;
  bool last_create_was_refused_ = false;  // once a refused create succeeds, the others need not be rare
};

}  // namespace jobflow::controller
