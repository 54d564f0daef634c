#include "cli/ui/attempts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/cluster/job_trials.hpp"
#include "cli/cluster/stored_items.hpp"
#include "cli/pods/step_pods.hpp"
#include "cli/render/render_flow.hpp"
#include "jobs/jobs.hpp"
#include "store/fields.hpp"

namespace jobflow::cli::ui {
namespace {

using store::write_time;

constexpr model::Attempt attempts_with_jobs = 11;
constexpr std::size_t most_pods_shown = 100;
constexpr std::size_t most_pods_with_events = 3;
// In a larger flow, listing all jobs and pods would take too long. The record then has to do.
constexpr std::size_t most_nodes_with_jobs_listed = 600;

// What the user may not read is left out, with a note.
template <class Read>
void try_to_read(std::string_view what, std::vector<std::string>& notes, const Read& read) try {
  read();
} catch (const RequestError& error) {
  if (error.code != http::forbidden) throw;
  notes.push_back(fmt::format("You may not read {} in this namespace.", what));
}

// Their names follow from their numbers, so a step's jobs are found without a list of the flow's.
std::vector<model::Job> jobs_of(Cluster& cluster, const model::Flow& flow, const model::Step& step,
                                const model::NodeRecord& node) {
  std::set<std::string> names = {node.job, node.is_item() ? "" : model::plain_job_name(flow.meta.name, step.name)};
  const std::size_t length =
      node.job.empty() ? model::usual_hashed_length : std::max(node.job.size(), model::shortest_item_length);
  for (model::Attempt attempt = node.attempt - std::min(node.attempt, attempts_with_jobs) + 1; attempt < node.attempt;
       ++attempt) {
    names.insert(node.is_item() ? model::item_job_name(flow.meta.name, step.name, node.id, attempt, length)
                                : model::hashed_job_name(flow.meta.name, step.name, attempt, length));
  }
  names.erase("");
  const model::JobKind kind = job_kind_in(cluster, step);
  std::vector<model::Job> found;
  for (const std::string& name : names) {
    const kube::Response reply = cluster.send({.target = resource_of(kind).object(flow.meta.ns, name)});
    if (reply.code == http::not_found) continue;
    if (!reply.ok()) throw cluster.failure(reply);
    const json::Document object = json::parse(reply.body);
    const auto owner = jobs::owning_flow(object);
    if (owner && owner->uid == flow.meta.uid) found.push_back(jobs::read_job(kind, object, flow.meta.name));
  }
  std::ranges::sort(found, std::greater(), &model::Job::attempt);
  return found;
}

// Pods by the names of their jobs.
std::multimap<std::string, Pod> pods_of(Cluster& cluster, const std::vector<model::Job>& jobs) {
  std::vector<StepJob> wanted;
  wanted.reserve(jobs.size());
  for (const model::Job& job : jobs) wanted.push_back({job.name, job.name, job.uid, job.kind});
  std::multimap<std::string, Pod> pods;
  for (Pod& pod : list_pods(cluster, wanted)) pods.emplace(std::string(pod.step), std::move(pod));
  return pods;
}

auto pods_in(const std::multimap<std::string, Pod>& pods, const model::Job& job) {
  const auto [first, last] = pods.equal_range(job.name);
  return std::views::values(std::ranges::subrange(first, last));
}

std::optional<model::Time> running_since(const model::NodeRecord& node) {
  const auto& history = node.details.history;
  const auto running = std::ranges::find(history, model::SparseText("Running"), &model::PhaseChange::volcano_phase);
  return running == history.end() ? std::nullopt : std::optional(running->since);
}

void write_attempt(json::Writer& out, const model::Job& job, const model::NodeRecord* node,
                   const std::multimap<std::string, Pod>& pods) {
  constexpr auto phases = std::to_array<std::string_view>({"Pending", "Running", "Succeeded", "Failed"});
  std::optional<model::Time> started;
  for (const Pod& pod : pods_in(pods, job)) {
    for (const Container& container : pod.containers) {
      if (container.started) started = std::min(*container.started, started.value_or(*container.started));
    }
  }
  if (!started && node != nullptr && node->attempt == job.attempt) started = running_since(*node);
  out.text("step", job.step);
  out.number("attempt", job.attempt);
  out.text("job", job.name);
  out.text("state", phases.at(static_cast<std::size_t>(job.phase)));
  out.text_if_any("reason", job.note->reason);
  write_time(out, "created", job.created);
  write_time(out, "started", started);
  if (job.ended()) write_time(out, "ended", job.changed.value_or(job.created));
}

void write_pod(json::Writer& out, const Pod& pod) {
  out.text("name", pod.name);
  out.text_if_any("node", pod.node);
  out.list("containers", [&] {
    for (const Container& container : pod.containers) {
      out.object_item([&] {
        out.text("name", container.name);
        out.number("restarts", container.restarts);
        out.flag("hasLog", container.has_log);
      });
    }
  });
}

void write_events(json::Writer& out, Cluster& cluster, const std::string& object, std::string_view mention) {
  cluster.list(
      kube::with_query(kube::core_events.collection(cluster.ns()), "fieldSelector", "involvedObject.name=" + object),
      [&](const json::Value& event) {
        const auto text = [&](std::string_view field) { return json::text(json::at(event, field)); };
        if (text("message").find(mention) == std::string_view::npos) return;
        out.object_item([&] {
          for (const std::string_view field : {"type", "reason", "message"}) out.text(field, text(field));
          out.text("time", text("lastTimestamp").empty() ? json::text(json::at(event, "metadata", "creationTimestamp"))
                                                         : text("lastTimestamp"));
        });
      });
}

void write_notes(json::Writer& out, const std::vector<std::string>& notes) {
  out.list("notes", [&] {
    for (const std::string& note : notes) out.text_item(note);
  });
}

}  // namespace

std::string describe_step(Cluster& cluster, Browser& browser, const Call& call) {
  const StoredFlow& stored = browser.stored(call);
  const model::Step& step = stored.flow.spec.steps[find_step(stored.flow, call.step)];
  const model::NodeRecord* node =
      stored.stored.record ? stored.stored.record->find(model::node_id(call.step)) : nullptr;
  std::vector<StepView> item;
  if (!call.item.empty()) {
    const plan::ListedItem& listed =
        find_item(browser.items_of(call), StepOrItem(fmt::format("{}[{}]", call.step, call.item)));
    node = &listed.record;
    item.push_back(view_item(call.step, listed.label, listed.record, listed.status));
  }
  std::vector<std::string> notes;
  std::vector<model::Job> jobs;
  std::multimap<std::string, Pod> pods;
  if (node != nullptr && node->attempt > 0 && !node->has_fanned_out())
    try_to_read("jobs", notes, [&] { jobs = jobs_of(cluster, stored.flow, step, *node); });
  try_to_read("pods", notes, [&] { pods = pods_of(cluster, jobs); });

  json::Writer out;
  out.list("attempts", [&] {
    for (const model::Job& job : jobs) {
      out.object_item([&] {
        write_attempt(out, job, node, pods);
        out.list("pods", [&] {
          for (const Pod& pod : pods_in(pods, job) | std::views::take(most_pods_shown))
            out.object_item([&] { write_pod(out, pod); });
        });
      });
    }
  });
  out.list("events", [&] {
    try_to_read("Events", notes, [&] {
      write_events(out, cluster, call.name, item.empty() ? call.step : item.front().name);
      if (jobs.empty()) return;
      write_events(out, cluster, jobs.front().name, "");
      for (const Pod& pod : pods_in(pods, jobs.front()) | std::views::take(most_pods_with_events))
        write_events(out, cluster, pod.name, "");
    });
  });
  write_notes(out, notes);
  out.json("item", render_items_json(item));
  return out.finish();
}

std::string describe_timeline(Cluster& cluster, const StoredFlow& stored) {
  const model::Record no_record;
  const model::Record& record = stored.stored.record ? *stored.stored.record : no_record;
  std::vector<std::string> notes;
  std::vector<model::Job> jobs;
  std::multimap<std::string, Pod> pods;
  if (record.size() <= most_nodes_with_jobs_listed) {
    FlowJobs found = list_jobs(cluster, stored.flow);
    if (found.refusal) notes.emplace_back("You may not read jobs in this namespace, so only the latest attempts show.");
    jobs = std::move(found.jobs);
    try_to_read("pods", notes, [&] { pods = pods_of(cluster, jobs); });
  } else {
    notes.emplace_back("This flow is large, so only the times that its status holds are shown.");
  }

  json::Writer out;
  out.list("attempts", [&] {
    std::set<std::string_view> shown;  // jobs, and their steps
    for (const model::Job& job : jobs) {
      if (record.in_spec(job.node)) out.object_item([&] { write_attempt(out, job, record.find(job.node), pods); });
      shown.insert({job.name, job.step});
    }
    for (const model::NodeId id : record.steps()) {
      const model::NodeRecord& node = record[id];
      if (!node.details.start_time || shown.contains(node.has_fanned_out() ? node.name : node.job)) continue;
      out.object_item([&] {
        out.text("step", node.name);
        out.number("attempt", node.has_fanned_out() ? 0 : node.attempt);
        out.text("state", model::to_string(model::shown_state(node)));
        write_time(out, "created", node.details.start_time);
        write_time(out, "started", running_since(node).value_or(*node.details.start_time));
        if (node.finished()) write_time(out, "ended", node.details.completion_time.value_or(*node.details.start_time));
      });
    }
  });
  write_notes(out, notes);
  return out.finish();
}

}  // namespace jobflow::cli::ui
