// Limits the requests in flight. Each kind of request has a lane of slots, so that none waits behind another kind, and
// flows take turns in each lane. docs/reference/limits.md states these limits.
#pragma once

#include "kube/fair_share.hpp"

namespace jobflow::controller {

struct Lanes {
  explicit Lanes(const std::function<void(const std::string&)>& wake)
      // The limits are for one flow, for one namespace, for all, and at the very most.
      : creates({8, 12, 24, 48}, wake),
        refused_creates({2, 2, 8, 16}, wake),
        cancellations({8, 12, 16, 24}, wake),
        housekeeping({8, 8, 8, 16}, wake),
        reads({4, 8, 8, 16}, wake),
        logs({8, 16, 32, 48}, wake),
        slow_logs({32, 32, 48, 64}, wake),
        statuses({1, 8, 12, 16}, wake),
        awaited_statuses({1, 4, 8, 12}, wake) {}

  // Call after each pass of the flow, so that a slot which it was offered and did not take goes to the next in line.
  void pass_turn(const std::string& flow) {
    for (kube::FairShare* lane : {&creates, &refused_creates, &cancellations, &housekeeping, &reads, &logs, &slow_logs,
                                  &statuses, &awaited_statuses}) {
      lane->pass_turn(flow);
    }
  }

  kube::FairShare creates;
  kube::FairShare refused_creates;  // a slot stays taken for a while after another refusal
  kube::FairShare cancellations;
  kube::FairShare housekeeping;  // other deletes, and moves between queues
  kube::FairShare reads;
  kube::FairShare logs;       // reads of logs for the history
  kube::FairShare slow_logs;  // those that take long move here, since a kubelet may never answer
  kube::FairShare statuses;
  kube::FairShare awaited_statuses;  // status writes that a start or a cancellation waits for
};

using Slot = kube::FairShare::Slot;

}  // namespace jobflow::controller
