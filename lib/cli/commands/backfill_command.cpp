#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "base/time.hpp"
#include "cli/cluster/stored_schedule.hpp"
#include "cli/commands/commands.hpp"
#include "cli/render/terminal/words.hpp"
#include "schedule/status.hpp"

namespace jobflow::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_times = 10'000;
constexpr Duration poll_interval = 500ms;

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

class Backfill {
 public:
  Backfill(const BackfillOptions& options, const ClusterOptions& where, const Console& console)
      : options_(options), console_(console), cluster_(where) {}

  int run() {
    const std::string_view named = schedule_named_by(options_.name);
    const schedule::CronFlow cron = get_schedule(cluster_, named.empty() ? options_.name : named);
    const std::vector<schedule::Instant> times = times_of(cron.times, options_, present_second(cluster_));
    // Flows that an interrupted backfill left running count toward the limit from the start.
    std::vector<schedule::Instant> missing;
    for (const schedule::Instant time : times) {
      const std::string name = schedule::flow_name(cron.meta.name, time);
      const auto found = cluster_.find(job_flows.object(cluster_.ns(), name));
      if (!found) missing.push_back(time);
      if (found) say(name, fmt::format("exists, for {}", cron.times.zone().format(time)));
      if (found && !options_.dry_run) follow(name, *found, false);
    }
    for (const schedule::Instant time : missing) create(cron, time);
    wait_until_fewer_than(1);
    console_.print(fmt::format("{}: {} {}, {} there already{}\n", count_of(times.size(), "time"), missing.size(),
                               options_.dry_run ? "to create" : "created", times.size() - missing.size(),
                               failed_ == 0 ? "" : fmt::format(", {} failed", failed_)));
    return failed_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  void say(std::string_view name, std::string_view news) const {
    console_.print(fmt::format("jobflow.flow.volcano.sh/{} {}\n", name, news));
  }

  void create(const schedule::CronFlow& cron, schedule::Instant time) {
    const std::string name = schedule::flow_name(cron.meta.name, time);
    wait_until_fewer_than(options_.parallelism);
    if (!options_.dry_run) {
      const std::string target = kube::with_query(job_flows.collection(cluster_.ns()), "fieldManager", field_manager);
      const kube::Response reply = cluster_.send({.method = kube::Method::Post,
                                                  .target = kube::with_query(target, "fieldValidation", "Strict"),
                                                  .body = json::dump(schedule::make_flow(cron, time))});
      if (!reply.ok() && reply.code != http::conflict) throw cluster_.failure(reply);
      running_.insert(name);
    }
    say(name, fmt::format("created for {}{}", cron.times.zone().format(time), options_.dry_run ? " (dry run)" : ""));
  }

  void follow(const std::string& name, const json::Value& object, bool tells_success) {
    const schedule::OwnedFlow flow = schedule::read_owned_flow(object);
    if (flow.active) {
      running_.insert(name);
      return;
    }
    running_.erase(name);
    failed_ += flow.succeeded_at ? 0 : 1;
    if (tells_success || !flow.succeeded_at) say(name, flow.succeeded_at ? "succeeded" : "failed");
  }

  void wait_until_fewer_than(std::size_t limit) {
    while (running_.size() >= limit) {
      cluster_.sleep(poll_interval);
      for (const std::string& name : std::exchange(running_, {})) {
        const auto found = cluster_.find(job_flows.object(cluster_.ns(), name));
        if (found) {
          follow(name, *found, true);
        } else {
          say(name, "was deleted");
        }
      }
    }
  }

  const BackfillOptions& options_;
  const Console& console_;
  Cluster cluster_;
  std::set<std::string> running_;
  std::size_t failed_ = 0;
};

}  // namespace

int run_backfill(const BackfillOptions& options, const ClusterOptions& where, const Console& console) {
  return Backfill(options, where, console).run();
}

}  // namespace jobflow::cli
