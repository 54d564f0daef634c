// Flows that compete for two locks with Jobs, bare pods, items and sub-flows, while they are edited and deleted.
#include <algorithm>

#include "simulation/scenes/pod_scene.hpp"

namespace jobflow::simulation {
namespace {

using json::at;
using Limits = std::map<std::string, std::int64_t>;  // by lock

constexpr std::array<std::string_view, 2> step_names = {"load", "merge"};

enum class Shape : std::uint8_t { Job, Pod, Items, SubFlow };

struct LockingStep {
  Shape shape = Shape::Job;
  Limits limits;
  int version = 0;
};

struct LockingFlow {
  std::vector<LockingStep> steps;
  bool suspend = false;
};

struct Holder {
  const Start* start;
  std::string node;  // of the step that names the locks
  Limits limits;
};

void write_step(json::Editor spec, std::string_view name, const LockingStep& step) {
  const std::string version = std::to_string(step.version);
  json::Editor out = step.shape == Shape::SubFlow ? spec.append_object("flows").set("name", name)
                                                  : add_container_step(spec, name, step.shape == Shape::Pod);
  if (step.shape == Shape::SubFlow) {
    json::Editor child = out.object("flow").object("spec");
    retry_every_failure(child);
    add_container_step(child, "one", true);
    add_container_step(child, "two", false).object("env").set("VERSION", version);
  } else {
    out.object("env").set("VERSION", version);
  }
  if (step.shape == Shape::Items) out.object("forEach").set("count", 2);
  for (const auto& [lock, limit] : step.limits) out.append_object("locks").set("name", lock).set("limit", limit);
}

class LockHistory : public PodScene {
 public:
  using PodScene::PodScene;

  void run() {
    for (int flows = dice_.between(2, 3); flows > 0; --flows) add_flow();
    deployment_.elect();
    for (int rounds = dice_.between(1, 3); rounds > 0; --rounds) play_round([this] { act(); });
    for (auto& [name, flow] : flows_) {
      if (std::exchange(flow.suspend, false)) submit(name);
    }
    check_that_all_succeed();
    if (dice_.percent(50)) check_order_of_line();
    check_restart_writes_nothing();
  }

 private:
  Limits draw_limits(int highest) {
    Limits limits;
    const int locks = dice_.one_of({1, 1, 2, 3});
    if (locks != 2) limits["disk"] = dice_.between(1, highest);
    if (locks != 1) limits["gpu"] = dice_.between(1, highest);
    return limits;
  }

  void add_flow() {
    const std::string name = fmt::format("flow{}", store_.version());
    for (int steps = dice_.between(1, 2); steps > 0; --steps) {
      const Shape shape = dice_.one_of({Shape::Job, Shape::Job, Shape::Pod, Shape::Pod, Shape::Items, Shape::SubFlow});
      flows_[name].steps.push_back({shape, draw_limits(highest_limit_)});
    }
    submit(name);
  }

  void submit(const std::string& name) {
    const LockingFlow& flow = flows_.at(name);
    apply(Kind::Flow, name, [&](json::Editor spec) {
      retry_every_failure(spec.set_flag("suspend", flow.suspend));
      for (std::size_t step = 0; step < flow.steps.size(); ++step)
        write_step(spec, step_names.at(step), flow.steps[step]);
    });
  }

  void act() {
    const int roll = dice_.between(0, 99);
    if (roll < 20 || flows_.empty()) return add_flow();
    const std::string name = dice_.pick(flows_).first;
    LockingFlow& flow = flows_.at(name);
    if (roll < 45) {
      flows_.erase(name);
      return delete_flow(name);
    }
    if (roll < 70) {
      ++dice_.pick(flow.steps).version;
    } else if (roll < 85) {
      dice_.pick(flow.steps).limits = draw_limits(highest_limit_);
    } else if (roll < 92) {
      flow.steps.resize(1);
    } else {
      flow.suspend = !flow.suspend;
    }
    submit(name);
  }

  void check_that_all_succeed() {
    director_.come_to_rest();
    for (const auto& [name, flow] : store_.objects(Kind::Flow)) {
      // The child of a step that an edit has removed is stopped, and stays as the record of its steps.
      const bool was_stopped = json::is_true(json::at(json::parse(flow->text), "spec", "stop"));
      require(phase_of(*flow) == "Succeed" || (was_stopped && phase_of(*flow) == "Failed"), "{} waits for ever", name);
    }
  }

  // A step that the server refuses gives up its place, so here every request gets through.
  void check_order_of_line() {
    failure_percent_ = 0;
    kubelet_.hold_pods();
    std::vector<std::string> line;
    for (int flows = dice_.between(3, 5); flows > 0; --flows) {
      const std::string& name = line.emplace_back(fmt::format("line{}", store_.version()));
      flows_[name].steps = {{dice_.one_of({Shape::Job, Shape::Pod}), draw_limits(1)}};
      submit(name);
      director_.wait(5s);
    }
    if (dice_.percent(50)) {
      // Its Job goes at once, and its pod takes a while to stop.
      delete_flow(line.front());
      director_.wait(10s);
    }
    kubelet_.release_pods();
    for (int restarts = dice_.between(0, 3); restarts > 0; --restarts) {
      director_.draw_weather();
      network_.weather.request_faults = 0;
      director_.wait_for_a_moment();
      ++tally_.restarts;
      director_.restart([this] { deployment_.kill(); });
    }
    check_that_all_succeed();
    for (const Holder& holder : holders_) {
      const auto place = std::ranges::find(line, holder.start->flow->name);
      if (place == line.end()) continue;
      for (auto ahead = line.begin(); ahead != place; ++ahead) {
        const auto is_shared = [&](const auto& lock) { return holder.limits.contains(lock.first); };
        require(std::ranges::none_of(flows_.at(*ahead).steps[0].limits, is_shared), "{} passes {}", *place, *ahead);
      }
      line.erase(place);
    }
  }

  // A step inside a sub-flow holds the locks of the step that started that flow.
  Holder read_holder(const Start& start) const {
    const Start outer = start.flow->owner_uid.empty() ? start : read_start(start.flow);
    const json::Document flow = json::parse(outer.flow->text);
    Holder holder{&start, outer.node};
    for (const json::Value& lock : json::items(at(named(at(flow, "spec", "flows"), outer.step), "locks")))
      holder.limits.emplace(json::text(at(lock, "name")), json::integer(at(lock, "limit")).value_or(1));
    return holder;
  }

  // Only a start adds a holder, so the limit holds at every instant if it holds at each start.
  void judge(const Start& start) override {
    if (start.job->kind == Kind::Flow) return;
    const Holder& newest = holders_.emplace_back(read_holder(start));
    for (const auto& [lock, own_limit] : newest.limits) {
      std::set<std::string> nodes;
      std::string names;
      std::int64_t limit = own_limit;
      for (const Holder& holder : holders_) {
        if (!holder.limits.contains(lock) || !is_at_work(*holder.start) || is_crossed(*holder.start)) continue;
        nodes.insert(holder.node);
        names += " " + holder.start->job->name;
        limit = std::min(limit, holder.limits.at(lock));
      }
      require(std::ssize(nodes) <= limit, "the lock {} has the limit {}, and is held by{}", lock, limit, names);
    }
  }

  const int highest_limit_ = dice_.one_of({1, 2, 3});
  std::map<std::string, LockingFlow> flows_;
  std::vector<Holder> holders_;
};

}  // namespace

void run_lock_history(std::uint64_t seed, bool trace, Tally& tally) {
  LockHistory(seed, trace, tally).run();
}

}  // namespace jobflow::simulation
