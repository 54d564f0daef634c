// The steps of one namespace that wait for locks, and whose turn it is. It does no I/O.
#pragma once

#include <map>
#include <vector>

#include "model/locks.hpp"
#include "model/spec.hpp"

namespace jobflow::controller {

struct LockWaiter {
  std::string flow;  // its FlowKey
  model::NodeId node = 0;
  model::LockClaim claim;
  bool may_have_job = false;  // the process before this one may have sent its create
  bool has_turn = false;      // once it has its turn, it counts as a holder
  std::string message;        // why it waits
};

class LockLine {
 public:
  using Claims = std::vector<const model::LockClaim*>;

  // A step that is in line already keeps its place.
  void join(LockWaiter waiter, model::Time since);
  void leave(const std::string& holder);
  // Returns null unless that holder is in line.
  const LockWaiter* find(const std::string& holder) const;
  std::vector<std::string> holders_of(const std::string& flow) const;
  Claims claims_that_may_have_jobs() const;
  std::size_t size() const { return line_.size(); }

  // Gives the turn to each step whose locks have room for it beside these holders and all the steps ahead of it, so
  // that no step is delayed by one that came later. Returns the steps whose turn or message has changed.
  std::vector<const LockWaiter*> serve(const Claims& of_live_jobs, const Claims& others);

 private:
  using Place = std::pair<model::Time, std::uint64_t>;

  std::map<Place, LockWaiter> line_;
  std::map<std::string, Place> places_;  // by holder
  std::uint64_t arrivals_ = 0;
};

}  // namespace jobflow::controller
