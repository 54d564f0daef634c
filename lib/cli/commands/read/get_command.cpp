#include "cli/commands/read/get_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <utility>

#include "cli/cluster/lock_users.hpp"
#include "cli/cluster/stored_items.hpp"
#include "cli/past/entries.hpp"
#include "cli/past/flow_history.hpp"
#include "cli/pods/pod_report.hpp"
#include "cli/render/render_flow.hpp"
#include "cli/render/render_locks.hpp"
#include "cli/tree/inner_steps.hpp"
#include "cli/tree/paths.hpp"
#include "kube/watch/reflector.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t usual_most_lines = 50;
constexpr auto redraw_interval = std::chrono::seconds(1);

FlowLayout layout_for(const GetOptions& options, const Console& console) {
  return {.style = console.style(),
          .now = std::chrono::floor<model::Duration>(std::chrono::system_clock::now()),
          .wide = options.output == Output::Wide,
          .most_lines = options.all ? std::nullopt : std::optional(usual_most_lines)};
}

std::string render(const FlowView& flow, const GetOptions& options, const Console& console) {
  return options.output == Output::Json ? render_flow_json(flow) : render_flow(flow, layout_for(options, console));
}

std::string report_locks(Cluster& cluster, const FlowView& flow, const Console& console) try {
  if (!uses_locks(flow)) return "";
  LockSurvey survey(cluster);
  cluster.list(job_flows.collection(cluster.ns()), [&](const json::Value& object) { survey.add_flow(object); });
  return render_locks(survey.locks_of(flow), console.style());
} catch (const RequestError& error) {
  console.warn(fmt::format("who holds its locks is not shown: {}", error.what()));
  return "";
}

// With its sub-flows, what only the pods can tell, and what to do.
std::string render_in_full(Cluster& cluster, FlowView flow, const GetOptions& options, const Console& console) {
  read_inner_steps(cluster, flow, options.all ? most_children : usual_most_children);
  std::string text = render(flow, options, console);
  if (options.output == Output::Json) return text;
  text += render_artifacts(flow.steps, layout_for(options, console)) + report_locks(cluster, flow, console);
  if (options.output == Output::Wide && !flow.deleted)
    text += report_live_pods(cluster, flow, console.style(), options.all);
  return text + report_failed_logs(cluster, flow, console.style()) + render_advice(flow, console.style());
}

std::string render_step(Cluster& cluster, const StoredFlow& stored, const StepOrItem& wanted, const GetOptions& options,
                        const Console& console) {
  if (options.watch) throw std::runtime_error("--watch follows a whole flow, so it takes no step");
  if (!wanted.item && !stored.flow.spec.steps[find_step(stored.flow, wanted.step)].fans_out()) {
    FlowView flow = stored.view();
    std::erase_if(flow.steps, [&](const StepView& step) { return step.name != wanted.step; });
    if (options.output == Output::Json) return render_items_json(flow.steps);
    const FlowLayout layout = layout_for(options, console);
    return render_items(flow.steps, layout) + render_artifacts(flow.steps, layout) +
           report_failed_logs(cluster, flow, layout.style);
  }
  std::vector<plan::ListedItem> listed =
      list_items(stored, wanted.step, jobs_for_preview(cluster, stored, console).get());
  if (wanted.item) listed = {find_item(listed, wanted)};
  if (listed.empty()) console.note(fmt::format("step {} has no items at present", wanted.step));
  std::vector<StepView> items;
  items.reserve(listed.size());
  for (plan::ListedItem& item : listed)
    items.push_back(view_item(wanted.step, std::move(item.label), item.record, item.status));
  if (options.output == Output::Json) return render_items_json(items);
  const FlowLayout layout = layout_for(options, console);
  return render_items(items, layout) + render_artifacts(items, {.style = layout.style});
}

// Overwrites the screen in place, so that it does not flicker, and cuts long lines, so that it does not scroll.
// Each frame leaves the terminal as it found it, so an interrupt needs no cleaning up.
std::string as_frame(std::string_view text) {
  std::string frame = "\x1b[H\x1b[?7l";
  for (const char letter : text) frame += letter == '\n' ? std::string("\x1b[K\n") : std::string(1, letter);
  return frame + "\x1b[?7h\x1b[J";
}

// Shows a flow until it ends. A terminal is redrawn; anything else gets a line for each change.
class Watch {
 public:
  Watch(Cluster& cluster, const GetOptions& options, const Console& console, const StoredFlow& first)
      : cluster_(cluster),
        options_(options),
        console_(console),
        redraws_(console.can_redraw() && options.output != Output::Json),
        uid_(first.flow.meta.uid),
        flow_(first.view()) {}

  // Whether it succeeded.
  bool run() {
    if (redraws_) {
      console_.print(std::string(console_.height(), '\n'));  // moves what is on the screen into the scrollback
      tick();
    } else {
      console_.print(render(flow_, options_, console_) + (options_.output == Output::Json ? "" : "\n"));
    }
    Pending deadline;
    if (options_.timeout.count() > 0) {
      deadline = cluster_.loop().after(options_.timeout, [this] { give_up("has not ended in time"); });
    }
    follow();
    if (failure_) std::rethrow_exception(failure_);

    if (options_.output != Output::Json) {
      console_.print((redraws_ ? "\x1b[H\x1b[J" : "\n") + render_in_full(cluster_, flow_, options_, console_));
    }
    return flow_.succeeded();
  }

  // The flow as it was when run() returned.
  const json::Value& ended_flow() const { return ended_flow_; }

 private:
  void follow() {
    const kube::Reflector reflector(cluster_.api(), cluster_.loop(),
                                    {job_flows, flow_.ns, "", "metadata.name=" + flow_.name},
                                    {.listing = [this] { listed_ = false; },
                                     .changed = [this](const json::Value& object) { on_change(object); },
                                     .listed = [this](kube::Version) { on_listed(); },
                                     .deleted = [this](const json::Value&) { give_up("was deleted"); }});
    cluster_.loop().run();
    timer_.reset();
  }

  void tick() {
    redraw();
    timer_ = cluster_.loop().after(redraw_interval, [this] { tick(); });
  }

  void redraw() const {
    FlowLayout layout = layout_for(options_, console_);
    const std::string advice = render_advice(flow_, layout.style);
    const auto advice_lines = static_cast<std::size_t>(std::ranges::count(advice, '\n'));
    layout.most_lines = console_.height() - std::min(advice_lines + 1, console_.height());
    console_.print(as_frame(render_flow(flow_, layout) + advice));
  }

  // The Reflector would only log an exception.
  void on_change(const json::Value& object) {
    listed_ = true;
    if (finished_) return;
    try {
      const StoredFlow stored(object);
      if (stored.flow.meta.uid != uid_) return give_up("was deleted and created again");
      show(stored.view());
      if (!flow_.ended()) return;
      ended_flow_ = json::clone(object);
      finish(nullptr);
    } catch (const std::exception&) {
      finish(std::current_exception());
    }
  }

  void on_listed() {
    if (!listed_) give_up("was deleted");
  }

  void show(FlowView next) {
    const FlowView before = std::exchange(flow_, std::move(next));
    if (redraws_) {
      redraw();
    } else if (options_.output != Output::Json) {
      console_.print(render_transitions(before, flow_, layout_for(options_, console_)));
    } else if (const std::string text = render_flow_json(flow_); text != render_flow_json(before)) {
      console_.print(text);
    }
  }

  void give_up(std::string_view cause) {
    finish(std::make_exception_ptr(std::runtime_error(fmt::format("jobflow \"{}\" {}", flow_.name, cause))));
  }

  // The first outcome stands: one read can bring both a flow's end and its deletion by a TTL.
  void finish(std::exception_ptr failure) {
    if (std::exchange(finished_, true)) return;
    failure_ = std::move(failure);
    cluster_.loop().stop();
  }

  Cluster& cluster_;
  const GetOptions& options_;
  const Console& console_;
  const bool redraws_;
  const std::string uid_;
  FlowView flow_;
  json::Document ended_flow_;
  Pending timer_;
  bool listed_ = false;
  bool finished_ = false;
  std::exception_ptr failure_;
};

}  // namespace

int run_get(const GetOptions& options, const ClusterOptions& where, const Console& console) {
  const LogUrl links = LogUrl::from_flag(options.log_url);
  Cluster cluster(where);
  FoundFlow found = get_flow_or_history(cluster, options.name);
  const Reached reached = follow_path(cluster, std::move(found.object), options.step, Enter::Last);
  const StoredFlow stored(reached.flow);
  const auto print_links = [&](const json::Value& object) {
    if (links.empty() || options.output == Output::Json) return;
    HistoryView history = read_history(cluster, object);
    if (!reached.rest.empty())
      std::erase_if(history.attempts,
                    [&](const PastAttempt& each) { return !is_attempt_of(StepOrItem(reached.rest), each); });
    console.print(render_log_links(history, links, layout_for(options, console)));
  };
  if (!reached.rest.empty()) {
    console.print(render_step(cluster, stored, StepOrItem(reached.rest), options, console));
    print_links(reached.flow);
    return EXIT_SUCCESS;
  }
  FlowView flow = stored.view();
  flow.path = stored.flow.spec.short_form->caller.root == options.name ? reached.path : "";
  flow.deleted = found.deleted;
  if (options.watch && !flow.ended() && !flow.deleted) {
    Watch watch(cluster, options, console, stored);
    const bool has_succeeded = watch.run();
    print_links(watch.ended_flow());
    return has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  console.print(render_in_full(cluster, flow, options, console));
  print_links(reached.flow);
  return !options.watch || flow.succeeded() ? EXIT_SUCCESS : EXIT_FAILURE;
}

void add_get(Parser& parser) {
  Command command = parser.add(
      "get", "Show a flow's steps and progress",
      {"kubectl jobflow get training", "kubectl jobflow get training --watch --timeout=1h && echo succeeded"});
  GetOptions& options = command.runs(run_get);
  add_name(command, options.name).required();
  add_watch(command, options.watch, options.timeout);
  command.text({"STEP", "", "A step, to list all its items, or a path into sub-flows such as 'region[value=eu]/load'"},
               options.step);
  command.completion().parts = steps_where([](const StepView& step) { return step.fans_out || step.is_sub_flow(); });
  add_log_url(command, options.log_url);
  command.flag("--all", options.all, "List every step of a large flow");
  add_output(command, options.output, {{"text", Output::Text}, {"wide", Output::Wide}, {"json", Output::Json}});
}

}  // namespace jobflow::cli
