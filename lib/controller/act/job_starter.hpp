// Creates the jobs that the planner asks for, and blocks a step whose job cannot be created.
#pragma once

#include "controller/cache/flow_cache.hpp"
#include "controller/cache/job_cache.hpp"
#include "controller/cache/template_cache.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

inline constexpr std::string_view kind_not_served = "KindNotServed";

class JobStarter {
 public:
  JobStarter(const Context& context, FlowCache& flows, JobCache& jobs, TemplateCache& templates)
      : context_(context), flows_(flows), jobs_(jobs), templates_(templates) {}

  // Sends the create and returns the job as Creating, for the caller to add once it is done with the plan. Or blocks
  // the step.
  std::optional<model::Job> start(FlowState& state, const plan::Start& start);
  // A blocked step that waits for a slot is not tried, but the caches tell whether what it lacked has come.
  void review_blocks(FlowState& state, const plan::Plan& plan) const;

 private:
  // One create, from its request until it is known whether the job exists.
  struct Create {
    std::string owner;
    std::string ns;
    model::JobKind kind;
    std::string name;
    model::StepKey step;
    model::Attempt attempt;
    std::int64_t generation;
    Instant wanted_since;
  };

  model::JobKind kind_of(const model::Step& step) const;
  // The step's template or kind, if the cluster lacks it.
  std::optional<model::Note> find_missing(const std::string& ns, const model::Step& step) const;
  std::variant<jobs::Rendered, model::Note> render(const FlowState& state, const plan::Start& start) const;
  void on_reply(const Create& create, const kube::Response& reply);
  // Reads the job, to learn whether it is ours. `refusal` applies if there is none.
  void verify(const Create& create, const std::optional<model::Note>& refusal, std::uint32_t tries);
  // An earlier create that seemed lost may have made the attempt's job.
  bool is_recorded(const Create& create) const;
  model::Job* still_creating(const Create& create) const;
  // With no job and no refusal, the server was not reached.
  void conclude(const Create& create, const std::optional<model::Note>& refusal);

  const Context& context_;
  FlowCache& flows_;
  JobCache& jobs_;
  TemplateCache& templates_;
  std::list<Pending> timers_;
};

}  // namespace jobflow::controller
