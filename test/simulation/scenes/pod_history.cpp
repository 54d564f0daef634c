// A chain of container steps, each a Job or a bare pod, whose pods are evicted and deleted. The operator often dies at
// the very end of a pod.
#include <algorithm>

#include "simulation/scenes/pod_scene.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view flow_name = "chain";
constexpr std::array<std::string_view, 3> chain_steps = {"fetch", "train", "report"};

bool is_held(const Object& pod) {
  const json::Document body = json::parse(pod.text);
  return std::ranges::any_of(json::items(at(body, "metadata", "finalizers")),
                             [](const json::Value& name) { return json::text(name).starts_with("flow.volcano.sh/"); });
}

class PodHistory : public PodScene {
 public:
  using PodScene::PodScene;

  void run() {
    store_.listen([this](const Event& event) { check_release(event); });
    for (bool& as_pod : as_pods_) as_pod = dice_.percent(50);
    submit();
    deployment_.elect();
    for (int rounds = dice_.between(1, 3); rounds > 0; --rounds) play_round([this] { act(); });
    check_at_rest();
    if (dice_.percent(50)) check_stops_in_calm();
    if (dice_.percent(30)) check_success_comes_from_pods();
    check_restart_writes_nothing();
    if (dice_.percent(30)) check_deletion_leaves_no_pod();
  }

 private:
  void submit() {
    apply(Kind::Flow, flow_name, [&](json::Editor spec) {
      retry_every_failure(spec.set("jobRetainPolicy", retains_jobs_ ? "retain" : "deleteSucceeded"));
      for (std::size_t step = 0; step < chain_steps.size(); ++step) {
        json::Editor env = add_container_step(spec, chain_steps.at(step), as_pods_.at(step)).object("env");
        env.set("VERSION", std::to_string(versions_.at(step)));
        if (step > 0) env.set("FROM", fmt::format("$(steps.{}.outputs.job)", chain_steps.at(step - 1)));
      }
    });
  }

  void rerun_all() {
    ++versions_[0];
    submit();
  }

  void act() {
    const int roll = dice_.between(0, 99);
    if (roll < 15) deployment_.kill();
    if (roll < 65) return stop_pod();
    if (roll < 70) store_.remove(store_.find(Kind::Flow, flow_name));
    if (roll < 80) dice_.pick(as_pods_) = dice_.percent(50);
    if (roll >= 80) ++dice_.pick(versions_);
    submit();
  }

  // Times have whole seconds, so a pod that is evicted in the second of its end may be taken for one that was cut
  // short.
  void stop_pod() {
    ObjectPtr newest;
    for (const auto& [name, pod] : store_.objects(Kind::Pod)) {
      if (!pod->deleting && (!newest || pod->version > newest->version)) newest = pod;
    }
    if (!newest) return;
    const std::string& job_uid = start_of(newest->uid) != nullptr ? newest->uid : newest->owner_uid;
    const bool has_just_ended = newest->has_stopped() && stage_.now() < kubelet_.run_of(job_uid)->ended + 1s;
    const bool evicts = !has_just_ended && dice_.percent(50);
    stage_.trace("user", "{} {}", evicts ? "evicts" : "deletes", newest->name);
    robbed_jobs_.insert(job_uid);
    evicts ? kubelet_.evict(newest) : store_.remove(newest);
  }

  void ended(const Run& /*run*/) override {
    if (!is_calm() && dice_.percent(20)) {
      ++tally_.restarts;
      crashes_.after(dice_.rarely_up_to(2s), [this] { deployment_.kill(); });
    }
  }

  bool is_calm() const { return calm_since_ != Instant::max(); }

  void check_at_rest() {
    director_.come_to_rest();
    if (!is_calm()) calm_since_ = stage_.now();
    const ObjectPtr flow = store_.find(Kind::Flow, flow_name);
    require(phase_of(*flow) == "Succeed", "the flow is stuck");
    const json::Document body = json::parse(flow->text);
    std::string from;
    for (std::size_t step = 0; step < chain_steps.size(); ++step) {
      const json::Value& shown = named(at(body, "status", "steps"), chain_steps.at(step));
      const Start& start = check_success(json::text(at(shown, "outputs", "job")));
      require(start.variable("VERSION") == std::to_string(versions_.at(step)) && start.variable("FROM") == from,
              "{} is stale", start.job->name);
      from = start.job->uid;
      require(!retains_jobs_ || robbed_jobs_.contains(from) || store_.refresh(*start.job),
              "{} was deleted, though it had succeeded", start.job->name);
    }
    for (const auto& [name, pod] : store_.objects(Kind::Pod)) require(!is_held(*pod), "{} is never released", name);
  }

  void check_stops_in_calm() {
    rerun_all();
    for (int stops = dice_.between(1, 4); stops > 0; --stops) {
      director_.wait_for_a_moment();
      stop_pod();
    }
    check_at_rest();
  }

  void check_success_comes_from_pods() {
    failure_percent_ = 0;
    job_controller_.hold_counts();
    rerun_all();
    check_at_rest();
    // The next process finds Jobs that still run, of steps that have succeeded.
    director_.draw_weather();
    network_.weather.request_faults = 0;
    deployment_.kill();
    director_.wait(40s);
    job_controller_.release_counts();
    check_at_rest();
  }

  void check_deletion_leaves_no_pod() {
    rerun_all();
    play_round([] {});
    delete_flow(flow_name);
    play_round([] {});
    director_.come_to_rest();
    require(store_.objects(Kind::Pod).empty() && store_.objects(Kind::Flow).empty(), "the deletion of the flow hangs");
  }

  // Only a watch can tell that the pod of a Job was cut short, so that is judged only where no watch was disturbed.
  const Start& check_success(std::string_view job_uid) const {
    const Start* start = start_of(job_uid);
    const Run* run = kubelet_.run_of(std::string(job_uid));
    require(start != nullptr && run != nullptr, "no job gave the output '{}'", job_uid);
    const bool may_be_unseen = start->job->kind == Kind::BatchJob && run->created < calm_since_;
    require(run->end == Run::End::Finished || (run->end == Run::End::CutShort && may_be_unseen),
            "{} counts as a success, though it did not finish", start->job->name);
    return *start;
  }

  // Nothing keeps the pod of a Job once that has counted it, so its output goes with it.
  void judge(const Start& start) override {
    if (start.step != chain_steps[0]) check_success(start.variable("FROM"));
    const Start* before = previous(start);
    if (!start.is_retry || before == nullptr || is_crossed(start)) return;
    const bool may_be_lost = before->job->kind == Kind::BatchJob && robbed_jobs_.contains(before->job->uid);
    require(!has_finished(*before) || may_be_lost, "{} is retried, though it had finished", before->job->name);
  }

  void check_release(const Event& event) {
    const Object& pod = *event.object;
    if (pod.kind != Kind::Pod || (event.type != Event::Type::Deleted && is_held(pod))) return;
    const Start* start = start_of(pod.uid);
    const ObjectPtr flow = start != nullptr ? store_.refresh(*start->flow) : nullptr;
    if (!flow || flow->deleting || is_crossed(*start)) return;
    const json::Document body = json::parse(flow->text);
    const json::Value& shown = named(at(body, "status", "steps"), start->step);
    const std::int64_t attempts = json::integer(at(shown, "attempt")).value_or(0);
    const std::string_view state = json::text(at(shown, "state"));
    require(attempts > start->number || (attempts == start->number && state != "Running"),
            "{} is released before its end is stored", pod.name);
  }

  const bool retains_jobs_ = dice_.percent(70);
  std::array<bool, chain_steps.size()> as_pods_{};
  std::array<int, chain_steps.size()> versions_{};
  std::set<std::string> robbed_jobs_;  // the uids of those whose pod the user has deleted or evicted
  Instant calm_since_ = Instant::max();
  Agenda crashes_{stage_.loop};
};

}  // namespace

void run_pod_history(std::uint64_t seed, bool trace, Tally& tally) {
  PodHistory(seed, trace, tally).run();
}

}  // namespace jobflow::simulation
