// What Kubernetes does with jobs: it runs their pods to a random end, and collects garbage.
#pragma once

#include <map>
#include <optional>

#include "net/probe.hpp"
#include "simulation/world/store.hpp"

namespace jobflow::simulation {

// What has really happened to one job.
struct Life {
  bool ran = false;
  Instant running_since;
  bool pod_runs = false;
  bool listened = false;  // its pod has accepted connections
  bool gave_output = false;
  std::optional<Instant> ended;
  std::string failure;  // the reason, in the design's words
  std::optional<Instant> gone;
  bool deleted_while_running = false;  // by anyone
  bool deleted_by_hand = false;
  bool killed_by_hand = false;  // deleted before it had ended

  bool alive() const { return !ended && !gone; }
  bool succeeded() const { return ended && failure.empty(); }
};

class Cluster : public net::NetworkProbe {
 public:
  Cluster(Stage& stage, Store& store);

  // The reference lasts as long as the cluster.
  Life& life(const Object& job) { return lives_[job.uid]; }
  // For a scene that runs its jobs pod by pod. Garbage is still collected.
  void leave_jobs_alone() { runs_jobs_ = false; }
  // While jobs are held, none gets any further.
  void hold_jobs() { held_ = true; }
  void release_jobs();
  // An empty `failure` is a success.
  void end_job(const ObjectPtr& job, std::string_view failure);

  Pending check(const net::Endpoint& endpoint, std::function<void(std::string failure)> done) override;

 private:
  void notice(const Event& event);
  void advance_later(const ObjectPtr& job);
  void advance(const ObjectPtr& job);
  void start_pod(const ObjectPtr& job);
  void stop_pod(const ObjectPtr& job, bool succeeded);
  std::string_view draw_outcome(Kind kind);
  bool is_crowded() const { return lives_.size() > 300; }
  void collect_later();
  void collect();

  Stage& stage_;
  Dice& dice_;
  Store& store_;
  Agenda agenda_;
  const Duration job_pace_;
  const Duration collector_pace_;
  const int failure_percent_;
  std::map<std::string, Life> lives_;               // by uid
  std::map<std::string, const Life*> lives_by_ip_;  // no address is used twice
  bool runs_jobs_ = true;
  bool held_ = false;
  std::vector<ObjectPtr> held_jobs_;
  bool collecting_ = false;
};

}  // namespace jobflow::simulation
