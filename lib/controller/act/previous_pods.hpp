// Waits for the pods of a node's previous job to stop. A Volcano Job or a JobSet ends before its pods do, and so does
// any job that is deleted in the background.
#pragma once

#include "controller/act/launch_table.hpp"
#include "controller/cache/job_cache.hpp"
#include "controller/flow_context.hpp"

namespace jobflow::controller {

class PreviousPods {
 public:
  PreviousPods(const FlowContext& context, const JobCache& cache, LaunchTable& launches)
      : context_(context), cache_(cache), launches_(launches) {}

  // Whether the pods of the node's last job are known to have stopped. If not, its launch waits for them from now on.
  bool have_stopped(const model::NodeRecord& node, const model::JobTable& jobs);
  // Call after each pass. Lists the awaited pods of each node whose next look is due.
  void look(const model::Record& record);

 private:
  struct Wait {
    model::NodeId node;
    model::Attempt next_attempt;
    std::string job;
    std::vector<model::JobKind> kinds;  // the kinds that the job may have had, whose pods are still to be ruled out
    std::uint32_t looks = 0;
  };

  void on_list(Wait wait, const kube::Response& reply);

  const FlowContext& context_;
  const JobCache& cache_;
  LaunchTable& launches_;
  std::multimap<Instant, Wait> due_;
};

}  // namespace jobflow::controller
