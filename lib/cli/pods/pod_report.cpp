#include "cli/pods/pod_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cstdint>

#include "base/text.hpp"
#include "cli/past/entries.hpp"
#include "cli/past/saved_logs.hpp"
#include "cli/pods/log_lines.hpp"
#include "cli/pods/step_pods.hpp"
#include "cli/render/terminal/table.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t most_pods = 50;
constexpr std::size_t most_logs = 3;
constexpr std::int64_t log_lines = 10;
constexpr std::string_view log_bytes = "1000000";
constexpr std::size_t longest_log_line = 500;
// A kubelet that is gone must not hold up the rest.
constexpr Duration log_timeout = std::chrono::seconds(5);

template <class Test>
std::vector<const StepView*> work_with_pods(const FlowView& flow, std::size_t most, const Test& test) {
  std::vector<const StepView*> chosen;
  for (const StepView* step : flow.steps_and_items()) {
    if (chosen.size() < most && !step->job.empty() && !step->is_sub_flow() && test(*step)) chosen.push_back(step);
  }
  return chosen;
}

std::vector<Pod> pods_of(Cluster& cluster, const std::vector<const StepView*>& work) {
  std::vector<StepJob> jobs;
  jobs.reserve(work.size());
  for (const StepView* each : work) jobs.push_back(job_of(*each));
  return list_pods(cluster, jobs);
}

std::string remark(const Style& style, std::string_view text) {
  return fmt::format("\n{}\n", style.paint(Colour::Dim, text));
}

Row row_of(const Pod& pod) {
  std::vector<std::string> running;
  std::vector<std::string> others;
  for (const Container& each : pod.containers) {
    if (each.running) running.push_back(each.name);
    if (!each.running && !each.state.empty() && (each.is_of_note() || !each.has_log))
      others.push_back(fmt::format("{} ({})", each.name, each.state));
  }
  return {cell(pod.step),
          cell(pod.name),
          cell(pod.phase),
          cell(pod.node),
          cell(fmt::to_string(fmt::join(running, ", ")), Colour::Cyan),
          cell(fmt::to_string(fmt::join(others, ", ")))};
}

// Of a progress bar, only its last state.
std::string last_lines(std::string_view log) {
  LogLines lines("  ", true);
  std::string text;
  while (!log.empty()) {
    std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(log.size(), line.size() + 1));
    line = line.substr(0, line.find_last_not_of('\r') + 1);
    text += lines.feed(shorten(line.substr(line.rfind('\r') + 1), longest_log_line) + '\n');
  }
  return text + lines.finish();
}

std::string report_log(Cluster& cluster, const Pod& pod, const std::string& container, const Style& style) {
  kube::Request request = log_request(cluster, pod, container);
  request.target = kube::with_query(kube::with_query(request.target, "tailLines", std::to_string(log_lines)),
                                    "limitBytes", log_bytes);
  request.timeout = log_timeout;
  const kube::Response reply = cluster.send(std::move(request));
  if (!reply.ok()) return remark(style, fmt::format("The log of {} cannot be read: {}", pod.step, reply.message()));
  if (reply.body.empty()) return remark(style, fmt::format("The log of {} is empty.", pod.step));
  const std::string title = fmt::format("Last lines of {} ({}/{}):", pod.step, pod.name, container);
  return fmt::format("\n{}\n{}", style.paint(Colour::Bold, title), last_lines(reply.body));
}

std::string report_saved_log(Cluster& cluster, const FlowView& flow, const StepView& work, const Style& style) {
  const auto found =
      find_saved_attempt(cluster, work.child_uid.empty() ? flow.uid : work.child_uid, work.node, work.attempt);
  if (!found || found->attempt.log.empty()) return "";
  const store::AttemptHistory& saved = found->attempt;
  const std::string title =
      fmt::format("Last lines of {}, from the saved end of its log ({}/{}):", work.name, saved.pod, saved.container);
  return fmt::format("\n{}\n{}", style.paint(Colour::Bold, title), last_lines(as_utf8(tail_of(saved.log, log_lines))));
}

}  // namespace

std::string report_live_pods(Cluster& cluster, const FlowView& flow, const Style& style, bool all) try {
  const std::size_t most = all ? SIZE_MAX : most_pods;
  const std::vector<Pod> pods =
      pods_of(cluster, work_with_pods(flow, most, [](const StepView& step) { return step.live(); }));
  if (pods.empty()) return {};
  std::vector<Row> rows(1);
  for (const char* title : {"STEP", "POD", "PHASE", "NODE", "RUNNING", "NOT RUNNING"})
    rows.front().push_back(cell(title, Colour::Bold));
  for (std::size_t index = 0; index < std::min(pods.size(), most); ++index) rows.push_back(row_of(pods[index]));
  const bool has_more =
      pods.size() > most || flow.count(model::StepState::Running) + flow.count(model::StepState::Pending) > most;
  return '\n' + render_table(rows, style) +
         (has_more ? style.paint(Colour::Dim, "… --all lists the others") + '\n' : "");
} catch (const RequestError& error) {
  return remark(style, fmt::format("The pods cannot be listed: {}", error.what()));
}

std::string report_failed_logs(Cluster& cluster, const FlowView& flow, const Style& style) try {
  const auto has_state = [](model::StepState state) {
    return [state](const StepView& step) { return step.state == state; };
  };
  std::vector<const StepView*> failed = work_with_pods(flow, most_logs, has_state(model::StepState::Failed));
  // Another flow may have a deleted one's job names by now.
  const std::vector<Pod> pods = flow.deleted ? std::vector<Pod>() : pods_of(cluster, failed);
  if (failed.empty()) failed = work_with_pods(flow, most_logs, has_state(model::StepState::Cancelled));
  std::string text;
  for (const StepView* work : failed) {
    const auto own = std::ranges::find(pods, work->name, &Pod::step);
    const auto count = static_cast<std::size_t>(std::ranges::count(pods, work->name, &Pod::step));
    const auto log = failed_log({own, count});
    text += log ? report_log(cluster, *log->pod, log->container, style) : report_saved_log(cluster, flow, *work, style);
  }
  return text;
} catch (const RequestError& error) {
  return remark(style, fmt::format("The logs cannot be read: {}", error.what()));
}

}  // namespace jobflow::cli
