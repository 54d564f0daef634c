#include "schedule/status.hpp"

#include "base/time.hpp"
#include "model/names.hpp"
#include "store/fields.hpp"

namespace jobflow::schedule {
namespace {

using json::at;
using store::text_at;

constexpr std::size_t most_recent_runs = 30;
constexpr std::string_view running = "Running";

void drop_oldest(RecentRuns& recent) {
  while (recent.size() > most_recent_runs) recent.erase(recent.begin());
}

void write_recent(json::Writer& out, const RecentRuns& recent) {
  for (auto run = recent.rbegin(); run != recent.rend(); ++run) {
    out.object_item([&] {
      store::write_time(out, "time", run->first);
      out.text("flow", run->second.flow);
      out.text("outcome", run->second.outcome);
    });
  }
}

std::optional<Instant> time_at(const json::Value& object, std::string_view key) {
  return parse_time(json::text(at(object, key)));
}

void write_status(json::Writer& out, const CronStatus& status, std::string_view ns) {
  out.number("observedGeneration", status.observed_generation);
  out.list("active", [&] {
    for (const auto& flow : status.active) {
      out.object_item([&] {
        out.text("apiVersion", model::flow_group_version);
        out.text("kind", "JobFlow");
        out.text("namespace", ns);
        out.text("name", flow.first);
        out.text("uid", flow.second);
      });
    }
  });
  store::write_time(out, "lastScheduleTime", status.last);
  store::write_time(out, "lastSuccessfulTime", status.last_successful);
  store::write_time(out, "nextScheduleTime", status.next);
  if (!status.recent.empty()) out.list("recent", [&] { write_recent(out, status.recent); });
  out.list("conditions", [&] {
    out.object_item([&] {
      const bool ready = status.problem.reason.empty();
      out.text("type", "Ready");
      out.text("status", ready ? "True" : "False");
      out.text("reason", ready ? "Valid" : status.problem.reason);
      out.text("message", status.problem.message);
      out.number("observedGeneration", status.observed_generation);
      store::write_time(out, "lastTransitionTime", status.ready_since);
    });
  });
  out.object("record", [&] {
    out.text("timetable", status.timetable);
    store::write_time(out, "since", status.since);
  });
}

}  // namespace

CronStatus read_status(const json::Value& object) {
  const json::Value& given = at(object, "status");
  const Instant created = time_at(at(object, "metadata"), "creationTimestamp").value_or(Instant());
  CronStatus status{.observed_generation = json::integer(at(given, "observedGeneration")).value_or(0),
                    .last = time_at(given, "lastScheduleTime"),
                    .last_successful = time_at(given, "lastSuccessfulTime"),
                    .next = time_at(given, "nextScheduleTime"),
                    .timetable = text_at(at(given, "record"), "timetable"),
                    .since = time_at(at(given, "record"), "since").value_or(created)};
  for (const json::Value& flow : json::items(at(given, "active")))
    status.active.emplace_back(text_at(flow, "name"), text_at(flow, "uid"));
  for (const json::Value& run : json::items(at(given, "recent"))) {
    if (const auto time = time_at(run, "time")) status.recent[*time] = {text_at(run, "flow"), text_at(run, "outcome")};
  }
  for (const json::Value& condition : json::items(at(given, "conditions"))) {
    status.ready_since = time_at(condition, "lastTransitionTime");
    if (text_at(condition, "status") != "True")
      status.problem = {text_at(condition, "reason"), text_at(condition, "message")};
  }
  return status;
}

std::string status_patch(const CronStatus& status, std::string_view ns, std::uint64_t version) {
  return store::status_patch(version, [&](json::Writer& out) { write_status(out, status, ns); });
}

OwnedFlow read_owned_flow(const json::Value& object) {
  const json::Value& status = at(object, "status");
  const json::Value& record = at(status, "record");
  const std::string_view phase = json::text(at(status, "state", "phase"));
  const bool is_edited =
      json::integer(at(status, "observedGeneration")) < json::integer(at(object, "metadata", "generation"));
  // Jobs may outlast the failure of their flow. Where another controller runs it, the phase is all there is to go by.
  const bool is_busy = record.IsObject() && (is_edited || at(record, "idleSince").IsNull());
  OwnedFlow flow{.uid = text_at(at(object, "metadata"), "uid"),
                 .deleting = !at(object, "metadata", "deletionTimestamp").IsNull()};
  flow.active = flow.deleting || is_busy || (phase != "Succeed" && phase != "Failed");
  if (phase == "Succeed")
    flow.succeeded_at = time_at(status, "completionTime")
                            .value_or(time_at(at(object, "metadata"), "creationTimestamp").value_or(Instant()));
  return flow;
}

void note_run(RecentRuns& recent, std::string_view schedule, Instant time, const OwnedFlow& flow) {
  // A flow that is being deleted counts as active, however it has ended.
  if (flow.deleting && recent.contains(time)) return;
  const std::string_view end = flow.succeeded_at ? "Succeeded" : "Failed";
  recent[time] = {flow_name(schedule, time), std::string(flow.active ? running : end)};
  drop_oldest(recent);
}

void note_runs(RecentRuns& recent, std::string_view schedule, const OwnedFlows& flows) {
  std::size_t left = most_recent_runs;
  for (auto flow = flows.rbegin(); flow != flows.rend() && left > 0; ++flow, --left)
    note_run(recent, schedule, flow->first, flow->second);
  for (auto& [time, run] : recent) {
    if (run.outcome == running && !flows.contains(time)) run.outcome = "Deleted";
  }
}

void merge_runs(RecentRuns& recent, const RecentRuns& stored) {
  for (const auto& [time, run] : stored) {
    if (RecentRun& known = recent[time]; known.outcome.empty() || known.outcome == running) known = run;
  }
  drop_oldest(recent);
}

}  // namespace jobflow::schedule
