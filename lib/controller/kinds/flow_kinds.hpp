// The kinds that one flow's jobs have beside the built-in ones. The operator watches such a kind only while a flow uses
// it. So the record lists each before its first job is created, or a restart after an edit could overlook that job.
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

  // Once the spec, the record or a description has changed. Opens the watches that the flow needs.
  void review();
  // Whether a pass has to wait for a first list. One follows then.
  bool is_awaited() const { return awaited_until_.has_value(); }
  // What to tell the flow's users, once that has taken long.
  std::optional<model::Note> why_overdue() const;
  bool uses_described() const { return uses_described_; }

  // What the step's next job is written as. A bare pod is written as a batch/v1 Job.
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
