// The jobs that flows own, by the owner's UID. Watches feed it, and so do replies, which may be older or newer.
#pragma once

#include <unordered_map>

#include "controller/cache/flow_jobs.hpp"

namespace jobflow::controller {

class JobCache {
 public:
  struct Listener {
    std::function<void(const std::string& owner)> jobs_changed;
    // A known job has changed, but is still live.
    std::function<void(const std::string& owner)> job_progressed;
    // A job made from this template has come or gone.
    std::function<void(const std::string& ns, const std::string& name)> template_used;
    // A kind has been listed, or found not served.
    std::function<void()> listed;
  };

  JobCache(const Context& context, Listener listener);

  WatchSet& watch(model::JobKind kind) const { return *watches_.at(static_cast<std::size_t>(kind)); }
  const std::unordered_map<std::string, FlowJobs>& by_owner() const { return owners_; }
  // Valid until drop_unwatched() is called for this owner.
  FlowJobs& of(const std::string& owner, std::string_view ns);
  FlowJobs* find(const std::string& owner);
  model::Job* find(const std::string& owner, model::JobKind kind, std::string_view name);
  // Forgets the jobs that no watch vouches for, and an owner that has no others.
  void drop_unwatched(const std::string& owner);

  // The reply to the create of `job`, which may hold only metadata.
  void created(const std::string& owner, model::Job& job, const json::Value& object);
  // A GET has found this object. Returns false, and keeps nothing, unless `owner` owns it.
  bool read(const std::string& owner, model::JobKind kind, const json::Value& object);
  void mark_gone(const std::string& owner, model::Job& job);

 private:
  model::Job* merge(const std::string& owner, std::string_view ns, model::Job seen);
  void on_changed(model::JobKind kind, const json::Value& object, Epoch epoch);
  void on_deleted(model::JobKind kind, const json::Value& object);
  void on_disowned(model::JobKind kind, const json::Value& object);
  void on_listed(model::JobKind kind, const Listed& list);
  void note_template(const std::string& owner, const model::Job& job) const;

  Listener listener_;
  std::unordered_map<std::string, FlowJobs> owners_;
  std::array<std::unique_ptr<WatchSet>, jobs::all_kinds.size()> watches_;
};

}  // namespace jobflow::controller
