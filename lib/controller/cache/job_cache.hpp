// The jobs that flows own. Watches feed it, and so do replies, which may be older or newer.
#pragma once

#include <map>

#include "controller/cache/watch_set.hpp"
#include "model/job_table.hpp"

namespace jobflow::controller {

class JobCache {
 public:
  struct Listener {
    std::function<void(const FlowKey& owner)> jobs_changed;
    // A known job has changed, but is still live.
    std::function<void(const FlowKey& owner)> job_progressed;
    // A job made from this template has come or gone.
    std::function<void(const std::string& ns, const std::string& name)> template_used;
    // A kind has been listed, or found not served.
    std::function<void()> listed;
  };

  JobCache(const Context& context, Listener listener);

  WatchSet& watch(model::JobKind kind) const { return *watches_.at(static_cast<std::size_t>(kind)); }
  const std::map<FlowKey, model::JobTable>& by_owner() const { return owners_; }

  // Valid until drop_unwatched() is called for this owner.
  model::JobTable& of(const FlowKey& owner) { return owners_[owner]; }
  // Forgets the jobs that no watch vouches for, and an owner that has no others.
  void drop_unwatched(const FlowKey& owner);

  // `job` is as it was rendered. `object` is the reply to its create, which may hold only metadata.
  void created(const FlowKey& owner, model::Job job, const json::Value& object);
  // A GET has found this object. Returns false, and keeps nothing, unless `owner` owns it.
  bool read(const FlowKey& owner, model::JobKind kind, const json::Value& object);
  void mark_gone(const FlowKey& owner, const model::Job& job);

 private:
  const model::Job* merge(const FlowKey& owner, model::Job seen);
  void on_changed(model::JobKind kind, const json::Value& object, Epoch epoch);
  void on_deleted(model::JobKind kind, const json::Value& object);
  void on_disowned(model::JobKind kind, const json::Value& object);
  void on_listed(model::JobKind kind, const Listed& list);
  void note_template(const FlowKey& owner, const model::Job& job) const;

  Listener listener_;
  std::map<FlowKey, model::JobTable> owners_;
  std::array<std::unique_ptr<WatchSet>, jobs::all_kinds.size()> watches_;
};

}  // namespace jobflow::controller
