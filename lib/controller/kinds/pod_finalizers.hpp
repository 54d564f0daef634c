// Removes the finalizers of bare pods. The finalizer holds a pod until its end is stored, so that its exit code and
// outputs are not lost if it is deleted.
#pragma once

#include <map>
#include <set>

#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"

namespace jobflow::controller {

// Sends the patches that remove the finalizer. All flows share it, so it also serves pods whose flow is gone.
class PodReleaser {
 public:
  explicit PodReleaser(const Context& context) : context_(context) {}

  // Keeps trying until the pod is released or gone. A second call meanwhile does nothing.
  void release(std::string_view ns, const std::string& name, const std::string& uid);
  // Call every few seconds. Sends the patches that failed, or that waited for this process to lead.
  void poll();

 private:
  struct Pod {
    std::string ns;
    std::string name;
    bool is_sent = false;
  };

  void send_next();

  const Context& context_;
  std::map<std::string, Pod> pods_;  // by uid
  std::deque<std::string> waiting_;
  std::size_t in_flight_ = 0;
};

// Decides when the pods of one flow can be released.
class HeldPods {
 public:
  HeldPods(const FlowContext& context, const RecordStore& records, model::JobTable& jobs, PodReleaser& releaser)
      : context_(context), records_(records), jobs_(jobs), releaser_(releaser) {}

  // Call after each pass.
  void review(std::span<const model::NodeId> changed);
  bool idle() const { return nodes_.empty(); }

 private:
  // Returns whether the node has no more pods to release.
  bool release(model::NodeId node);

  const FlowContext& context_;
  const RecordStore& records_;
  model::JobTable& jobs_;
  PodReleaser& releaser_;
  std::set<model::NodeId> nodes_;  // with a held pod that has ended or is being deleted
  model::Revision stored_ = 0;
};

}  // namespace jobflow::controller
