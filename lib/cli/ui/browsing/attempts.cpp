#include "cli/ui/browsing/attempts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/cluster/stored_items.hpp"
#include "cli/pods/step_events.hpp"

#include "cli/cluster/lock_users.hpp"
#include "cli/past/entries.hpp"
#include "cli/past/saved_logs.hpp"
#include "cli/pods/log_lines.hpp"
#include "cli/render/render_flow.hpp"
#include "cli/ui/browsing/attempt_pods.hpp"
#include "jobs/jobs.hpp"
#include "store/fields.hpp"

namespace jobflow::cli::ui {
namespace {

constexpr model::Attempt attempts_with_jobs = 11;
constexpr std::size_t most_pods_shown = 100;
constexpr std::size_t most_pods_with_events = 3;

// Their names follow from their numbers, so a step's jobs are found without a list of the flow's. The newest is first.
std::vector<model::Job> jobs_of(Cluster& cluster, const model::Flow& flow, const model::Step& step,
                                const StepView& work, std::optional<model::NodeId> item) {
  std::set<std::string> names = {work.job, item ? "" : model::plain_job_name(flow.meta.name, step.name)};
  const std::size_t length =
      work.job.empty() ? model::usual_hashed_length : std::max(work.job.size(), model::shortest_item_length);
  for (model::Attempt attempt = work.attempt - std::min(work.attempt, attempts_with_jobs) + 1; attempt < work.attempt;
       ++attempt) {
    names.insert(item ? model::item_job_name(flow.meta.name, step.name, *item, attempt, length)
                      : model::hashed_job_name(flow.meta.name, step.name, attempt, length));
  }
  names.erase("");
  std::vector<model::Job> found;
  for (const std::string& name : names) {
    const std::optional<FoundJob> read = find_step_job(cluster, flow, step, name);
    if (!read) continue;
    const auto& [kind, object] = *read;
    model::Job& job = found.emplace_back(jobs::read_job(kind, object, flow.meta.name));
    // Without its JobKind, only the flow's status tells how a job of such a kind has ended.
    if (kind->is_built_in || kind->description) continue;
    if (job.attempt < work.attempt || work.state == model::StepState::Failed) job.phase = model::JobPhase::Failed;
    if (job.attempt == work.attempt && work.state == model::StepState::Succeeded)
      job.phase = model::JobPhase::Succeeded;
  }
  std::ranges::sort(found, std::greater(), &model::Job::attempt);
  return found;
}

// Gives "pod/container", or nothing. That pod moves to the front, since only the first pods of a job are shown.
std::string choose_log(const StepView& work, const std::vector<model::Job>& jobs, PodsByJob& pods) {
  for (const model::Job& job : jobs) {
    // An earlier attempt's log would be taken for that of the attempt whose result the panel shows.
    if (work.ended() && job.attempt != work.attempt) break;
    std::vector<Pod>& own = pods.at(job.name);
    const auto log = job.phase == model::JobPhase::Failed ? failed_log(own) : main_log(own);
    if (!log) continue;
    std::string chosen = fmt::format("{}/{}", log->pod->name, log->container);
    const auto pod = own.begin() + (log->pod - own.data());
    std::rotate(own.begin(), pod, pod + 1);
    return chosen;
  }
  return {};
}

void write_pod(json::Writer& out, const Pod& pod) {
  out.text("name", pod.name);
  out.text_if_any("node", pod.node);
  out.list("containers", [&] {
    for (const Container& container : pod.containers) {
      out.object_item([&] {
        out.text("name", container.name);
        out.number("restarts", container.restarts);
        out.flag("hasLog", container.has_log && container.is_of_note());
      });
    }
  });
}

using SavedAttempts = std::map<model::Attempt, SavedAttempt, std::greater<>>;

// Those that did not succeed, and whose pods are gone.
SavedAttempts saved_attempts(Cluster& cluster, const model::Flow& flow, const StepView& work,
                             const std::vector<model::Job>& jobs, const PodsByJob& pods) {
  SavedAttempts saved;
  for (model::Attempt number = work.attempt; number > 0 && number + attempts_with_jobs > work.attempt; --number) {
    const auto job = std::ranges::find(jobs, number, &model::Job::attempt);
    const bool needs_none = job != jobs.end() ? job->phase != model::JobPhase::Failed || !pods.at(job->name).empty()
                                              : number == work.attempt && work.state == model::StepState::Succeeded;
    if (needs_none) continue;
    if (auto found = find_saved_attempt(cluster, flow.meta.uid, work.node, number)) saved[number] = std::move(*found);
  }
  return saved;
}

void write_saved(json::Writer& out, const store::AttemptHistory& saved) {
  out.number("attempt", saved.attempt);
  out.text("state", saved.was_cancelled ? "Cancelled" : "Failed");
  out.text_if_any("reason", saved.cause.reason);
  out.text_if_any("message", saved.cause.message);
  if (saved.log.empty()) return;
  LogLines lines("", true);
  const std::string text = lines.feed(as_utf8(saved.log));
  out.text("container", fmt::format("{}/{}", saved.pod, saved.container));
  out.text("text", text + lines.finish());
}

void write_locks(json::Writer& out, const Locks& locks) {
  const auto write_names = [&](std::string_view key, const std::vector<std::string>& names) {
    out.list(key, [&] {
      for (const std::string& name : names) out.text_item(name);
    });
  };
  for (const auto& lock : locks) {
    out.object_item([&] {
      out.text("name", lock.first);
      out.number("limit", lock.second.limit);
      write_names("holders", lock.second.holders);
      write_names("waiters", lock.second.waiters);
    });
  }
}

Locks locks_around(Cluster& cluster, Browser& browser, const StoredFlow& stored, const model::Step& step) {
  if (step.short_form->locks.empty()) return {};
  const FlowView flow = stored.view();
  if (!uses_locks(flow)) return {};
  LockSurvey survey(cluster);
  browser.visit_flows_with_locks(cluster.ns(), [&](const json::Value& object) { survey.add_flow(object); });
  return survey.locks_of(flow);
}

void write_attempt(json::Writer& out, const model::Job& job, const std::vector<Pod>& pods) {
  out.number("attempt", job.attempt);
  out.text("job", job.name);
  out.text("state", model::to_string(state_of(job)));
  out.text_if_any("reason", job.note->reason);
  store::write_time(out, "created", job.created);
  if (job.ended()) store::write_time(out, "ended", job.changed.value_or(job.created));
  out.list("pods", [&] {
    for (const Pod& pod : pods | std::views::take(most_pods_shown)) out.object_item([&] { write_pod(out, pod); });
  });
}

std::vector<ListedEvent> events_of(Cluster& cluster, const model::Flow& flow, const Call& call,
                                   const std::vector<model::Job>& jobs, const PodsByJob& pods) {
  std::vector<ListedEvent> events;
  for (const ListedEvent& event : list_events(cluster, flow.meta.uid)) {
    const auto is_named = [&](const model::Job& job) { return is_about_item(event, call.step, job.name); };
    if (!call.item.empty() && std::ranges::none_of(jobs, is_named)) continue;
    if (auto part = part_about(event, call.step)) events.push_back(std::move(*part));
  }
  if (jobs.empty()) return events;
  std::ranges::move(list_events(cluster, jobs.front().uid), std::back_inserter(events));
  for (const Pod& pod : pods.at(jobs.front().name) | std::views::take(most_pods_with_events))
    std::ranges::move(list_events(cluster, pod.uid), std::back_inserter(events));
  return events;
}

void write_event(json::Writer& out, const ListedEvent& event) {
  out.text("type", event.type);
  out.text("reason", event.reason);
  out.text("message", event.message);
  out.text("time", event.time);
}

}  // namespace

std::string describe_step(Cluster& cluster, Browser& browser, const Call& call, const LogUrl& links) {
  const StoredFlow& stored = browser.stored(call);
  const model::Step& step = stored.flow.spec.steps[find_step(stored.flow, call.step)];
  StepView work = *stored.view().find(call.step);
  std::optional<model::NodeId> item;
  if (!call.item.empty()) {
    const plan::ListedItem& listed =
        find_item(browser.items_of(call), StepOrItem(fmt::format("{}[{}]", call.step, call.item)));
    item = listed.status.node;
    work = view_item(call.step, listed.label, listed.record, listed.status);
    work.kind = step.job_kind;
  }
  Notes notes;
  std::vector<model::Job> jobs;
  if (work.attempt > 0) notes.try_to_read("jobs", [&] { jobs = jobs_of(cluster, stored.flow, step, work, item); });
  PodsByJob pods = pods_of(cluster, jobs, notes);
  // The status does not tell of each item whether its job has begun to run.
  if (work.live() && !jobs.empty() && jobs.front().attempt == work.attempt && !jobs.front().ended())
    work.state = state_of(jobs.front());

  const model::Time now = std::chrono::floor<model::Duration>(cluster.loop().wall_time());
  json::Writer out;
  out.text_if_any("log", choose_log(work, jobs, pods));
  out.list("attempts", [&] {
    for (const model::Job& job : jobs) {
      out.object_item([&] {
        write_attempt(out, job, pods.at(job.name));
        PastAttempt attempt = attempt_of(job);
        if (!pods.at(job.name).empty()) attempt.pod = pods.at(job.name).front().name;
        out.text_if_any("logUrl", links.of(stored.flow.meta, attempt, now));
      });
    }
  });
  out.list("saved", [&] {
    for (const auto& each : saved_attempts(cluster, stored.flow, work, jobs, pods)) {
      const SavedAttempt& saved = each.second;
      out.object_item([&] {
        write_saved(out, saved.attempt);
        out.text_if_any("logUrl", links.of(stored.flow.meta, attempt_of(saved.attempt, saved.end), now));
      });
    }
  });
  out.list("locks", [&] { write_locks(out, locks_around(cluster, browser, stored, step)); });
  std::vector<ListedEvent> events;
  notes.try_to_read("Events", [&] { events = events_of(cluster, stored.flow, call, jobs, pods); });
  out.list("events", [&] {
    for (const ListedEvent& event : events) out.object_item([&] { write_event(out, event); });
  });
  notes.write(out);
  if (item) out.json("item", render_items_json({work}));
  return out.finish();
}

}  // namespace jobflow::cli::ui
