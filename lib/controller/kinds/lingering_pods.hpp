// Some kinds keep their pods after they end, as a RayJob keeps its cluster. This finds such jobs, so that they can be
// deleted before their pods hold GPUs for ever.
#pragma once

#include <map>
#include <set>

#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class LingeringPods {
 public:
  LingeringPods(const FlowContext& context, const RecordStore& records, const model::JobTable& jobs)
      : context_(context), records_(records), jobs_(jobs) {}

  // Call after each pass. Returns the jobs to delete, which are only those whose results are stored.
  std::vector<plan::Deletion> review(std::span<const model::NodeId> changed);
  bool idle() const { return looks_.empty(); }

 private:
  struct Look {
    model::NodeId node;
    model::Time due;
    bool busy = false;
    bool has_pods = false;
  };

  void list_pods(const model::Job& job, Look& look);

  const FlowContext& context_;
  const RecordStore& records_;
  const model::JobTable& jobs_;
  std::map<std::string, Look> looks_;  // by the job's uid
  std::set<std::string> without_pods_;
};

}  // namespace jobflow::controller
