// Finds who holds the locks of a namespace, and who waits for them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/cluster/stored_flow.hpp"

namespace jobflow::cli {

struct LockUsers {
  std::uint32_t limit = 0;           // the lowest that any of them names
  std::vector<std::string> holders;  // each as FLOW/STEP
  std::vector<std::string> waiters;  // each as FLOW/STEP too, the longest wait first
};
using Locks = std::map<std::string, LockUsers>;

// Whether a step or an item of it, at any level that has been read, holds or awaits a lock.
bool uses_locks(const FlowView& flow);

// Gathers holders and waiters. Call add_flow() with each flow of the namespace, and then locks_of().
class LockSurvey {
 public:
  explicit LockSurvey(Cluster& cluster) : cluster_(cluster) {}

  void add_flow(const json::Value& object);
  // Returns the locks that this flow, or a sub-flow of it, holds or awaits. A step whose job is gone still holds its
  // locks while its pods stop.
  Locks locks_of(const FlowView& flow);

 private:
  void add_holder(const model::LockClaim& claim);
  void add_waiters(const StoredFlow& stored, const model::Step& step, const StepView& view);
  LockUsers& users_of(const std::string& lock, std::uint32_t limit, const std::string& flow);

  Cluster& cluster_;
  Locks locks_;
  std::map<std::string, std::uint64_t> waiting_since_;  // by FLOW/STEP, in milliseconds since the epoch
  std::set<std::string> known_holders_;
  std::map<std::string, std::set<std::string>> locks_by_flow_;
};

}  // namespace jobflow::cli
