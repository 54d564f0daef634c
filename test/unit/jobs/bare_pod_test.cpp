#include "jobs/built_in/bare_pod.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "jobs/jobs.hpp"
#include "json/yaml.hpp"

namespace jobflow::jobs {
namespace {

constexpr std::string_view being_deleted = "deletionTimestamp: '2026-01-01T00:00:30Z', deletionGracePeriodSeconds: 30";

model::Job bare_pod_with(std::string_view metadata, std::string_view status) {
  const std::string yaml = fmt::format("{{metadata: {{name: p, {}}}, status: {{{}}}}}", metadata, status);
  return read_job(model::JobKind::Pod, json::parse_yaml(yaml).at(0).value(), "etl");
}

std::string marked_as(std::string_view type) {
  return fmt::format("conditions: [{{type: {}, status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z'}}]", type);
}

std::string ended_with(int exit_code) {
  return fmt::format(
      "phase: {}, containerStatuses: [{{name: main, state: {{terminated: {{exitCode: {}, "
      "finishedAt: '2026-01-01T00:00:05Z'}}}}}}]",
      exit_code == 0 ? "Succeeded" : "Failed", exit_code);
}

const model::Failure& failure_of(const model::Job& pod) {
  REQUIRE(pod.phase == model::JobPhase::Failed);
  return pod.result->failure.value();
}

TEST_CASE("a bare pod is running only while it is ready") {
  CHECK(bare_pod_with("", "phase: Running").phase == model::JobPhase::Pending);
  CHECK(bare_pod_with("", "phase: Running, " + marked_as("Ready")).phase == model::JobPhase::Running);
}

TEST_CASE("a bare pod that Kubernetes or Kueue has stopped is disrupted, however it exits") {
  const std::string mark = marked_as(GENERATE("DisruptionTarget", "TerminationTarget"));
  const std::string status = ended_with(GENERATE(0, 143)) + ", " + mark;
  const std::string_view metadata = GENERATE(std::string_view(), being_deleted);
  CHECK(failure_of(bare_pod_with(metadata, status)).pods.cause == "Disrupted");
}

TEST_CASE("an eviction counts though a later status has dropped its condition") {
  const model::Job evicted = bare_pod_with(being_deleted, "phase: Running, " + marked_as("DisruptionTarget"));
  model::Job stopping = bare_pod_with(being_deleted, "phase: Running");
  follow_bare_pod(evicted, stopping);
  model::Job ended = bare_pod_with(being_deleted, ended_with(143));
  CHECK(failure_of(ended).note.reason == "JobDeleted");
  follow_bare_pod(stopping, ended);
  CHECK(failure_of(ended).note.reason == "BackoffLimitExceeded");
  CHECK(failure_of(ended).pods == model::PodFailure{"Disrupted", 143});
}

TEST_CASE("an eviction that was called off explains no later failure") {
  model::Job spared = bare_pod_with("", "phase: Running");
  follow_bare_pod(bare_pod_with("", "phase: Running, " + marked_as("DisruptionTarget")), spared);
  model::Job deleted = bare_pod_with(being_deleted, ended_with(143));
  follow_bare_pod(spared, deleted);
  CHECK(failure_of(deleted).note.reason == "JobDeleted");
}

TEST_CASE("a bare pod past its own deadline has the reason that its Job would give") {
  const model::Job pod = bare_pod_with("", ended_with(137) + ", reason: DeadlineExceeded, message: too slow");
  CHECK(failure_of(pod).note.reason == "BackoffLimitExceeded");
  CHECK_THAT(failure_of(pod).note.message, Catch::Contains("too slow"));
}

}  // namespace
}  // namespace jobflow::jobs
