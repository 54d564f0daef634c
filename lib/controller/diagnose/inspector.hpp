// Joins one flow's Diagnoser and ResultReader, and collects their findings for the planner. The reconciler keeps an
// Inspector only while there is something to look for.
#pragma once

#include <memory>
#include <span>
#include <utility>

#include "controller/diagnose/result_reader.hpp"

namespace jobflow::controller {

class Inspector {
 public:
  Inspector(const FlowContext& context, SymptomWatches& watches, const RecordStore& records,
            const model::JobTable& jobs)
      : diagnoser_(context, watches, records, jobs, findings_), results_(context, diagnoser_, findings_) {}

  // Call after each pass.
  void follow(std::span<const model::NodeId> changed, const plan::Plan& plan) {
    diagnoser_.follow(changed);
    results_.read(plan.unread_jobs);
  }
  // Hands over the findings, as an input of the next pass.
  plan::Findings take_findings() { return std::exchange(findings_, {}); }
  bool idle() const { return diagnoser_.idle() && results_.idle() && findings_.empty(); }

 private:
  plan::Findings findings_;
  Diagnoser diagnoser_;
  ResultReader results_;
};

}  // namespace jobflow::controller
