#include <algorithm>

#include "simulation/breach.hpp"
#include "simulation/sweep/sweep_rules.hpp"
#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

class RestCheck {
 public:
  RestCheck(const SweepLedger& ledger, const json::Value& status) : ledger_(ledger), status_(status) {}

  void run() {
    const std::string_view phase = json::text(at(status_, "state", "phase"));
    require(phase == "Succeed" || phase == "Failed", "the sweep rests as {}", phase);
    // What a halt leaves undone depends on the order of events.
    if (!ledger_.met_limit.empty() || (phase == "Failed" && sweep_.on_failure != "Continue")) return;
    const bool succeeded = check_prepare() && check_items(Train) && check_items(Score) && check_pick();
    require((phase == "Succeed") == succeeded, "the sweep should not be {}", phase);
  }

 private:
  // The latest job of this work, which must be of the present spec and have used all its retries.
  const SweepJob& valid_job(const Work& work, const SweepJob* target) const {
    const SweepJob* job = ledger_.latest(work);
    require(job != nullptr && job->life->ended, "{} has not run to its end", name_of(work));
    const Sweep::Step& step = sweep_.steps.at(work.step);
    require(input_of(job->object->text, "version") == std::to_string(step.version) && job->claim.rerun == step.rerun,
            "{} keeps a stale run", name_of(work));
    require(target == nullptr || input_of(job->object->text, "target") == target->object->uid,
            "{} keeps a run on an old output", name_of(work));
    if (job->failed()) check_retries(work, *job);
    return *job;
  }

  void check_retries(const Work& work, const SweepJob& job) const {
    require(std::cmp_equal(job.claim.retries, sweep_.retry_limit), "{} has retries left", name_of(work));
    for (std::int64_t generation = job.claim.generation + 1; generation <= ledger_.generation(); ++generation) {
      const auto retry = [&](std::int64_t of) { return ledger_.edit(of).sweep.steps.at(work.step).retry; };
      const SweepLedger::Edit& edit = ledger_.edit(generation);
      const bool listed = work.item.empty() || std::ranges::binary_search(edit.items, work.item);
      require(!edit.at_rest || !listed || retry(generation) == retry(generation - 1), "`retry` passes {} over",
              name_of(work));
    }
  }

  const json::Value& shown(SweepStep step) const {
    const auto steps = json::items(at(status_, "steps"));
    const auto found = std::ranges::find(steps, sweep_step_names.at(step),
                                         [](const json::Value& each) { return json::text(at(each, "name")); });
    require(found != steps.end(), "the status lacks {}", sweep_step_names.at(step));
    return *found;
  }

  bool check_state(SweepStep step, bool succeeded) const {
    const std::string_view state = json::text(at(shown(step), "state"));
    require(state == (succeeded ? "Succeeded" : "Failed"), "{} should not be {}", sweep_step_names.at(step), state);
    return succeeded;
  }

  bool check_prepare() {
    if (sweep_.steps[Prepare].exists) prepared_ = &valid_job({Prepare, ""}, nullptr);
    if (prepared_ != nullptr && sweep_.source == Sweep::Source::Output) {
      require(std::ranges::equal(json::items(json::parse(input_of(prepared_->object->text, echo_name))), sweep_.values,
                                 {}, json::integer),
              "the list comes from a stale run");
    }
    return prepared_ == nullptr || check_state(Prepare, prepared_->succeeded());
  }

  bool check_items(SweepStep step) {
    if (!sweep_.steps.at(step).exists) return true;
    std::int64_t failed = 0;
    std::map<std::string, const SweepJob*> results;
    for (const std::string& item : edit_.items) {
      if (step == Score && !results_.contains(item)) continue;
      const SweepJob& job = valid_job({step, item}, step == Score ? results_.at(item) : prepared_);
      last_end_ = std::max(last_end_, *job.life->ended);
      if (job.succeeded()) results.emplace(item, &job);
      failed += job.failed() ? 1 : 0;
    }
    results_ = std::move(results);
    const auto count = [&](std::string_view key) { return json::integer(at(shown(step), "items", key)).value_or(0); };
    require(count("total") == std::ssize(edit_.items) && count("succeeded") == std::ssize(results_) &&
                count("failed") == failed && count("skipped") == count("total") - count("succeeded") - failed,
            "the status miscounts the items of {}", sweep_step_names.at(step));
    return check_state(step, failed <= sweep_.steps.at(step).max_failures);
  }

  bool check_pick() const {
    if (!sweep_.steps[Pick].exists) return true;
    const SweepJob& job = valid_job({Pick, ""}, nullptr);
    require(job.requested >= last_end_, "pick has not waited for every item");
    if (sweep_.uses_results) check_results(job);
    return check_state(Pick, job.succeeded());
  }

  void check_results(const SweepJob& pick) const {
    std::set<std::string> expected;
    for (const auto& [item, job] : results_) expected.insert(job->object->uid);
    std::set<std::string> given;
    const json::Document job = json::parse(pick.object->text);
    for (const json::Value& variable : json::items(at(at(job, "spec", "template", "spec", "containers")[0], "env"))) {
      if (json::text(at(variable, "name")) != "RESULTS") continue;
      const json::Document results = json::parse(json::text(at(variable, "value")));
      for (const json::Value& result : json::items(results))
        given.emplace(json::text(at(result, "outputs", output_name)));
    }
    require(given == expected, "pick has other results than the items have given");
  }

  const SweepLedger& ledger_;
  const json::Value& status_;
  const SweepLedger::Edit& edit_ = ledger_.edits.back();
  const Sweep& sweep_ = edit_.sweep;
  const SweepJob* prepared_ = nullptr;
  std::map<std::string, const SweepJob*> results_;  // by item, of the step that was checked last
  Instant last_end_;
};

}  // namespace

void check_sweep_at_rest(const SweepLedger& ledger, const json::Value& status) {
  for (const auto& [work, jobs] : ledger.jobs) {
    require(std::ranges::none_of(jobs, [](const SweepJob& job) { return job.life->alive(); }), "{} still runs",
            name_of(work));
  }
  RestCheck(ledger, status).run();
}

}  // namespace jobflow::simulation
