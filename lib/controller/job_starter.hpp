// Creates the jobs that the planner asks for, and blocks a step whose job cannot be created.
#pragma once

#include "controller/flow_cache.hpp"
#include "controller/job_cache.hpp"
#include "controller/template_cache.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

inline constexpr std::string_view kind_not_served = "KindNotServed";

class JobStarter {
 public:
  JobStarter(const Context& context, FlowCache& flows, JobCache& jobs, TemplateCache& templates)
      : context_(context), flows_(flows), jobs_(jobs), templates_(templates) {}

  // Sends the create and returns the job as Creating, for the caller to add once it is done with the plan. Or blocks
  // the step.
  std::optional<api::Job> start(FlowState& state, const plan::Start& start);
  // A blocked step that waits for a slot is not tried, but the caches tell whether what it lacked has come.
  void review_blocks(FlowState& state, const plan::Plan& plan) const;

 private:
  // One create, from its request until it is known whether the job exists.
  struct Create {
    std::string owner;
    std::string ns;
    api::JobKind kind;
    std::string name;
    api::StepKey step;
    api::Attempt attempt;
    std::int64_t generation;
    kube::Instant wanted_since;
  };

  api::JobKind kind_of(const api::Step& step) const;
  // The step's template or kind, if the cluster lacks it.
  std::optional<api::Note> find_missing(const std::string& ns, const api::Step& step) const;
  std::variant<jobs::Rendered, api::Note> render(const FlowState& state, const plan::Start& start) const;
  void on_reply(const Create& create, const kube::Response& reply);
  // Reads the job, to learn whether it is ours. `refusal` applies if there is none.
  void verify(const Create& create, const std::optional<api::Note>& refusal, std::uint32_t tries);
  // An earlier create that seemed lost may have made the attempt's job.
  bool is_recorded(const Create& create) const;
  api::Job* still_creating(const Create& create) const;
  // With no job and no refusal, the server was not reached.
  void conclude(const Create& create, const std::optional<api::Note>& refusal);

  const Context& context_;
  FlowCache& flows_;
  JobCache& jobs_;
  TemplateCache& templates_;
  std::list<kube::Pending> timers_;
};

}  // namespace jobflow::controller
