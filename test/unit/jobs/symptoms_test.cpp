#include <catch2/catch.hpp>

#include "jobs/jobs.hpp"
#include "jobs/pod_status/failure.hpp"
#include "support/flow_text.hpp"

namespace jobflow::jobs {
namespace {

using testing::from_yaml;

json::Document pod(std::string_view status, std::string_view name = "p", std::string_view metadata = "") {
  return from_yaml(
      fmt::format("{{metadata: {{name: {}, {}}}, spec: {{initContainers: [{{name: sidecar, restartPolicy: Always}}]}}, "
                  "status: {{{}}}}}",
                  name, metadata, status));
}

std::string brief(const std::optional<Symptom>& symptom) {
  return symptom ? fmt::format("{}{}: {}", symptom->fatal ? "fatal " : "", symptom->note.reason, symptom->note.message)
                 : "none";
}

std::string ended(std::string_view container, int code, std::string_view reason, int second = 0) {
  return fmt::format(
      "{{name: {}, state: {{terminated: {{exitCode: {}, reason: {}, finishedAt: '2026-01-01T00:00:0{}Z'}}}}}}",
      container, code, reason, second);
}

TEST_CASE("a failure's message ends in the container's last words") {
  const auto message_after = [](std::string_view words) {
    const json::Document failed = pod(fmt::format(
        "phase: Failed, containerStatuses: [{{name: c, state: {{terminated: {{exitCode: 3, message: \"{}\"}}}}}}]",
        words));
    return read_failed_pod(model::JobKind::Batch, failed).value().message;
  };
  CHECK(message_after("bad row 17\\n") == "Container c of pod p ended with Error, exit code 3: bad row 17");
  CHECK_THAT(message_after(testing::repeated("é", 1000) + " bad row 17"),
             Catch::Contains("exit code 3: ...éé") && Catch::EndsWith("é bad row 17"));
}

TEST_CASE("a pod says why it cannot start, and only while that holds") {
  const auto [status, expected] = GENERATE(table<std::string, std::string>({
      {"conditions: [{type: PodScheduled, status: 'False', message: no GPU}]", "Unschedulable: Pod p: no GPU"},
      {"initContainerStatuses: [{name: i, state: {waiting: {reason: ErrImagePull, message: no tag}}}]",
       "ImagePullBackOff: Container i of pod p: no tag"},
      {"containerStatuses: [{name: c, state: {waiting: {reason: ImageInspectError, message: short name}}}]",
       "ImagePullBackOff: Container c of pod p: short name"},
      {"containerStatuses: [{name: c, state: {waiting: {reason: InvalidImageName}}}]",
       "InvalidImageName: Container c of pod p: InvalidImageName"},
      {"phase: Running, containerStatuses: [{name: c, state: {waiting: {reason: CrashLoopBackOff, message: wait}}, "
       "lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}]",
       "CrashLoopBackOff: Container c of pod p: wait; it last ended with OOMKilled, exit code 137"},
      {"containerStatuses: [{name: c, state: {waiting: {reason: ContainerCreating}}}]", ": "},
      {"initContainerStatuses: [{name: i, state: {running: {}}}]", "none"},
      {"phase: Failed, conditions: [{type: PodScheduled, status: 'False'}]", "none"},
  }));
  CHECK(brief(read_pod_symptom(model::JobKind::Batch, pod(status))) == expected);
}

TEST_CASE("the helper's complaint is read from a container that is restarted in place") {
  constexpr std::string_view waiting = "waiting: {reason: CrashLoopBackOff}";
  const auto restarted = [](std::string_view name, std::string_view state, std::string_view reason,
                            std::string_view phase = "Pending") {
    return pod(
        fmt::format("phase: {}, initContainerStatuses: [{{name: jobflow-{}, state: {{{}}}, "
                    "lastState: {{terminated: {{exitCode: 1, message: jobflow-problem {} why}}}}}}]",
                    phase, name, state, reason));
  };
  const auto symptom = [](const json::Value& of) { return brief(read_pod_symptom(model::JobKind::Batch, of)); };
  CHECK(symptom(restarted("fetch", waiting, "ArtifactMissing")) == "fatal ArtifactMissing: why");
  CHECK(symptom(restarted("prepare", waiting, "ArtifactStoreNotWritable")) == "fatal ArtifactStoreNotWritable: why");
  CHECK(symptom(restarted("fetch", waiting, "ArtifactStoreNotWritable")) == "ArtifactStoreNotWritable: why");
  CHECK(symptom(restarted("fetch", "terminated: {exitCode: 0}", "ArtifactMissing")) == "none");
  CHECK(
      read_failed_pod(model::JobKind::Batch, restarted("fetch", waiting, "ArtifactMissing", "Failed")).value().reason ==
      "ArtifactMissing");
}

TEST_CASE("a Workload fails its job only if Kueue itself has deactivated it") {
  const auto [active, status, expected] = GENERATE(table<bool, std::string, std::string>({
      {true, "conditions: [{type: QuotaReserved, status: 'False', message: no quota}]",
       "Suspended: Kueue has not admitted Workload w from the queue q: no quota"},
      {true, "admissionChecks: [{name: nodes, state: Pending, message: soon}]",
       "Suspended: Kueue has not admitted Workload w from the queue q: admission check nodes is Pending: soon"},
      {true, "conditions: [{type: QuotaReserved, status: 'True'}]", "none"},
      {false, "conditions: [{type: Evicted, status: 'True', reason: Deactivated}]",
       "Deactivated: Workload w was deactivated by hand; set its spec.active to true to go on"},
      {false,
       "conditions: [{type: Evicted, status: 'True', reason: DeactivatedDueToRequeuingLimitExceeded, message: too "
       "often}]",
       "fatal Deactivated: Kueue has deactivated Workload w: too often"},
      {false, "conditions: [{type: DeactivationTarget, status: 'True', message: too long}]",
       "fatal Deactivated: Kueue has deactivated Workload w: too long"},
      {false, "admissionChecks: [{name: nodes, state: Rejected, message: never}]",
       "fatal Deactivated: Kueue has deactivated Workload w: admission check nodes is Rejected: never"},
  }));
  CHECK(brief(read_workload_symptom(from_yaml(fmt::format(
            "{{metadata: {{name: w}}, spec: {{active: {}, queueName: q}}, status: {{{}}}}}", active, status)))) ==
        expected);
}

TEST_CASE("a job says whether it lacks pods") {
  using enum model::PodReadiness;
  using Kind = model::JobKind;
  const auto [kind, object, expected] = GENERATE(table<model::JobKind, std::string, model::PodReadiness>({
      {Kind::Batch, "spec: {parallelism: 2, completions: 5}, status: {active: 1, ready: 1}", Missing},
      {Kind::Batch, "spec: {parallelism: 2, completions: 5}, status: {active: 2, ready: 1}", Starting},
      {Kind::Batch, "spec: {parallelism: 2, completions: 5}, status: {active: 1, ready: 1, succeeded: 4}", Ready},
      {Kind::Batch, "spec: {parallelism: 2}, status: {active: 1, ready: 1, succeeded: 1}", Ready},
      {Kind::JobSet, "spec: {replicatedJobs: [{replicas: 2}]}, status: {replicatedJobsStatus: [{active: 2, ready: 1}]}",
       Starting},
      {Kind::JobSet,
       "spec: {replicatedJobs: [{replicas: 2}]}, status: {replicatedJobsStatus: [{active: 1, ready: 1, succeeded: 1}]}",
       Ready},
      {Kind::Volcano, "spec: {tasks: [{}]}, status: {state: {phase: Running}}", Unknown},
      {Kind::Volcano, "spec: {tasks: [{template: {spec: {restartPolicy: Never}}}]}, status: {state: {phase: Running}}",
       Ready},
  }));
  CHECK(read_job(kind, from_yaml("{" + object + "}"), "flow").pods == expected);
}

TEST_CASE("a failure goes by the container that caused it, in the pod that failed last") {
  const auto failed = [](const std::string& containers, const std::string& init = "") {
    return fmt::format("phase: Failed, containerStatuses: [{}], initContainerStatuses: [{}]", containers, init);
  };
  FailureCollector collector({.uid = "uid", .note = model::Sparse(model::Note{"BackoffLimitExceeded", "No more"})});
  CHECK(collector.result().note.message == "No more");
  collector.add_pod(pod(failed(ended("main", 42, "Error", 2), ended("sidecar", 143, "Error")), "second"));
  collector.add_pod(pod(failed(ended("main", 1, "Error", 1)), "first"));
  collector.add_pod(pod(failed(ended("main", 143, "Error", 3)), "killed", "deletionTimestamp: '2026-01-01T00:00:00Z'"));
  collector.add_pod(pod(failed(ended("main", 2, "Error", 4)), "stranger", "ownerReferences: [{uid: other}]"));
  CHECK(collector.result().note ==
        model::Note{"BackoffLimitExceeded", "Container main of pod second ended with Error, exit code 42; No more"});
  CHECK(collector.result().pods == model::PodFailure{"", 42});

  collector.add_pod(pod(failed(ended("a", 1, "Error", 5) + "," + ended("b", 137, "OOMKilled", 5))));
  const auto disruption_at = [](int second) {
    const auto status = fmt::format(
        "conditions: [{{type: DisruptionTarget, status: 'True', lastTransitionTime: '2026-01-01T00:00:0{}Z'}}]",
        second);
    return read_disruption(model::JobKind::Batch, pod(status)).value();
  };
  collector.add_disruption(disruption_at(4));
  CHECK(collector.result().pods == model::PodFailure{"OOMKilled", 137});
  collector.add_disruption(disruption_at(6));
  CHECK(collector.result().pods == model::PodFailure{"Disrupted"});
}

TEST_CASE("of pods that fail in the same second, one that ran out of memory speaks for the job") {
  const auto failed = [](int code, const std::string& reason) {
    return pod(fmt::format("phase: Failed, containerStatuses: [{}]", ended("main", code, reason, 1)));
  };
  const bool comes_first = GENERATE(false, true);
  FailureCollector collector({.uid = "uid", .note = model::Sparse(model::Note{"BackoffLimitExceeded", ""})});
  collector.add_pod(comes_first ? failed(137, "OOMKilled") : failed(1, "Error"));
  collector.add_pod(comes_first ? failed(1, "Error") : failed(137, "OOMKilled"));
  CHECK(collector.result().pods == model::PodFailure{"OOMKilled", 137});
}

}  // namespace
}  // namespace jobflow::jobs
