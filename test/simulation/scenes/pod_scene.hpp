// A scene whose jobs run pod by pod. It judges what holds in all such scenes: no attempt runs twice, and two attempts
// of a step never overlap.
#pragma once

#include <list>
#include <set>

#include "simulation/scenes/scene.hpp"
#include "simulation/world/pods/job_controller.hpp"
#include "simulation/world/pods/kubelet.hpp"

namespace jobflow::simulation {

// A Job, a bare pod, a child flow or an edit of one.
struct Start {
  ObjectPtr job;
  ObjectPtr flow;  // at the generation that the job was made from
  std::string step;
  std::string node;  // tells one step or item of one flow from all others
  std::int64_t number = 0;
  bool is_retry = false;
  bool late = false;

  // The value of a variable of its container.
  std::string variable(std::string_view name) const;
};

// A null value if no item has that name.
const json::Value& named(const json::Value& list, std::string_view name);
// A step with an output, and a retry after each failure.
json::Editor add_container_step(json::Editor spec, std::string_view name, bool as_pod);
void retry_every_failure(json::Editor spec);

class PodScene : public Scene, private Kubelet::Program {
 public:
  PodScene(std::uint64_t seed, bool trace, Tally& tally);

  Arrival requested(const kube::Request& request, const Target& target) override;

 protected:
  // Called when `start` is the last of starts_.
  virtual void judge(const Start& start) = 0;
  void started(const Run& /*run*/) override {}
  bool fails(const Run& /*run*/) override { return dice_.percent(failure_percent_); }
  void ended(const Run& /*run*/) override {}

  Start read_start(const ObjectPtr& job) const;
  // Null if there is none. For a child flow, it is the one that created it.
  const Start* start_of(std::string_view job_uid) const;
  // The one before it of the same step or item, or null.
  const Start* previous(const Start& start) const;
  // Whether it has a pod that has not ended, or will get one. The pods of a child flow count as its own.
  bool is_at_work(const Start& start) const;
  bool has_finished(const Start& start) const;
  // Whether a request that was given up has crossed a later one, for its step or for a step of a flow above it.
  bool is_crossed(const Start& start) const;
  // The phase that the status gives for the present spec, or nothing.
  static std::string phase_of(const Object& flow);
  void edit(const ObjectPtr& flow, const std::function<void(json::Editor)>& change_spec);
  void delete_flow(std::string_view name);

  Kubelet kubelet_{stage_, store_, *this};
  JobController job_controller_{stage_, store_};
  std::list<Start> starts_;
  int failure_percent_ = dice_.one_of({0, 10, 30});

 private:
  void created(const ObjectPtr& object, Instant requested, bool late) override;

  std::map<std::pair<std::string, std::int64_t>, ObjectPtr> flows_;  // by uid and generation
  std::set<std::string> crossed_nodes_;
};

}  // namespace jobflow::simulation
