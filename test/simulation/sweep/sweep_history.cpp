#include <algorithm>

#include "jobs/attempt_annotation.hpp"
#include "simulation/breach.hpp"
#include "simulation/director.hpp"
#include "simulation/history.hpp"
#include "simulation/sweep/sweep_rules.hpp"
#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view flow_name = "sweep";

class SweepHistory : public Witness {
 public:
  SweepHistory(std::uint64_t seed, bool trace, Tally& tally) : stage_(seed, trace), tally_(tally) {}

  void run(int least_items, int most_items) {
    json::Document flow;
    json::Editor(flow).object("metadata").set("name", flow_name);
    const Sweep first = Sweep::invent(dice_, dice_.between(least_items, most_items));
    first.write(json::Editor(flow).object("spec"));
    note_edit(first, store_.create(Kind::Flow, std::move(flow)), false);
    deployment_.elect();
    for (int rounds = dice_.between(1, 3); rounds > 0; --rounds) {
      director_.draw_weather();
      for (int actions = dice_.between(1, 6); actions > 0; --actions) {
        director_.wait_for_a_moment();
        dice_.percent(60) ? edit(false) : restart();
      }
      director_.wait(dice_.up_to(20s));
      check_at_rest();
      edit(true);
    }
    check_at_rest();
    deployment_.kill();
    require(director_.stays_silent(), "a restart causes a write");
    count();
  }

  void shown(const Object& /*object*/, bool /*deleted*/) override {}
  void read(const Object& /*object*/) override {}

  Arrival requested(const kube::Request& request, const Target& target) override {
    if (target.kind != Kind::BatchJob || request.method != kube::Method::Post) return {};
    return [this, time = stage_.now()](const kube::Response& reply, bool late) {
      if (reply.ok()) enter({.object = store_.events(Kind::BatchJob).back().object, .requested = time, .late = late});
    };
  }

 private:
  void edit(bool at_rest) {
    const Sweep next = ledger_.edits.back().sweep.edited(dice_);
    const auto write = [&](json::Editor body) { next.write(body.object("spec")); };
    note_edit(next, store_.update(store_.find(Kind::Flow, flow_name), write), at_rest);
  }

  void note_edit(const Sweep& sweep, const ObjectPtr& flow, bool at_rest) {
    if (flow->generation == ledger_.generation()) return;
    ledger_.edits.push_back({sweep, sweep.items(), stage_.now(), at_rest});
    if (!stage_.tracing) return;
    stage_.trace("user", "applies generation {}: {}", flow->generation, json::dump(at(json::parse(flow->text), "spec")));
  }

  void restart() {
    ++tally_.restarts;
    director_.restart([this] { deployment_.kill(); });
  }

  void enter(SweepJob job) {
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
    if (job.late && previous != nullptr && previous->requested >= job.requested) ledger_.met_limit.insert(work);
    check_item_start(ledger_, work, job);
    check_parallelism(work.step, job);
    ledger_.jobs[work].push_back(std::move(job));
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

  void count() {
    ++tally_.flows;
    tally_.edits += ledger_.edits.size() - 1;
    for (const auto& [work, jobs] : ledger_.jobs) {
      ++tally_.steps;
      tally_.exempt_steps += ledger_.is_exempt(work) ? 1 : 0;
      for (const SweepJob& job : jobs) tally_.count_attempt(job.claim.attempt, job.claim.run);
    }
  }

  Stage stage_;
  Dice& dice_ = stage_.dice;
  Tally& tally_;
  Store store_{stage_};
  Server server_{stage_, store_, Install::Present};
  Cluster cluster_{stage_, store_};
  Network network_{stage_, store_, server_, *this};
  SweepLedger ledger_;
  std::array<std::vector<const Life*>, sweep_step_names.size()> live_jobs_;
  Deployment deployment_{network_, cluster_};
  Director director_{network_, deployment_};
};

}  // namespace

void run_sweep_history(std::uint64_t seed, bool trace, Tally& tally) {
  SweepHistory(seed, trace, tally).run(0, 7);
}

void run_large_sweep_history(std::uint64_t seed, bool trace, Tally& tally) {
  SweepHistory(seed, trace, tally).run(1000, 2500);
}

}  // namespace jobflow::simulation
