#include <catch2/catch.hpp>

#include "plan/stale/definition_change.hpp"
#include "store/load_flow.hpp"
#include "support/flow_text.hpp"

namespace jobflow::store {
namespace {

enum class Installed : bool { Ours, Stock };

model::Step load_step(std::string_view step, Installed crd) {
  const std::string spec = fmt::format("flows: [{}], {}", step, crd == Installed::Ours ? "updatePolicy: Rerun" : "");
  return load_flow(testing::flow_with(spec), {}).spec.steps.at(0);
}

std::string definition_of(std::string_view step) {
  return std::string(load_step(step, Installed::Ours).definition.shown());
}

model::Step patched(std::string_view job_spec, Installed crd) {
  return load_step(fmt::format("{{name: a, patch: {{jobSpec: {{{}}}}}}}", job_spec), crd);
}

bool reruns(const model::Step& before, const model::Step& after) {
  return plan::definition_change(before.definition, after.definition, after).has_value();
}

// Clusters hold these values. If one changes, an upgrade reruns users' steps.
TEST_CASE("the hash of a definition is a stored format") {
  CHECK(definition_of("{name: train}").empty());
  CHECK(definition_of("{name: train, template: trainer}") == "ta3vbpkeydus3");
  CHECK(definition_of("{name: a, job: {apiVersion: batch/v1, kind: Job, spec: {backoffLimit: 0}}}") == "j3ja4eqfubfbp");
  CHECK(definition_of("{name: a, patch: {jobSpec: {tasks: [{replicas: 2, name: main}], maxRetry: 5}}}") ==
        "pogcnhx5fkfad");
  CHECK(definition_of("{name: a, template: trainer, patch: {jobSpec: {maxRetry: 5.0, tasks: [{name: main, "
                      "replicas: 2}], queue: null}}}") == "ta3vbpkeydus3pogcnhx5fkfad");
}

TEST_CASE("only the template, the job and the patch define a step") {
  CHECK(definition_of("{name: a, template: a}").empty());
  CHECK(definition_of("{name: a, patch: {jobSpec: {}}}").empty());
  CHECK(definition_of("{name: a, rerun: 2, retryPolicy: {limit: 1}, dependsOn: {targets: [b]}}").empty());
  CHECK(definition_of("{name: a, template: t}") == definition_of("{name: b, template: t}"));
  CHECK(definition_of("{name: a, patch: {jobSpec: {args: [x, z]}}}") !=
        definition_of("{name: a, patch: {jobSpec: {args: [z, x]}}}"));
}

TEST_CASE("what the stock CRD injects into a patch stays out of the hash") {
  CHECK(definition_of("{name: a, patch: {jobSpec: {queue: default, maxRetry: 3}}}").empty());
  CHECK_FALSE(definition_of("{name: a, patch: {jobSpec: {queue: gpu, maxRetry: 3}}}").empty());

  const auto with_port = [](std::string_view more, std::string_view protocol) {
    return fmt::format(
        "{} tasks: [{{template: {{spec: {{containers: [{{name: c, ports: [{{containerPort: 80, {}}}]}}]}}}}}}]", more,
        protocol);
  };
  CHECK(patched(with_port("", ""), Installed::Ours).definition.shown() ==
        patched(with_port("queue: default, maxRetry: 3,", "protocol: TCP"), Installed::Stock).definition.shown());
}

TEST_CASE("what any version of the stock CRD injects neither overrides the template nor counts as an edit") {
  const model::Step written = patched("networkTopology: {mode: soft}", Installed::Ours);
  const model::Step injected = patched(GENERATE("networkTopology: {mode: soft}, queue: default, maxRetry: 3",
                                                "networkTopology: {mode: soft, highestTierAllowed: 1}, maxRetry: 3"),
                                       Installed::Stock);
  CHECK(injected.patch == written.patch);
  CHECK_FALSE(reruns(injected, written));
  CHECK_FALSE(reruns(written, injected));
  CHECK(reruns(injected, patched("networkTopology: {mode: soft, highestTierAllowed: 2}", Installed::Ours)));
}

TEST_CASE("under our own CRD the same values are the user's") {
  const model::Step plain = load_step("{name: a}", Installed::Ours);
  for (const auto* fields : {"queue: default", "maxRetry: 3", "queue: default, maxRetry: 3"}) {
    INFO(fields);
    CHECK(patched(fields, Installed::Ours).patch != "{}");
    CHECK(reruns(plain, patched(fields, Installed::Ours)));
  }
  CHECK(reruns(patched("queue: default", Installed::Ours), plain));
}

}  // namespace
}  // namespace jobflow::store
