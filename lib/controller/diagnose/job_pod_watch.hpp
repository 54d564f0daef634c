// Watches the pods of all flows' Jobs, for two things that a Job's status does not tell. One is that its only pod has
// succeeded, which the Job says a second later. The other is a pod that was told to stop and then exited with 0: its
// Job succeeds all the same, and by then the pod is usually gone. It keeps a small entry for each running pod.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>

#include "controller/cache/job_cache.hpp"
#include "jobs/pod_status/pod_end.hpp"

namespace jobflow::controller {

class JobPodWatch {
 public:
  // How long a job's success waits for a watch that is behind, or broken.
  static constexpr Duration patience = std::chrono::seconds(30);

  // A standby watches too, since a drain may evict the leader together with the pods of a job.
  JobPodWatch(const Context& context, JobCache& jobs);

  // Null unless a pod of that Job has succeeded by itself, and the Job has yet to count it.
  const PodSuccess* success_of(const std::string& job_uid) const;
  // Whether a Job that still runs may have succeeded unseen, just after this process has started.
  bool is_starting() const { return !watch_.synced() && context_.loop.now() < started_ + patience; }

  // Whether the watch has yet to show how all pods of this succeeded job ended.
  bool is_behind(const model::Job& job) const;
  // Returns a message if the job has succeeded although one of its pods was stopped before it had finished.
  std::optional<std::string> cut_short(const model::Job& job) const;
  // Says which of the job's pods was evicted, however it then ended.
  std::optional<std::string> eviction(const model::Job& job) const;
  // Whether the watch has shown a pod of the job being evicted, but not how it ended.
  bool has_open_eviction(const model::Job& job) const;

 private:
  using PodKey = std::pair<std::string, std::string>;  // the uids of the job and of the pod
  struct Running {
    bool awaits_count = false;
    bool evicted = false;
    std::string ns;
    Epoch seen = 0;
  };

  struct Succeeded {
    PodSuccess success;
    std::string ns;
    Epoch seen = 0;
  };
  // What happened to the pods of one job. Each text is empty if no pod ended that way.
  struct Stops {
    std::string evicted;
    std::string evicted_and_counted;  // evicted, and then counted as a success
    std::string deleted_and_counted;
  };

  bool any_running(const std::string& job_uid, const std::function<bool(const Running&)>& matches) const;
  void on_changed(const json::Value& pod, Epoch epoch, bool deleted);
  void note_success(const json::Value& pod, const jobs::PodEnd& end, Epoch epoch);
  void on_listed(const Listed& list);
  Stops& stops_of(const std::string& job_uid);
  void note_shown(const std::string& job_uid);

  const Context& context_;
  JobCache& jobs_;
  std::map<std::string, Succeeded> succeeded_;  // by the job's uid
  std::map<PodKey, Running> running_;
  std::map<std::string, Stops> stops_;    // by the job's uid
  std::deque<std::string> oldest_first_;  // the keys of stops_
  // The latest jobs of which a pod was shown with exit code 0, as hashes of their uids.
  std::unordered_set<std::size_t> shown_;
  std::deque<std::size_t> shown_in_order_;
  const Instant started_;
  WatchSet watch_;
};

}  // namespace jobflow::controller
