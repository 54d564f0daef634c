// Gives a job that still waits in one of Kueue's queues, or a suspended child flow, the flow's present queue and
// priority class.
#pragma once

#include <set>

#include "controller/flow_context.hpp"
#include "model/job_table.hpp"
#include "model/record/record.hpp"

namespace jobflow::controller {

// Returns the labels that the step's job is yet to be given, or nothing if it has them or is not queued.
std::optional<model::KueueLabels> new_queue_of(const model::Job& job, const model::Flow& flow, const model::Step& step);

class QueueMover {
 public:
  QueueMover(const FlowContext& context, const model::JobTable& jobs) : context_(context), jobs_(jobs) {}

  // Call after each pass, to remember which of the changed nodes have a queued job.
  void note(std::span<const model::NodeId> changed);
  // Moves one job at a time. Call after each pass, unless the spec is invalid or suspended.
  void move(const model::Record& record);
  bool idle() const { return to_check_.empty() && refused_.empty(); }

 private:
  // Returns false if the move has to be tried again.
  bool move(const model::Job& job, const model::Step& step);

  const FlowContext& context_;
  const model::JobTable& jobs_;
  std::set<model::NodeId> to_check_;
  std::set<model::NodeId> refused_;  // tried again after the others
  Backoff failing_;
  bool busy_ = false;
};

}  // namespace jobflow::controller
