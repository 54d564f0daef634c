// Flows that share results: fetch, then prepare and train, which have `cache`.
#include <algorithm>
#include <set>

#include "jobs/attempt_annotation.hpp"
#include "simulation/scenes/scene.hpp"
#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::array<std::string_view, 3> cached_steps = {"fetch", "prepare", "train"};
constexpr Duration max_age = 1h;

struct Pipeline {
  std::array<int, cached_steps.size()> versions{};
  std::array<int, cached_steps.size()> reruns{};
};

struct Job {
  ObjectPtr object;
  model::AttemptRecord claim;
  std::string inputs;  // all that its result may depend on, in the oracle's own words
  const Life* life = nullptr;

  bool succeeded() const { return life->succeeded() && (claim.outputs.empty() || life->gave_output); }
};

struct Flow {
  std::string name;
  std::vector<Pipeline> specs;
  std::array<std::vector<Job>, cached_steps.size()> jobs;
};

class ReuseHistory : public Scene {
 public:
  using Scene::Scene;

  void run() {
    for (Flow& flow : flows_) submit(flow, {});
    deployment_.elect();
    for (int rounds = dice_.between(1, 3); rounds > 0; --rounds) {
      play_round([this] { edit(); });
      check_at_rest();
      for (const auto& [key, result] : store_.objects(Kind::Result)) settled_keys_.insert(key);
      edit();
      check_at_rest();
      settled_keys_.clear();
    }
    check_restart_writes_nothing();
    if (!dice_.percent(10)) return;
    director_.wait(max_age);
    require(store_.objects(Kind::Result).empty(), "a result outlasts its maxAge");
  }

 private:
  void edit() {
    Flow& flow = dice_.pick(flows_);
    Pipeline next = flow.specs.back();
    if (dice_.percent(75)) {
      dice_.pick(next.versions) = dice_.between(0, 1);
    } else {
      ++dice_.pick(next.reruns);
    }
    submit(flow, next);
  }

  void submit(Flow& flow, const Pipeline& pipeline) {
    const ObjectPtr stored = apply(Kind::Flow, flow.name, [&](json::Editor spec) {
      spec.object("retryPolicy").set("limit", 100).object("backoff").set("duration", "1s").set("factor", 1);
      for (std::size_t step = 0; step < cached_steps.size(); ++step)
        write_step(spec.append_object("flows"), pipeline, step);
    });
    if (stored->generation != std::ssize(flow.specs)) flow.specs.push_back(pipeline);
  }

  // No job is given its target's outputs, so only the key can tell that those have changed.
  void write_step(json::Editor out, const Pipeline& pipeline, std::size_t step) const {
    out.set("name", cached_steps.at(step)).set("rerun", pipeline.reruns.at(step));
    out.object("container").set("image", cached_steps.at(step));
    out.object("env").set(fmt::format("FROM_{}", echo_name), std::to_string(pipeline.versions.at(step)));
    if (has_outputs_.at(step)) out.append("outputs", step == 0 ? echo_name : output_name);
    if (step == 0) return;
    out.object("cache").set("maxAge", "1h");
    out.object("dependsOn").append("targets", cached_steps.at(step - 1));
  }

  json::Document shown_step(const Flow& flow, std::size_t step) const {
    const json::Document stored = json::parse(store_.find(Kind::Flow, flow.name)->text);
    return json::parse(json::dump(at(stored, "status", "steps")[step]));
  }

  // A step starts only once the status shows the outputs of its target.
  std::string inputs_of(const Flow& flow, const Pipeline& pipeline, std::size_t step) const {
    std::string own = fmt::format("{} {}", cached_steps.at(step), pipeline.versions.at(step));
    if (step == 0) return own;
    if (has_outputs_.at(step - 1)) return own + " on " + json::dump(at(shown_step(flow, step - 1), "outputs"));
    return own + " on " + (step == 1 ? flow.jobs[0].back().object->uid : inputs_of(flow, pipeline, step - 1));
  }

  void created(const ObjectPtr& object, Instant /*requested*/, bool late) override {
    const json::Document body = json::parse(object->text);
    const json::Value& annotations = at(body, "metadata", "annotations");
    Flow& flow = flows_.at(object->name.starts_with(flows_[0].name) ? 0 : 1);
    const std::size_t step =
        std::ranges::find(cached_steps, json::text(at(annotations, "flow.volcano.sh/step"))) - cached_steps.begin();
    Job job{object, jobs::decode_attempt(json::text(at(annotations, "flow.volcano.sh/attempt"))).value(), "",
            &cluster_.life(*object)};
    tally_.count_attempt(job.claim.attempt, job.claim.run);
    std::vector<Job>& earlier = flow.jobs.at(step);
    if (!earlier.empty() && earlier.back().claim.attempt >= job.claim.attempt) {
      require(late, "attempt {} of {} runs twice", job.claim.attempt, object->name);
      return;
    }
    // By now the status may show a later run of its target.
    const bool is_current = job.claim.generation == std::ssize(flow.specs);
    if (is_current) job.inputs = inputs_of(flow, flow.specs.back(), step);
    if (is_current && step > 0) check_key(flow, step, job);
    earlier.push_back(std::move(job));
  }

  void check_key(const Flow& flow, std::size_t step, const Job& job) {
    const std::string& key = *job.claim.result_key;
    const std::string& earlier = inputs_by_key_.emplace(key, job.inputs).first->second;
    require(earlier == job.inputs, "one key stands for '{}' and for '{}'", job.inputs, earlier);
    require(keys_by_inputs_.emplace(job.inputs, key).first->second == key, "'{}' has two keys", job.inputs);
    const bool must_run =
        flow.specs.size() > 1 && flow.specs.back().reruns.at(step) != flow.specs.rbegin()[1].reruns.at(step);
    require(must_run || job.claim.attempt != job.claim.run || !settled_keys_.contains(key),
            "{} runs, though its result is stored", job.object->name);
  }

  void check_at_rest() {
    director_.come_to_rest();
    for (const Flow& flow : flows_) {
      for (std::size_t step = 0; step < cached_steps.size(); ++step) check_step(flow, step);
    }
  }

  void check_step(const Flow& flow, std::size_t step) {
    const json::Document shown = shown_step(flow, step);
    const std::string inputs = inputs_of(flow, flow.specs.back(), step);
    const std::string_view output = json::text(at(shown, "outputs", output_name));
    const bool cached = json::text(at(shown, "reason")) == "Cached";
    const auto made_it = [&](const Job& job) {
      const bool is_same =
          job.inputs == inputs || (job.inputs.empty() && input_of(job.object->text, echo_name) ==
                                                             std::to_string(flow.specs.back().versions.at(step)));
      return job.succeeded() && is_same && (output.empty() || output == job.object->uid) &&
             (cached || job.object->name == json::text(at(shown, "job")));
    };
    const auto has_made_it = [&](const Flow& maker) { return std::ranges::any_of(maker.jobs.at(step), made_it); };
    require(json::text(at(shown, "state")) == "Succeeded" && std::ranges::any_of(flows_, has_made_it),
            "{} of {} has no result of '{}'", cached_steps.at(step), flow.name, inputs);
    const int rerun = flow.specs.back().reruns.at(step);
    require(rerun == 0 ||
                std::ranges::any_of(flow.jobs.at(step),
                                    [&](const Job& job) { return job.claim.rerun == rerun && job.succeeded(); }) ||
                is_raised_at_first(flow, step),
            "{} of {} has not run for its rerun", cached_steps.at(step), flow.name);
    ++tally_.steps;
    tally_.reused_steps += cached ? 1 : 0;
  }

  // The first spec that the operator stores raises nothing.
  bool is_raised_at_first(const Flow& flow, std::size_t step) const {
    for (const auto& [type, object] : store_.events(Kind::Flow)) {
      const auto generation = json::integer(at(json::parse(object->text), "status", "record", "generation"));
      if (object->name == flow.name && generation)
        return flow.specs.at(*generation - 1).reruns.at(step) == flow.specs.back().reruns.at(step);
    }
    return false;
  }

  const std::array<bool, cached_steps.size()> has_outputs_ = {dice_.percent(70), dice_.percent(50), true};
  std::array<Flow, 2> flows_ = {Flow{"monday"}, Flow{"tuesday"}};
  std::map<std::string, std::string> inputs_by_key_;
  std::map<std::string, std::string> keys_by_inputs_;
  std::set<std::string> settled_keys_;  // stored before an edit in calm weather
};

}  // namespace

void run_reuse_history(std::uint64_t seed, bool trace, Tally& tally) {
  ReuseHistory(seed, trace, tally).run();
}

}  // namespace jobflow::simulation
