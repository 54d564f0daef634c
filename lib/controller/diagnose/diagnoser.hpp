// Finds out what one flow's jobs are stuck on. It looks only at late jobs, which have lacked ready pods for some
// seconds, so a healthy flow costs no requests.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "controller/diagnose/symptom_watch.hpp"
#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class Diagnoser {
 public:
  // Adds to `findings`, and asks for a pass, whenever it knows more than the record.
  Diagnoser(const FlowContext& context, SymptomWatches& watches, const RecordStore& records,
            const model::JobTable& jobs, plan::Findings& findings)
      : context_(context), shared_(watches), records_(records), jobs_(jobs), findings_(findings) {}
  ~Diagnoser();
  Diagnoser(const Diagnoser&) = delete;
  Diagnoser& operator=(const Diagnoser&) = delete;

  // Call after each pass, to note which of the changed nodes have a job that may be stuck.
  void follow(std::span<const model::NodeId> changed);
  bool idle() const { return suspects_.empty(); }

  // The last of the job's pods that was seen to be disrupted, or null.
  const jobs::Symptom* disruption_of(const model::Job& job) const;

 private:
  struct Use {
    std::shared_ptr<SymptomWatch> watch;
    bool needed = true;
  };
  // A diagnosis is empty until the watches can tell. Its note has no reason if nothing is wrong.
  using Diagnosis = std::optional<jobs::Symptom>;

  const model::Job* live_job(model::NodeId node) const;
  void examine_at(Instant time);
  void examine();
  SymptomWatch& watch(const SymptomSource& source);
  Diagnosis diagnose(const model::Job& job);
  Diagnosis ask(const SymptomSource& source, const model::Job& job);
  Diagnosis ask_events(const model::Job& job);

  const FlowContext& context_;
  SymptomWatches& shared_;
  const RecordStore& records_;
  const model::JobTable& jobs_;
  plan::Findings& findings_;
  std::map<model::NodeId, Instant> suspects_;  // with the time from which each is late
  std::map<SymptomSource, Use> watches_;
  std::optional<Instant> next_look_;
  Pending timer_;
};

// Whether a failure rule names disruptions. An evicted pod is gone before its job fails, so such a flow has its pods
// watched for as long as it has live jobs.
bool has_rule_on_disruption(const model::FlowSpec& spec);

}  // namespace jobflow::controller
