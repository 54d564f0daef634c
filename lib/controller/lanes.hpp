// Each kind of request has slots of its own, so none waits behind another kind, and each kind's are shared fairly.
// docs/operating.md states these limits.
#pragma once

#include "kube/fair_share.hpp"

namespace jobflow::controller {

struct Lanes {
  explicit Lanes(const std::function<void(const std::string&)>& wake)
      // For one flow, for one namespace, for all, and at the very most.
      : creates({8, 12, 24, 48}, wake),
        refused_creates({2, 2, 8, 16}, wake),
        cancellations({8, 12, 16, 24}, wake),
        housekeeping({8, 8, 8, 16}, wake),
        reads({4, 8, 8, 16}, wake),
        logs({8, 16, 32, 48}, wake),
        statuses({1, 8, 12, 16}, wake),
        awaited_statuses({1, 4, 8, 12}, wake) {}

  // After each pass.
  void pass_turn(const std::string& flow) {
    for (kube::FairShare* lane :
         {&creates, &refused_creates, &cancellations, &housekeeping, &reads, &logs, &statuses, &awaited_statuses}) {
      lane->pass_turn(flow);
    }
  }

  kube::FairShare creates;
  kube::FairShare refused_creates;  // a slot stays taken for a while after another refusal
  kube::FairShare cancellations;
  kube::FairShare housekeeping;  // other deletes, and moves between queues
  kube::FairShare reads;
  kube::FairShare logs;  // for the history. A kubelet may never answer.
  kube::FairShare statuses;
  kube::FairShare awaited_statuses;  // those that a start or a cancellation waits for
};

using Slot = kube::FairShare::Slot;

}  // namespace jobflow::controller
