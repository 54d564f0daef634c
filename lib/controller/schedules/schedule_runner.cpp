#include "controller/schedules/schedule_runner.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "controller/flow_metrics.hpp"
#include "store/restore.hpp"
#include "validate/validate.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_message_bytes = 4000;
constexpr std::size_t most_active_listed = 500;
constexpr model::Duration longest_sleep = 10min;

std::string owned_flow(const schedule::CronFlow& owner, schedule::Instant time) {
  json::Document flow = schedule::make_flow(owner, time);
  json::Editor(flow)
      .object("metadata")
      .append_object("ownerReferences")
      .set("apiVersion", model::flow_group_version)
      .set("kind", schedule::cron_flow_kind)
      .set("name", owner.meta.name)
      .set("uid", owner.meta.uid)
      .set_flag("controller", true)
      .set_flag("blockOwnerDeletion", true);
  return json::dump(flow);
}

}  // namespace

schedule::Instant ScheduleRunner::now() const {
  return std::chrono::floor<std::chrono::seconds>(services_.context.now());
}

void ScheduleRunner::follow(const json::Value& object) {
  if (kube::version_of(object) <= version_) return;
  stored_ = schedule::read_status(object);
  if (std::exchange(version_, kube::version_of(object)) == 0) status_ = stored_;
  status_.last = std::max(status_.last, stored_.last);
  status_.last_successful = std::max(status_.last_successful, stored_.last_successful);
  status_.since = std::max(status_.since, stored_.since);
  schedule::merge_runs(status_.recent, stored_.recent);
  const model::Metadata meta = validate::read_metadata(object);
  // Velero brings the mark of an earlier restore along, and no status follows it.
  const model::SparseText restored_from = store::is_restored_by_velero(object) ? "" : meta.restored_from;
  schedule_.meta.restored_from = restored_from;
  if (meta.generation == schedule_.meta.generation) return;

  schedule_ = schedule::read_cron_flow(object, {services_.context.options.topology_levels}, now());
  schedule_.meta.restored_from = restored_from;
  flow_metrics::declare(schedule_.meta.ns);
  refusal_ = {};
  creates_ = {};
  // A new timetable has missed nothing.
  if (!status_.timetable.empty() && status_.timetable != schedule_.timetable)
    status_.since = std::max(status_.since, now());
  status_.timetable = schedule_.timetable;
}

void ScheduleRunner::note_flow(schedule::Instant time, const schedule::OwnedFlow& flow) {
  status_.last = std::max(status_.last, std::optional(time));
  status_.last_successful = std::max(status_.last_successful, flow.succeeded_at);
  schedule::note_run(status_.recent, schedule_.meta.name, time, flow);
}

// A restore writes the status last, once the schedule has its flows again.
bool ScheduleRunner::awaits_restore() {
  if (schedule_.meta.restored_from.empty() || !stored_.timetable.empty()) return false;
  if (!std::exchange(has_reported_restore_, true)) {
    report(true, "WaitingForRestore",
           fmt::format("The schedule comes from a backup, and waits for its status. Let `kubectl jobflow restore` "
                       "finish, or remove the annotation {}",
                       model::key::restored_from));
  }
  return true;
}

void ScheduleRunner::run() {
  if (busy_ || awaits_restore()) return;
  const schedule::Decision decision = schedule::decide(schedule_, flows_, status_.handled(), now());
  if (decision.give_up_until) {
    status_.since = *decision.give_up_until;
    report_missed(decision.missed, *decision.give_up_until);
  }
  update_status(decision);
  if (decision.next) services_.queue.add(key_, std::min(*decision.next - services_.context.now(), longest_sleep));

  if (unproven_ <= status_.last) unproven_.reset();
  if ((unproven_ || decision.start) && is_due(creates_))
    return create_flow(unproven_ ? *unproven_ : *decision.start, decision.missed);
  if (decision.replace && is_due(deletes_)) return delete_flow(*decision.replace, true);
  // Only the stored status keeps the time of a deleted flow from running again.
  if (status_ != stored_) return write_status();
  if (const auto old = schedule::oldest_to_prune(schedule_, flows_); old && is_due(deletes_)) delete_flow(*old, false);
}

void ScheduleRunner::update_status(const schedule::Decision& decision) {
  status_.observed_generation = schedule_.meta.generation;
  status_.next = decision.next;
  status_.active.clear();
  for (const auto& [time, flow] : flows_) {
    if (flow.active && status_.active.size() < most_active_listed)
      status_.active.emplace_back(schedule::flow_name(schedule_.meta.name, time), flow.uid);
  }
  schedule::note_runs(status_.recent, schedule_.meta.name, flows_);
  if (crd_lacks_recent_) status_.recent.clear();
  if (!decision.start && !unproven_) refusal_ = {};
  const model::Note problem = schedule_.errors.empty()
                                  ? refusal_
                                  : model::Note{"InvalidSpec", model::to_string(schedule_.errors, max_message_bytes)};
  if (!status_.ready_since || problem.reason.empty() != status_.problem.reason.empty()) status_.ready_since = now();
  // The message may quote a parameter, and Events have more readers than the schedule.
  if (!problem.reason.empty() && problem.reason != status_.problem.reason)
    report(true, problem.reason, "The schedule makes no flows; its condition Ready gives the cause");
  status_.problem = problem;
}

bool ScheduleRunner::is_due(const Backoff& backoff) const {
  const Duration left = backoff.until() - services_.context.loop.now();
  if (left > 0s) services_.queue.add(key_, left);
  return left <= 0s;
}

void ScheduleRunner::send(const std::function<kube::Request()>& make, Done done) {
  const Slot slot = services_.slots.take(schedule_.meta.ns, key_);
  if (!slot) return;
  busy_ = true;
  const std::weak_ptr<void> alive = alive_;
  kube::Request request = make();
  request.still_wanted = [this, alive, generation = schedule_.meta.generation] {
    return !alive.expired() && schedule_.meta.generation == generation;
  };
  services_.context.send(std::move(request), [this, alive, slot, done = std::move(done)](const kube::Response& reply) {
    if (alive.expired()) return;
    busy_ = false;
    done(reply);
    services_.queue.add(key_);
  });
}

// After a create whose outcome is not known, the flow is read before any other time may start.
void ScheduleRunner::create_flow(schedule::Instant time, std::size_t missed) {
  const std::string& ns = schedule_.meta.ns;
  const bool reads = unproven_.has_value();
  const auto make = [&]() -> kube::Request {
    if (reads) return {.target = flow_resource.object(ns, schedule::flow_name(schedule_.meta.name, time))};
    return {.method = kube::Method::Post,
            .target = kube::with_query(flow_resource.collection(ns), "fieldValidation", "Strict"),
            .body = owned_flow(schedule_, time)};
  };
  send(make, [this, time, missed, reads](const kube::Response& reply) {
    if (const json::Document object = object_in(reply); kube::version_of(object) != 0)
      return take_flow(time, missed, object);
    const bool may_exist = reads ? !reply.not_found() : reply.ok() || reply.uncertain() || reply.code == 409;
    unproven_ = may_exist ? std::optional(time) : std::nullopt;
    if (reads || reply.code != 409) creates_.failed(services_.context.loop.now());
    if (reads || reply.code < 400 || reply.code == 409 || reply.code == 429) return;
    refusal_ = {"CreateRefused", "The server refused its flow: " + shorten(reply.message(), max_message_bytes)};
  });
}

// A flow that only has the name, as from a backfill, counts as that time's run too.
void ScheduleRunner::take_flow(schedule::Instant time, std::size_t missed, const json::Value& object) {
  const bool is_own = validate::read_metadata(object).schedule_uid == schedule_.meta.uid;
  // If the watch has shown it, it may have shown its deletion too.
  if (is_own && status_.last < time) {
    schedule::OwnedFlow& flow = flows_[time] = schedule::read_owned_flow(object);
    flow.version = kube::version_of(object);
  }
  status_.last = std::max(status_.last, std::optional(time));
  refusal_ = {};
  creates_.succeeded();
  flow_metrics::count_scheduled_times(schedule_.meta.ns, true, 1);
  report_missed(missed, time - 1s);
}

void ScheduleRunner::delete_flow(schedule::Instant time, bool replaced) {
  const std::string name = schedule::flow_name(schedule_.meta.name, time);
  const schedule::OwnedFlow& flow = flows_.at(time);
  if (!has_stored(time)) return write_status();
  if (!replaced && !services_.is_ready_for_deletion(flow_key(schedule_.meta.ns, flow.uid)))
    return services_.queue.add(key_, 50ms);
  const auto make = [&]() -> kube::Request {
    // The version spares a flow that an edit has just reopened.
    return {.method = kube::Method::Delete,
            .target = flow_resource.object(schedule_.meta.ns, name),
            .body = delete_options(replaced ? "Foreground" : "Background", flow.uid,
                                   replaced ? std::nullopt : std::optional(flow.version))};
  };
  send(make, [this, time, name, replaced](const kube::Response& reply) {
    if (!reply.ok() && !reply.not_found()) {
      if (reply.code >= 400 && reply.code != 409)
        log::warning("{}/{}: cannot delete it: {}", schedule_.meta.ns, name, reply.message());
      return deletes_.failed(services_.context.loop.now());
    }
    deletes_.succeeded();
    if (replaced && reply.ok())
      report(false, "Replaced", fmt::format("Deleted flow {}, which was still running", name));
    const auto known = flows_.find(time);
    if (known == flows_.end()) return;
    if (replaced && reply.ok()) {
      known->second.deleting = true;
    } else {
      flows_.erase(known);
    }
  });
}

void ScheduleRunner::write_status() {
  if (!is_due(writes_)) return;
  const auto make = [&]() -> kube::Request {
    return {.method = kube::Method::Patch,
            .target = schedule_resource.object(schedule_.meta.ns, schedule_.meta.name, "status"),
            .body = schedule::status_patch(status_, schedule_.meta.ns, version_),
            .content_type = kube::media::json_patch};
  };
  send(make, [this, written = status_](const kube::Response& reply) {
    if (const json::Document object = object_in(reply); metadata_text(object, "uid") == schedule_.meta.uid) {
      follow(object);
      crd_lacks_recent_ = crd_lacks_recent_ || (!written.recent.empty() && stored_.recent.empty());
    }
    if (reply.code >= 400 && reply.code != 409 && !reply.not_found())
      log::warning("{}/{}: cannot write its status: {}", schedule_.meta.ns, schedule_.meta.name, reply.message());
    if (stored_ == written) {
      writes_.succeeded();
    } else {
      writes_.failed(services_.context.loop.now());
    }
  });
}

void ScheduleRunner::report(bool warning, std::string reason, std::string note) const {
  const model::Metadata& meta = schedule_.meta;
  if (!services_.context.leading()) return;
  services_.events.record(
      {std::string(model::flow_group_version), std::string(schedule::cron_flow_kind), meta.ns, meta.name, meta.uid},
      {warning, std::move(reason), "Schedule", std::move(note)});
}

void ScheduleRunner::report_missed(std::size_t missed, schedule::Instant until) const {
  if (missed == 0) return;
  flow_metrics::count_scheduled_times(schedule_.meta.ns, false, missed);
  report(true, "MissedSchedule",
         fmt::format("Missed {}{} time{} up to {}", missed == schedule::most_missed_counted ? "at least " : "", missed,
                     missed == 1 ? "" : "s", schedule_.times.zone().format(until)));
}

}  // namespace jobflow::controller
