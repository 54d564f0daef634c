// Kubernetes' Job controller, for Jobs of one pod and one try. It counts a pod's end in three writes, as the real one
// does, so a Job says that it has ended a while after its pod.
#pragma once

#include <map>

#include "simulation/world/store.hpp"

namespace jobflow::simulation {

class JobController {
 public:
  JobController(Stage& stage, Store& store);

  // While counts are held, no Job takes notice of its pod's end.
  void hold_counts() { held_ = true; }
  void release_counts();

 private:
  enum class Count : std::uint8_t { None, Noted, Released, Done };
  struct Tracked {
    ObjectPtr job;
    ObjectPtr pod;  // its last version
    Count count = Count::None;
    bool is_due = false;
  };

  void notice(const Event& event);
  void sync_later(Tracked& tracked);
  void sync(Tracked& tracked);
  void create_pod(const Object& job);
  void count(Tracked& tracked, const ObjectPtr& job);
  void release(const Tracked& tracked);

  Stage& stage_;
  Store& store_;
  Agenda agenda_{stage_.loop};
  const Duration pace_ = stage_.dice.one_of<Duration>({50ms, 1s, 5s});
  std::map<std::string, Tracked> tracked_;  // by the Job's uid
  bool held_ = false;
};

}  // namespace jobflow::simulation
