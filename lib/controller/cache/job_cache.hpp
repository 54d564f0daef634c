// Caches the jobs that flows own. Both watches and replies to requests feed it, and either may be ahead of the other.
#pragma once

#include <map>

#include "controller/cache/watch_set.hpp"
#include "model/job_table.hpp"

namespace jobflow::controller {

// When a Job's only pod succeeded, and the termination messages that it left.
struct PodSuccess {
  model::Time time;
  model::PodMessages messages;
};

class JobCache {
 public:
  struct Listener {
    std::function<void(const FlowKey& owner)> jobs_changed;
    // A known job has changed, but is still live.
    std::function<void(const FlowKey& owner)> job_progressed;
    // The job of an item has succeeded, and frees no lock.
    std::function<void(const FlowKey& owner)> item_succeeded;
    // A job made from this template has come or gone.
    std::function<void(const std::string& ns, const std::string& name)> template_used;
    // A kind has been listed, found not served, or refused.
    std::function<void()> listed;
    // A job with locks has come, gone or changed.
    std::function<void(const FlowKey& owner, const model::Job& job)> locks_changed;
    // A bare pod has our finalizer, and no flow.
    std::function<void(const json::Value& pod)> pod_disowned;
    // Asks whether the only pod of a batch/v1 Job has succeeded before the Job has counted it. Returns null if not.
    std::function<const PodSuccess*(const std::string& job_uid)> find_success;
  };

  // Child flows have no watch of their own. Whoever owns the watch of all flows passes them to `handler_for`.
  JobCache(const Context& context, WatchSet& flows, Listener listener);

  // `kind` must outlive the handler.
  WatchHandler handler_for(const model::JobKind& kind);

  // `kind` must be built in, or in use through use_kinds().
  WatchSet& watch(const model::JobKind& kind) const { return watches_.at(kind)->set; }
  // Watches these kinds, which are not built in, for as long as this flow or another uses them.
  void use_kinds(const FlowKey& owner, const std::vector<model::JobKind>& kinds);
  // For a flow that is gone. A kind stays watched while one of the flow's jobs of that kind holds a lock.
  void release_kinds(const FlowKey& owner);
  // Every kind that the flow's jobs may have and that may be served. Batch comes first.
  std::vector<model::JobKind> kinds_of(const FlowKey& owner) const;
  // Asks the server again for the kinds that it did not serve.
  void look_again();
  // Marks the Job as succeeded because its only pod has. The Job's own status would say so a second later.
  void note_pod_success(std::string_view ns, std::string_view name, std::string_view uid);
  const std::map<FlowKey, model::JobTable>& by_owner() const { return owners_; }

  // The table stays valid until drop_unwatched() is called for this owner.
  model::JobTable& of(const FlowKey& owner) { return owners_[owner]; }
  // Forgets the owner's jobs that are Gone or Unconfirmed, since no watch will report on them, and then the owner if it
  // has no others.
  void drop_unwatched(const FlowKey& owner);

  // `job` is as it was rendered. `object` is the reply to its create, which may hold only metadata.
  void created(const FlowKey& owner, model::Job job, const json::Value& object);
  // Takes in a job that a GET has found. Returns false, and keeps nothing, unless `owner` owns it.
  bool read(const FlowKey& owner, const model::JobKind& kind, const json::Value& object);
  void mark_gone(const FlowKey& owner, const model::Job& job);

 private:
  struct Watch {
    Watch(JobCache& cache, model::JobKind of_kind);
    explicit Watch(WatchSet& flows) : kind(model::JobKind::Flow), set(flows) {}

    model::JobKind kind;  // with the description that its jobs are read by
    std::set<FlowKey> users;
    std::unique_ptr<WatchSet> own;
    WatchSet& set;
  };

  // Returns the job's owner and the job, or two nulls.
  std::pair<const FlowKey*, const model::Job*> find_in(std::string_view ns, const model::JobKind& kind,
                                                       std::string_view name, std::string_view uid) const;
  void forget_lists(const model::JobKind& kind);
  void take_pod_success(model::Job& job) const;
  void note_locks(const FlowKey& owner, const model::Job& job, bool had_locks = false) const;
  void note_change(const FlowKey& owner, const model::Job& job) const;
  const model::Job* merge(const FlowKey& owner, model::Job seen);
  void on_changed(const model::JobKind& kind, const json::Value& object, Epoch epoch);
  void on_deleted(const model::JobKind& kind, const json::Value& object);
  void on_disowned(const model::JobKind& kind, const json::Value& object);
  void on_listed(const model::JobKind& kind, const Listed& list);
  void note_template(const FlowKey& owner, const model::Job& job) const;

  const Context& context_;
  Listener listener_;
  std::map<FlowKey, model::JobTable> owners_;
  std::map<model::JobKind, std::unique_ptr<Watch>> watches_;
};

}  // namespace jobflow::controller
