#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "base/time.hpp"
#include "cli/cluster/flow_ends.hpp"
#include "cli/cluster/rerun_patch.hpp"
#include "cli/cluster/spec_patch.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/cluster/stored_schedule.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/input/assignments.hpp"
#include "cli/past/revisions.hpp"
#include "cli/preview/edit_preview.hpp"
#include "cli/render/render_plan.hpp"
#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {
namespace {

struct BackfillOptions {
  std::string name;  // of a CronJobFlow
  std::string from;
  std::string to;
  std::size_t parallelism = 1;
  bool dry_run = false;
  bool update = false;
  std::vector<std::string> params;  // each name=value
};

using namespace std::chrono_literals;

constexpr std::size_t max_times = 10'000;

enum class End : bool { First, Last };

// A date stands for its whole day. Without an offset, a time is on the schedule's clock.
schedule::Instant read_bound(const std::string& text, End end, const schedule::Zone& zone) {
  if (const auto exact = parse_time(text)) return *exact;
  const auto shown = [&](schedule::Instant time) {
    return zone.instants(schedule::LocalTime(time.time_since_epoch())).first;
  };
  if (const auto day = parse_time(text + "T00:00:00Z")) return end == End::First ? shown(*day) : shown(*day + 24h) - 1s;
  for (const char* rest : {"Z", ":00Z"}) {
    if (const auto time = parse_time(text + rest)) return shown(*time);
  }
  throw std::runtime_error(fmt::format("--{}: \"{}\" is no date or time, such as 2026-01-31 or 2026-01-31T14:30",
                                       end == End::First ? "from" : "to", text));
}

std::vector<schedule::Instant> times_of(const schedule::Cron& cron, const BackfillOptions& options,
                                        schedule::Instant now) {
  const schedule::Instant first = read_bound(options.from, End::First, cron.zone());
  const schedule::Instant last = read_bound(options.to, End::Last, cron.zone());
  if (last < first) throw std::runtime_error("--to is before --from");
  if (first.time_since_epoch() <= 0s) throw std::runtime_error("--from must be after the start of 1970");
  std::vector<schedule::Instant> times;
  for (auto time = cron.next(first - 1s); time && *time <= std::min(last, now); time = cron.next(*time)) {
    if (times.size() == max_times)
      throw std::runtime_error(fmt::format("there are more than {} times; give a shorter span", max_times));
    times.push_back(*time);
  }
  if (times.empty()) throw std::runtime_error("the schedule has no past time in that span");
  return times;
}

std::vector<std::string> flow_names(const schedule::CronFlow& cron, const std::vector<schedule::Instant>& times) {
  std::vector<std::string> names;
  names.reserve(times.size());
  for (const schedule::Instant time : times) names.push_back(schedule::flow_name(cron.meta.name, time));
  return names;
}

json::Document flow_for(const schedule::CronFlow& cron, schedule::Instant time, const BackfillOptions& options) {
  json::Document flow = schedule::make_flow(cron, time);
  const json::Editor params = json::Editor(flow).object("spec").object("params");
  assign_params(options.params, params.value(), params);
  return flow;
}

// Gives the flow that spec, and raises `retry` of the steps that have failed, or that its timeout has stopped.
std::string update_patch(const json::Value& flow, const json::Value& wanted) {
  const StoredFlow stored(flow);
  const FlowView view = stored.view();
  json::Document spec = with_controls_of(json::at(flow, "spec"), wanted);
  for (json::Value& step : json::items(json::Editor(spec).list("flows"))) {
    const std::string name(json::text(json::at(step, "name")));
    const StepView* shown = view.find(name);
    if (shown == nullptr || !(ran_out_of_time(view, *shown) || has_failed_work(view, *shown))) continue;
    const Rerun retry{.counter = Rerun::Counter::Retry, .node = model::node_id(name)};
    const std::int64_t seen =
        std::max(json::integer(json::at(step, "retry")).value_or(0), retry.in_record(stored.stored.record));
    json::Editor(step, spec.GetAllocator()).set("retry", seen + 1);
  }
  SpecPatch patch(flow);
  patch.add_changes(json::at(flow, "spec"), spec);
  return patch.text();
}

class Backfill {
 public:
  Backfill(const BackfillOptions& options, Cluster& cluster, const schedule::CronFlow& cron, const Console& console)
      : options_(options),
        cluster_(cluster),
        cron_(cron),
        console_(console),
        times_(times_of(cron.times, options, present_second(cluster))),
        ends_(cluster, flow_names(cron, times_)) {}

  int run() {
    flow_for(cron_, times_.front(), options_);  // refuses a bad parameter before anything is written
    // Flows that an interrupted backfill left running count toward the limit from the start.
    std::vector<schedule::Instant> missing;
    for (const schedule::Instant time : times_) {
      const std::string name = schedule::flow_name(cron_.meta.name, time);
      if (ends_.state(name) == State::Absent) {
        missing.push_back(time);
        continue;
      }
      say(name, fmt::format("exists, for {}", cron_.times.zone().format(time)));
      // With --update, a flow that has failed is judged by how it ends afterwards.
      const State state = ends_.state(name);
      if (!options_.dry_run && (options_.update ? state == State::Running : state != State::Succeeded))
        awaited_.insert(name);
    }
    for (const schedule::Instant time : times_) {
      if (std::ranges::binary_search(missing, time)) {
        create(time);
      } else if (options_.update) {
        update(time);
      }
    }
    wait_until_fewer_than(1);
    console_.print(fmt::format(
        "{}: {} {}, {} there already{}{}{}\n", count_of(times_.size(), "time"), missing.size(),
        options_.dry_run ? "to create" : "created", times_.size() - missing.size(),
        options_.update ? fmt::format(", {} {}", updated_, options_.dry_run ? "to update" : "updated") : "",
        failed_ == 0 ? "" : fmt::format(", {} failed", failed_), lost_ == 0 ? "" : fmt::format(", {} deleted", lost_)));
    return failed_ + lost_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  using State = FlowEnds::State;

  void say(std::string_view name, std::string_view news) const {
    console_.print(fmt::format("jobflow.flow.volcano.sh/{} {}\n", name, news));
  }

  void create(schedule::Instant time) {
    const std::string name = schedule::flow_name(cron_.meta.name, time);
    wait_until_fewer_than(options_.parallelism);
    if (!options_.dry_run) {
      const std::string target = kube::with_query(job_flows.collection(cluster_.ns()), "fieldManager", field_manager);
      const kube::Response reply = cluster_.send({.method = kube::Method::Post,
                                                  .target = kube::with_query(target, "fieldValidation", "Strict"),
                                                  .body = json::dump(flow_for(cron_, time, options_))});
      if (!reply.ok() && reply.code != http::conflict) throw cluster_.failure(reply);
      ends_.note_created(name, reply.ok() ? kube::version_of(json::parse(reply.body)) : 0);
      awaited_.insert(name);
    }
    say(name, fmt::format("created for {}{}", cron_.times.zone().format(time), options_.dry_run ? " (dry run)" : ""));
  }

  json::Document send_patch(const std::string& name, const std::string& patch, bool dry_run) {
    const std::string target = kube::with_query(job_flows.object(cluster_.ns(), name), "fieldManager", field_manager);
    return cluster_.call({.method = kube::Method::Patch,
                          .target = dry_run ? kube::with_query(target, "dryRun", "All") : target,
                          .body = patch,
                          .content_type = kube::media::json_patch});
  }

  void update(schedule::Instant time) {
    const std::string name = schedule::flow_name(cron_.meta.name, time);
    if (!awaited_.contains(name)) wait_until_fewer_than(options_.parallelism);
    const std::optional<json::Document> flow = cluster_.find(job_flows.object(cluster_.ns(), name));
    if (!flow) return create(time);
    const std::string patch = update_patch(*flow, json::at(flow_for(cron_, time, options_), "spec"));
    const json::Document edited = send_patch(name, patch, true);
    const auto [plan, refusals] = preview_edit(cluster_, *flow, edited, console_);
    if (!refusals.empty()) {
      ++failed_;
      return console_.error(fmt::format("{} cannot be updated: {}", name, model::to_string(refusals.front())));
    }
    if (plan.action == ObjectAction::Keep) {
      if (!options_.dry_run && ends_.state(name) == State::Failed) awaited_.insert(name);
      return say(name, "unchanged");
    }
    ++updated_;
    std::vector<StepPlan> effects = plan.steps;
    std::erase_if(effects, [](const StepPlan& step) { return step.action == StepAction::Keep; });
    if (!options_.dry_run) {
      ends_.reopen(name, json::integer(json::at(edited, "metadata", "generation")).value_or(0));
      send_patch(name, patch, false);
      awaited_.insert(name);
    }
    say(name, options_.dry_run ? "updated (dry run)" : "updated");
    console_.print(render_step_plans(effects, {.style = console_.style()}));
  }

  void wait_until_fewer_than(std::size_t limit) {
    while (awaited_.size() >= limit) {
      ends_.wait();
      for (const std::string& name : std::exchange(awaited_, {})) take_stock_of(name);
    }
  }

  void take_stock_of(const std::string& name) {
    switch (ends_.state(name)) {
      case State::Succeeded:
        return say(name, "succeeded");
      case State::Failed:
        ++failed_;
        return say(name, "failed");
      case State::Lost:
        ++lost_;
        return say(name, "was deleted before its end was seen");
      default:
        awaited_.insert(name);
    }
  }

  const BackfillOptions& options_;
  Cluster& cluster_;
  const schedule::CronFlow& cron_;
  const Console& console_;
  const std::vector<schedule::Instant> times_;
  FlowEnds ends_;
  std::set<std::string> awaited_;
  std::size_t failed_ = 0;
  std::size_t lost_ = 0;
  std::size_t updated_ = 0;
};

int run_backfill(const BackfillOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const std::string_view named = schedule_named_by(options.name);
  const schedule::CronFlow cron = get_schedule(cluster, named.empty() ? options.name : named);
  return Backfill(options, cluster, cron, console).run();
}

}  // namespace

void add_backfill(Parser& parser) {
  Command command = parser.add("backfill", "Run the past times of a schedule that have no flow",
                               {"kubectl jobflow backfill nightly --from 2026-01-01 --to 2026-01-31 --parallelism 4"});
  BackfillOptions& options = command.runs(run_backfill);
  add_name(command, options.name, "The CronJobFlow").required();
  command.completion().names = &cron_job_flows;
  command.text({"--from", "DATE", "The first day or time, in the schedule's zone"}, options.from).required();
  command.text({"--to", "DATE", "The last one"}, options.to).required();
  command.number({"--parallelism", "N", "How many flows run at once (default 1)"}, options.parallelism, 1, 1000);
  command.flag("--update", options.update,
               "Give the present template to the flows that exist, and run their stale and failed steps again");
  command.texts({"-p,--param", "NAME=VALUE", "Set a parameter"}, options.params);
  add_dry_run(command, options.dry_run);
}

}  // namespace jobflow::cli
