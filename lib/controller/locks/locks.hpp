// The locks of all namespaces. Nothing stores who holds one: that follows from the live jobs, and from the pods that
// have not ended. So no crash, deletion or edit can leak a lock.
#pragma once

#include <map>
#include <set>

#include "controller/context.hpp"
#include "controller/locks/lock_line.hpp"
#include "kube/work_queue.hpp"

namespace jobflow::controller {

class Locks {
 public:
  explicit Locks(const Context& context);

  // Call once this process leads, and rejoin_locks() has seen every record. With `some_have_waited`, nobody gets a turn
  // for a moment, so that all who waited before the restart are back in line.
  void start(bool some_have_waited);

  // The jobs of described kinds are listed only once their flow has had a pass, and may hold locks. So after a restart
  // nobody in that namespace gets a turn until then.
  void await_jobs_of(const FlowKey& flow) { unlisted_.insert(flow); }
  void note_listed(const FlowKey& flow);

  // Call for each change of a job that has locks.
  void note_job(const FlowKey& owner, const model::Job& job);

  // The watch of flows may show a child flow after a reply has shown its deletion, and so freed its locks.
  // Returns the time until which such a flow must start nothing.
  Instant doubted_until(const std::string& flow_uid) const;

  // Puts the waiter in line, and returns its entry. Whenever that entry changes, the flow is woken and finds the node
  // in take_news().
  const LockWaiter& ask(LockWaiter waiter, model::Time since);
  const LockWaiter* find(const FlowKey& flow, const std::string& holder) const;
  // With `may_have_job`, a create has been sent that could still land, so the locks stay taken for a while.
  void leave(const FlowKey& flow, const std::string& holder, bool may_have_job);
  // Takes all of a flow's steps out of line. This is for a flow whose FlowLocks has never learnt of them.
  void leave_all(const FlowKey& flow);
  std::set<model::NodeId> take_news(const FlowKey& flow);

 private:
  // A job that has ended or gone, some of whose pods may come from no template of ours, and so name no lock.
  struct UnmarkedPods {
    model::LockClaim claim;
    std::string list;  // the request that finds them
    Instant next_list;
    std::uint32_t lists = 0;
  };

  struct Namespace {
    LockLine line;
    std::map<std::string, model::LockClaim> jobs;
    // The locks of a job that has ended or gone stay taken until a later list of pods shows whether its pods still run.
    std::vector<model::LockClaim> unchecked;
    std::vector<model::LockClaim> being_checked;
    std::vector<model::LockClaim> pods;
    std::multimap<Instant, model::LockClaim> lost_creates;  // by when they can no longer land
    std::map<std::string, UnmarkedPods> unmarked;           // by the job's uid
    bool has_listed = false;
    bool is_listing = false;
    Instant next_list;
    std::uint32_t futile_lists = 0;
  };

  void work(const std::string& ns);
  Instant first_turn_in(const std::string& ns) const;
  void list_pods(const std::string& ns, Namespace& state);
  void list_unmarked_pods(const std::string& ns, Namespace& state);
  void serve(const std::string& ns, Namespace& state);

  const Context& context_;
  kube::WorkQueue queue_;  // of namespaces
  std::map<std::string, Namespace, std::less<>> namespaces_;
  std::map<FlowKey, std::set<model::NodeId>> news_;
  std::set<FlowKey> unlisted_;
  std::map<std::string, Instant> gone_children_;  // by uid
  Instant not_before_ = Instant::max();
};

}  // namespace jobflow::controller
