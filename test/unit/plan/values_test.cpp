#include "support/flow_text.hpp"
#include "unit/plan/scenario.hpp"

#include "store/load_flow.hpp"

namespace jobflow::plan {
namespace {

// A flow whose step a has a job, and what an edit would do to it.
class Edit {
 public:
  explicit Edit(std::string_view spec) : flow_(read(spec, 1)) { pass(); }

  Edit& with_job(model::JobPhase phase) {
    const model::NodeId a = model::node_id("a");
    const auto attempt = std::make_shared<model::AttemptRecord>(planner_.next_job(inputs({}), record_, a).attempt);
    jobs_.add({.node = a,
               .phase = phase,
               .name = "a",
               .step = "a",
               .started = attempt,
               .note = model::Sparse(model::Note{"JobFailed"})});
    pass();
    return *this;
  }

  std::string to(std::string_view spec) const {
    return summarize(preview(read(spec, 2), {record_}, {.jobs = &jobs_}).changes);
  }

 private:
  static model::Flow read(std::string_view spec, int generation) {
    model::Flow flow = store::load_flow(testing::flow_with(spec, fmt::format("generation: {}", generation)), {});
    REQUIRE(model::to_string(flow.errors, 500).empty());
    return flow;
  }
  Inputs inputs(std::span<const model::NodeId> changed) const { return {flow_, jobs_, launches_, probes_, changed}; }
  void pass() { planner_.pass(inputs(jobs_.take_changed()), record_); }

  model::Flow flow_;
  model::Record record_;
  model::JobTable jobs_;
  Launches launches_;
  std::set<ProbeKey> probes_;
  Planner planner_;
};

using enum model::JobPhase;
constexpr std::string_view nothing = "applied the edit, which reruns nothing";

TEST_CASE("what counts as a change of a step that has succeeded") {
  const auto [before, after, effect] = GENERATE(table<std::string, std::string, std::string>({
      {"params: {p: 1, q: 1}, flows: [{name: a, env: {A: $(params.p)}}]",
       "params: {p: 2, q: 2}, flows: [{name: a, env: {A: $(params.p)}}]", "parameter p changed"},
      {"params: {p: 1}, env: {A: $(params.p)}, flows: [{name: a}]",
       "params: {p: 2}, env: {A: $(params.p)}, flows: [{name: a}]", "parameter p changed"},
      {"flows: [{name: a, env: {A: '0.1 [1e-05]'}}]",
       "params: {p: 0.1, q: [0.00001]}, flows: [{name: a, env: {A: $(params.p) $(params.q)}}]", ""},
      {"env: {A: 1}, flows: [{name: a, env: {A: 0}}]", "env: {A: 2}, flows: [{name: a, env: {A: 0}}]", ""},
      {"flows: [{name: a, env: {A: a$b}}]", "params: {p: a$b}, env: {A: $(params.p)}, flows: [{name: a}]", ""},
      {"flows: [{name: a, env: {A: $(B)}}]", "params: {p: $(B)}, flows: [{name: a, env: {A: $(params.p)}}]",
       "its env changed"},
      {"flows: [{name: a, patch: {jobSpec: {minAvailable: 2}}}]",
       "params: {p: '2'}, flows: [{name: a, patch: {jobSpec: {minAvailable: $(params.p)}}}]", ""},
      {"flows: [{name: a}]",
       "labels: {x: z}, flows: [{name: a, annotations: {x: z}, if: [{value: 1, operator: In, values: [2]}]}]", ""},
      {"flows: [{name: a}]", "pod: {nodeSelector: {x: z}}, flows: [{name: a}]", ""},
      {"flows: [{name: a}]", "flows: [{name: a, pod: {hostname: h}}]", "its pod changed"},
      {"flows: [{name: a}]", "workspace: {mountPath: /w, claimName: c}, flows: [{name: a}]", "its workspace changed"},
      {"flows: [{name: a}]", "flows: [{name: a, outputs: [x]}]", "its outputs changed"},
      {"flows: [{name: a, container: {image: i}}]", "flows: [{name: a, container: {image: j}}]",
       "its container changed"},
  }));
  CHECK(Edit(before).with_job(Succeeded).to(after) ==
        (effect.empty() ? std::string(nothing) : "rerunning a because " + effect));
}

TEST_CASE("a change of placement reruns what has failed or has never run, and nothing else") {
  const std::string small = "flows: [{name: a, container: {image: i, resources: {limits: {memory: 1Gi}}}}]";
  const std::string large = "flows: [{name: a, container: {image: i, resources: {limits: {memory: 2Gi}}}}]";
  for (const auto phase : {Failed, Pending})
    CHECK(Edit(small).with_job(phase).to(large) == "rerunning a because its placement changed");
  for (const auto phase : {Running, Succeeded}) CHECK(Edit(small).with_job(phase).to(large) == nothing);
  CHECK(Edit(small).with_job(Pending).to("updatePolicy: KeepStarted, " + large) == nothing);
}

}  // namespace
}  // namespace jobflow::plan
