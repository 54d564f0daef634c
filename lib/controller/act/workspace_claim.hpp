// Creates the claim of a flow's workspace, before the first job that needs it.
#pragma once

#include <optional>

#include "controller/flow_context.hpp"
#include "model/job.hpp"

namespace jobflow::controller {

class WorkspaceClaim {
 public:
  explicit WorkspaceClaim(const FlowContext& context) : context_(context) {}

  // Whether the claim is known to be the flow's, if the flow needs one. If not, a pass follows once more is known.
  bool ensure();
  // Why the last try failed, if the server gave an answer.
  const std::optional<model::Note>& obstacle() const { return obstacle_; }

 private:
  void on_read(const kube::Response& reply, const Slot& slot);
  void conclude(const kube::Response& reply);

  const FlowContext& context_;
  std::optional<model::Note> obstacle_;
  Backoff failing_;
  bool exists_ = false;
  bool busy_ = false;
};

}  // namespace jobflow::controller
