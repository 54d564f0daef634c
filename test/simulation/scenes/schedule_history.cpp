// One CronJobFlow, through suspensions, edits of its period, and outages.
#include <algorithm>
#include <ranges>
#include <set>

#include "base/time.hpp"
#include "simulation/scenes/scene.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

class ScheduleHistory : public Scene {
 public:
  using Scene::Scene;

  void run() {
    submit();
    deployment_.elect();
    for (int rounds = dice_.between(1, 3); rounds > 0; --rounds) {
      play_round([this] {
        if (dice_.percent(85)) {
          suspended_ = !suspended_;
        } else {
          period_ = dice_.one_of({7, 20, 45});
        }
        submit();
      });
    }
    check_it_goes_on();
    suspended_ = true;
    submit();
    director_.come_to_rest();
    check_at_rest();
    check_restart_writes_nothing();
  }

 private:
  std::int64_t unix_seconds() const {
    return std::chrono::floor<std::chrono::seconds>(stage_.loop.wall_time()).time_since_epoch().count();
  }

  void submit() {
    periods_.insert(period_);
    apply(Kind::Schedule, "nightly", [&](json::Editor spec) {
      spec.set("schedule", fmt::format("@every {}s", period_))
          .set_flag("suspend", suspended_)
          .set("concurrencyPolicy", policy_);
      spec.set("catchUp", catch_up_).set("successfulFlowsHistoryLimit", kept_).set("failedFlowsHistoryLimit", kept_);
      json::Editor flow = spec.object("flowTemplate").object("spec");
      if (has_ttl_) flow.set("ttlSecondsAfterFinished", 0);
      flow.append_object("flows").set("name", "work").object("container").set("image", "busybox");
    });
  }

  void created(const ObjectPtr& object, Instant /*requested*/, bool late) override {
    if (object->kind != Kind::Flow) return note_job(*object);
    const std::int64_t time = std::stoll(object->name.substr(object->name.rfind('-') + 1));
    ++tally_.flows;
    // Nobody can stop a create that its sender has given up, or know that it is still to land.
    has_met_limit_ = has_met_limit_ || (late && !times_.empty() && time <= *times_.rbegin());
    require(time <= unix_seconds() && std::ranges::any_of(periods_, [&](int period) { return time % period == 0; }),
            "{} is no time of the schedule", object->name);
    require(has_met_limit_ || !times_.contains(time), "{} runs twice", object->name);
    const bool loses_none = catch_up_ == 1000 && periods_.size() == 1 && (policy_ == "Allow" || policy_ == "Enqueue");
    require(!loses_none || times_.empty() || time <= *times_.rbegin() + period_, "a time before {} is lost",
            object->name);
    // A flow that has turned up late is one that the operator could not wait for.
    for (const auto& [owner, life] : jobs_) {
      require(policy_ == "Allow" || late || late_flows_.contains(owner) || !life->alive(),
              "{} overlaps an earlier flow", object->name);
    }
    if (late) late_flows_.insert(object->uid);
    times_.insert(time);
  }

  // One that lands after its flow has gone is garbage.
  void note_job(const Object& job) {
    tally_.count_attempt(1, 1);
    const auto flows = std::views::values(store_.objects(Kind::Flow));
    if (std::ranges::any_of(flows,
                            [&](const ObjectPtr& flow) { return flow->uid == job.owner_uid && !flow->deleting; }))
      jobs_.emplace_back(job.owner_uid, &cluster_.life(job));
  }

  void check_it_goes_on() {
    network_.weather = {};
    suspended_ = false;
    submit();
    const std::size_t before = times_.size();
    for (int waits = 0; times_.size() < before + 2; ++waits) {
      require(waits < 40, "the schedule makes no more flows");
      director_.wait(10s);
    }
  }

  void check_at_rest() {
    const json::Document schedule = json::parse(store_.find(Kind::Schedule, "nightly")->text);
    const json::Value& status = at(schedule, "status");
    require(parse_time(json::text(at(status, "lastScheduleTime"))) ==
                std::chrono::sys_seconds(std::chrono::seconds(*times_.rbegin())),
            "lastScheduleTime is not the last");
    require(json::items(at(status, "active")).empty() && at(status, "nextScheduleTime").IsNull(),
            "a suspended schedule has flows to come");
    std::map<std::string, int> by_phase;
    for (const auto& [name, flow] : store_.objects(Kind::Flow)) {
      const int count = ++by_phase[std::string(json::text(at(json::parse(flow->text), "status", "state", "phase")))];
      require(count <= (has_ttl_ ? 0 : kept_), "{} is past the history limit", name);
    }
    tally_.steps += times_.size();
    tally_.exempt_steps += has_met_limit_ ? times_.size() : 0;
  }

  const std::string_view policy_ = dice_.one_of({"Allow", "Forbid", "Replace", "Enqueue"});
  const int catch_up_ = dice_.one_of({1, 3, 1000});
  const int kept_ = dice_.one_of({0, 2});
  const bool has_ttl_ = dice_.percent(30);
  int period_ = dice_.one_of({7, 20});
  bool suspended_ = false;
  bool has_met_limit_ = false;
  std::set<int> periods_;
  std::set<std::int64_t> times_;
  std::set<std::string> late_flows_;
  std::vector<std::pair<std::string, const Life*>> jobs_;  // with the uids of their flows
};

}  // namespace

void run_schedule_history(std::uint64_t seed, bool trace, Tally& tally) {
  ScheduleHistory(seed, trace, tally).run();
}

}  // namespace jobflow::simulation
