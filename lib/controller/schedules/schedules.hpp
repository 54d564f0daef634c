// Watches CronJobFlows and the flows that they have made, and calls each schedule's runner when it has work.
#pragma once

#include "controller/schedules/schedule_runner.hpp"

namespace jobflow::controller {

class Schedules {
 public:
  Schedules(const Context& context, kube::EventRecorder& events,
            std::function<bool(const FlowKey&)> is_ready_for_deletion);

  // Call once this process leads.
  void start();
  // Looks for the CRD again, if it was missing.
  void poll();
  void drain() { draining_ = true; }

  // Whether the flow must not be deleted yet. Until its schedule has stored the flow's time, only the flow itself keeps
  // that time from running again.
  bool needs_flow(const model::Metadata& flow) const;

 private:
  void work(const std::string& key);
  void on_schedule(const json::Value& object, Epoch epoch);
  void on_schedules_listed(const Listed& list);
  void on_flow(const json::Value& object, std::optional<Epoch> epoch);
  void on_flows_listed(const Listed& list);

  kube::WorkQueue queue_;
  kube::FairShare slots_;
  const ScheduleServices services_;
  // Both by "<namespace>/<the schedule's uid>".
  std::map<std::string, schedule::OwnedFlows> flows_;
  std::map<std::string, ScheduleRunner> runners_;
  std::unique_ptr<WatchSet> schedule_watch_;
  std::unique_ptr<WatchSet> flow_watch_;  // null until there is a schedule
  bool draining_ = false;
};

}  // namespace jobflow::controller
