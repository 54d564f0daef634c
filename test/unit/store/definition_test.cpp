#include "store/definition.hpp"

#include <catch2/catch.hpp>

#include "json/yaml.hpp"
#include "store/load_flow.hpp"

namespace jobflow::store {
namespace {

std::string definition_of(std::string_view step) {
  const auto documents = json::parse_yaml("spec: {flows: [" + std::string(step) + "]}");
  return load_flow(documents.at(0).value(), {}).spec.steps.at(0).definition;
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

  const std::string written = definition_of(R"(
    name: a
    patch: {jobSpec: {tasks: [{template: {spec: {containers: [{name: c, ports: [{containerPort: 80}]}]}}}]}})");
  CHECK(written == definition_of(R"(
    name: a
    patch:
      jobSpec:
        queue: default
        maxRetry: 3
        tasks: [{template: {spec: {containers: [{name: c, ports: [{containerPort: 80, protocol: TCP}]}]}}}])"));
}

}  // namespace
}  // namespace jobflow::store
