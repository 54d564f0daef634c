// Runs one CronJobFlow, with one request at a time.
#pragma once

#include "controller/cache/watch_set.hpp"
#include "controller/flow_context.hpp"
#include "kube/events.hpp"
#include "kube/work_queue.hpp"
#include "schedule/status.hpp"

namespace jobflow::controller {

// What the runners of all schedules work with.
struct ScheduleServices {
  const Context& context;
  kube::EventRecorder& events;
  kube::WorkQueue& queue;
  kube::FairShare& slots;
  // Whether the flow's history will outlast it, or need not.
  std::function<bool(const FlowKey&)> is_ready_for_deletion;
};

class ScheduleRunner {
 public:
  // `flows` is kept up to date by a watch, and outlives it.
  ScheduleRunner(const ScheduleServices& services, std::string key, schedule::OwnedFlows& flows)
      : services_(services), key_(std::move(key)), flows_(flows) {}

  void follow(const json::Value& object);
  // Call when the watch shows a flow of this schedule. `time` is the scheduled time that the flow runs for.
  void note_flow(schedule::Instant time, const schedule::OwnedFlow& flow);
  void run();

  kube::Version version() const { return version_; }
  bool has_stored(schedule::Instant time) const { return stored_.last >= time; }

  Epoch seen = 0;

 private:
  using Done = std::function<void(const kube::Response&)>;

  schedule::Instant now() const;
  bool awaits_restore();
  void update_status(const schedule::Decision& decision);
  bool is_due(const Backoff& backoff) const;
  // Does nothing if there is no slot. Another turn follows either way.
  void send(const std::function<kube::Request()>& make, Done done);
  void create_flow(schedule::Instant time, std::size_t missed);
  void take_flow(schedule::Instant time, std::size_t missed, const json::Value& object);
  void delete_flow(schedule::Instant time, bool replaced);
  void write_status();
  void report(bool warning, std::string reason, std::string note) const;
  void report_missed(std::size_t missed, schedule::Instant until) const;

  const ScheduleServices& services_;
  const std::string key_;
  schedule::OwnedFlows& flows_;
  schedule::CronFlow schedule_;
  kube::Version version_ = 0;
  schedule::CronStatus stored_;
  schedule::CronStatus status_;
  model::Note refusal_;                        // why the server refused the last create, if it did
  std::optional<schedule::Instant> unproven_;  // a time whose create had no clear answer
  Backoff creates_;
  Backoff deletes_;
  Backoff writes_;
  bool busy_ = false;
  bool has_reported_restore_ = false;
  bool crd_lacks_recent_ = false;  // an older CRD drops the field, which must not be written again and again
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace jobflow::controller
