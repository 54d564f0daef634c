// Tracks the kinds of job, other than the built-in ones, that one flow uses. The operator watches such a kind only
// while a flow uses it. So the record lists each kind before its first job is created, or a restart after an edit could
// overlook that job.
#pragma once

#include "controller/cache/job_cache.hpp"
#include "controller/flow_context.hpp"
#include "controller/kinds/described_kinds.hpp"
#include "controller/save/record_store.hpp"

namespace jobflow::controller {

class FlowKinds {
 public:
  FlowKinds(const FlowContext& context, RecordStore& records, DescribedKinds& described, JobCache& cache)
      : context_(context), records_(records), described_(described), cache_(cache) {}

  // Opens the watches that the flow needs. Call whenever the spec, the record or a JobKind has changed.
  void review();
  // Whether passes must wait until a kind has been listed. The flow is woken when it has.
  bool is_awaited() const { return awaited_until_.has_value(); }
  // Returns a note for the flow's users once that wait has taken long.
  std::optional<model::Note> why_overdue() const;
  bool uses_described() const { return uses_described_; }

  // Returns the kind that the step's next job is rendered as. A bare pod is rendered as a batch/v1 Job.
  model::JobKind of(const model::Step& step) const;
  // Why the step cannot have such a job at present.
  std::optional<model::Note> obstacle(const model::Step& step) const;
  // Whether the stored record lists the step's kind. If not, it will after the next write.
  bool ensure_stored(const model::Step& step);

 private:
  bool goes_on_waiting(bool has_had_jobs);

  const FlowContext& context_;
  RecordStore& records_;
  DescribedKinds& described_;
  JobCache& cache_;
  model::Revision listed_at_ = 0;
  std::optional<Instant> awaited_until_;
  bool uses_described_ = false;
};

}  // namespace jobflow::controller
