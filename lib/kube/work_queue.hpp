// A queue of keys, such as the names of flows, that calls a function for each key when that is due.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/loop.hpp"

namespace jobflow::kube {

// Keys are worked on one at a time, in the order they fell due. The loop runs between two of them, so a busy key
// starves neither other keys nor I/O. After a long turn, a key waits three times as long as the turn took. A key that
// is added while it is worked on gets one more turn.
class WorkQueue {
 public:
  // An exception from `work` is logged, and that key alone is tried again with a growing delay.
  // `name` labels the workqueue_* and controller_runtime_reconcile_* metrics.
  WorkQueue(Loop& loop, const std::string& name, std::function<void(const std::string& key)> work);
  ~WorkQueue();
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;

  // Requests for one key merge, and the earliest time wins.
  void add(const std::string& key, Duration delay = Duration::zero());

 private:
  class Schedule;
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace jobflow::kube
