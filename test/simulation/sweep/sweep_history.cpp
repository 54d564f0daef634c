#include <algorithm>

#include "jobs/attempt_annotation.hpp"
#include "simulation/scenes/scene.hpp"
#include "simulation/sweep/sweep_rules.hpp"
#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view flow_name = "sweep";

class SweepHistory : public Scene {
 public:
  using Scene::Scene;

  void run(int least_items, int most_items) {
    // At the usual low rate, the requests of thousands of items alone take longer than a history may.
    network_.low_qps = std::max(network_.low_qps, most_items / 50.0);
    submit(Sweep::invent(dice_, dice_.between(least_items, most_items)), false);
    deployment_.elect();
    for (int rounds = dice_.between(1, 3); rounds > 0; --rounds) {
      play_round([this] { submit(ledger_.edits.back().sweep.edited(dice_), false); });
      check_at_rest();
      submit(ledger_.edits.back().sweep.edited(dice_), true);
    }
    check_at_rest();
    check_restart_writes_nothing();
    count();
    check_wider_limit_changes_nothing();
  }

 private:
  void submit(const Sweep& sweep, bool at_rest) {
    const ObjectPtr flow = apply(Kind::Flow, flow_name, [&](json::Editor spec) { sweep.write(spec); });
    if (flow->generation != ledger_.generation()) ledger_.edits.push_back({sweep, sweep.items(), at_rest});
  }

  void created(const ObjectPtr& object, Instant requested, bool late) override {
    SweepJob job{.object = object, .requested = requested, .late = late, .follows_failure = late && has_failure()};
    const json::Document body = json::parse(job.object->text);
    const json::Value& annotations = at(body, "metadata", "annotations");
    const auto* step = std::ranges::find(sweep_step_names, json::text(at(annotations, "flow.volcano.sh/step")));
    const Work work{static_cast<SweepStep>(step - sweep_step_names.begin()), input_of(job.object->text, "item")};
    job.claim = jobs::decode_attempt(json::text(at(annotations, "flow.volcano.sh/attempt"))).value();
    job.life = &cluster_.life(*job.object);
    stage_.trace("oracle", "{} is attempt {} of {}, under generation {}", job.object->name, job.claim.attempt,
                 name_of(work), job.claim.generation);
    // A create that its sender gave up has crossed a later one.
    const SweepJob* previous = ledger_.latest(work);
    if (job.late && previous != nullptr && previous->claim.attempt >= job.claim.attempt) ledger_.met_limit.insert(work);
    check_item_start(ledger_, work, job);
    check_parallelism(work.step, job);
    ledger_.jobs[work].push_back(std::move(job));
  }

  bool has_failure() const {
    return std::ranges::any_of(ledger_.jobs,
                               [](const auto& work) { return std::ranges::any_of(work.second, &SweepJob::failed); });
  }

  // A job that turns up late is one that the operator could not count.
  void check_parallelism(SweepStep step, const SweepJob& job) {
    if (job.late) return;
    std::vector<const Life*>& live = live_jobs_.at(step);
    std::erase_if(live, [](const Life* life) { return !life->alive() || life->deleted_while_running; });
    live.push_back(job.life);
    int limit = 0;
    for (const SweepLedger::Edit& edit : ledger_.edits) limit = std::max(limit, edit.sweep.steps.at(step).parallelism);
    require(std::ssize(live) <= limit, "{} has {} live jobs", sweep_step_names.at(step), live.size());
  }

  void check_at_rest() {
    director_.come_to_rest();
    const json::Document flow = json::parse(store_.find(Kind::Flow, flow_name)->text);
    if (stage_.tracing) stage_.trace("status", "{}", json::dump(at(flow, "status")));
    check_sweep_at_rest(ledger_, at(flow, "status"));
    if (!ledger_.edits.back().sweep.deletes_succeeded) return;
    for (const auto& [work, jobs] : ledger_.jobs) {
      require(!jobs.back().succeeded() || jobs.back().life->gone, "the job of {} is kept", name_of(work));
    }
  }

  std::string steps_shown() const {
    return json::dump(at(json::parse(store_.find(Kind::Flow, flow_name)->text), "status", "steps"));
  }

  void check_wider_limit_changes_nothing() {
    const std::string before = steps_shown();
    Sweep sweep = ledger_.edits.back().sweep;
    ++sweep.steps[Train].parallelism;
    submit(sweep, true);
    director_.come_to_rest();
    const std::string after = steps_shown();
    require(before == after, "an edit that means nothing turns {} into {}", before, after);
  }

  void count() {
    for (const auto& [work, jobs] : ledger_.jobs) {
      ++tally_.steps;
      tally_.exempt_steps += ledger_.is_exempt(work) ? 1 : 0;
      for (const SweepJob& job : jobs) tally_.count_attempt(job.claim.attempt, job.claim.run);
    }
  }

  SweepLedger ledger_;
  std::array<std::vector<const Life*>, sweep_step_names.size()> live_jobs_;
};

}  // namespace

void run_sweep_history(std::uint64_t seed, bool trace, Tally& tally) {
  SweepHistory(seed, trace, tally).run(0, 7);
}

void run_large_sweep_history(std::uint64_t seed, bool trace, Tally& tally) {
  SweepHistory(seed, trace, tally).run(1000, 2500);
}

}  // namespace jobflow::simulation
