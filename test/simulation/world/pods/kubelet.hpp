// Runs pods to a random end, and stops those that are deleted.
#pragma once

#include <map>

#include "simulation/world/store.hpp"

namespace jobflow::simulation {

// What has really happened to one pod.
struct Run {
  // A pod that is cut short was told to stop. It may still exit with 0 and give its output.
  enum class End : std::uint8_t { None, Finished, Failed, CutShort };

  ObjectPtr pod;        // as it was created
  std::string job_uid;  // its own for a bare pod. It is also the value of its output
  Instant created;
  bool has_started = false;
  End end = End::None;
  Instant ended;
};

class Kubelet {
 public:
  class Program {
   public:
    virtual ~Program() = default;
    virtual void started(const Run& run) = 0;
    virtual bool fails(const Run& run) = 0;
    virtual void ended(const Run& run) = 0;
  };

  Kubelet(Stage& stage, Store& store, Program& program);

  // Null until that job has a pod.
  const Run* run_of(const std::string& job_uid) const;
  const std::map<std::string, Run>& runs() const { return runs_; }
  // While pods are held, only those end that are told to stop.
  void hold_pods() { held_ = true; }
  void release_pods();
  void evict(const ObjectPtr& pod);

 private:
  void notice(const Event& event);
  void advance_later(Run& run);
  void start(Run& run);
  void stop(Run& run);
  void end(Run& run, Run::End how, int exit_code);

  Stage& stage_;
  Store& store_;
  Program& program_;
  Dice& dice_ = stage_.dice;
  Agenda agenda_{stage_.loop};
  const Duration pace_ = dice_.one_of<Duration>({200ms, 3s, 15s});
  std::map<std::string, Run> runs_;  // by the job's uid
  bool held_ = false;
  std::vector<Run*> held_runs_;
};

}  // namespace jobflow::simulation
