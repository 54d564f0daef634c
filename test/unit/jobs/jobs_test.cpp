#include "jobs/jobs.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "base/text.hpp"
#include "json/hash.hpp"
#include "json/yaml.hpp"
#include "model/names.hpp"
#include "model/pipeline/resolve.hpp"

namespace jobflow::jobs {
namespace {

using Catch::Contains;
using json::at;
using model::JobKind;
using model::JobPhase;

std::string as_json(std::string_view yaml) {
  return json::canonical(json::parse_yaml(yaml).at(0).value());
}

// A template's spec, with more fields of the job and of its one task.
std::string template_with(std::string_view job_fields, std::string_view task_fields = "replicas: 2") {
  return as_json(fmt::format(
      "{{tasks: [{{name: main, {}, template: {{spec: {{restartPolicy: Never, containers: [{{name: c}}]}}}}}}], {}}}",
      task_fields, job_fields));
}

std::string with_pod_labels(std::string_view volcano_spec) {
  json::Document spec = json::parse(volcano_spec);
  json::Editor labels =
      json::Editor(spec["tasks"][0], spec.GetAllocator()).object("template").object("metadata").object("labels");
  labels.set("volcano.sh/createdByJobFlow", "team.etl").set("flow.volcano.sh/step", "load");
  return json::canonical(spec);
}

struct Rendering {
  model::Flow flow{.meta = {.ns = "team", .name = "etl", .uid = "flow-uid"}};
  model::Step step{.name = "load", .template_name = "loader"};
  model::AttemptRecord attempt;
  JobKind kind = JobKind::Volcano;
  std::string template_spec = template_with("");
  model::TopologyLevels levels{{"zone", "example.com/zone"}, {"rack", "example.com/rack"}};

  std::variant<Rendered, model::Note> result() const {
    return render({flow, step, attempt, kind, template_spec, levels, model::flow_values(flow)});
  }
  model::Job job() const { return std::get<Rendered>(result()).job; }
  std::string refusal() const { return std::get<model::Note>(result()).message; }
  template <class... Keys>
  std::string field(Keys... path) const {
    return json::canonical(at(json::parse(std::get<Rendered>(result()).body), path...));
  }
  void use_inline(const JobKind& inline_kind, std::string_view yaml) {
    kind = inline_kind;
    step.template_name.clear();
    step.job = as_json(yaml);
  }
};

model::Job read(const JobKind& kind, std::string_view yaml) {
  return read_job(kind, json::parse_yaml(yaml).at(0).value(), "etl");
}

TEST_CASE_METHOD(Rendering, "a job names its flow, template and step") {
  flow.meta.kueue.queue_name = "gpu";
  CHECK(field("apiVersion") == R"("batch.volcano.sh/v1alpha1")");
  CHECK(field("spec") == with_pod_labels(template_spec));
  CHECK(field("metadata", "name") == R"("etl-load")");
  CHECK(field("metadata", "labels") == as_json(R"({volcano.sh/createdByJobFlow: team.etl, flow.volcano.sh/step: load,
      volcano.sh/createdByJobTemplate: team.loader, kueue.x-k8s.io/queue-name: gpu})"));
  CHECK(field("metadata", "ownerReferences") == as_json(R"([{apiVersion: flow.volcano.sh/v1alpha1, kind: JobFlow,
      name: etl, uid: flow-uid, controller: true, blockOwnerDeletion: true}])"));
  CHECK(owning_flow(json::parse(std::get<Rendered>(result()).body))->uid == "flow-uid");
}

TEST_CASE_METHOD(Rendering, "a job carries its attempt and holds back its TTL") {
  attempt = {.attempt = 2,
             .run = 1,
             .retries = 1,
             .generation = 7,
             .rerun = 3,
             .definition = *model::Definition::parse("ta3vbpkeydus3")};
  attempt.after = {{model::node_id("extract"), 4}, {model::node_id("check"), 0}};
  template_spec = template_with("ttlSecondsAfterFinished: 30");
  CHECK(field("spec", "ttlSecondsAfterFinished") == "null");
  const model::Job read_back = job();
  CHECK(read_back.name == "etl-load-faurkeyu");
  CHECK(read_back.step == "load");
  CHECK(read_back.template_name == "loader");
  CHECK(read_back.ttl == std::chrono::seconds(30));
  CHECK(*read_back.started == attempt);

  template_spec = template_with("ttlSecondsAfterFinished: -1");
  CHECK_THAT(refusal(), Contains("ttlSecondsAfterFinished"));
}

TEST_CASE_METHOD(Rendering, "a name is hashed once a pod's name would not fit") {
  // Pods add "-main-1".
  step.name = std::string(52, 's');
  CHECK(job().name == "etl-" + step.name);
  step.name += 's';
  CHECK(job().name == model::hashed_job_name("etl", step.name, 1));

  step.name = std::string(70, 's');
  CHECK(job().step == step.name);
  CHECK(field("metadata", "labels", model::key::step) == quote(model::label_value(step.name)));

  template_spec = as_json(fmt::format("{{tasks: [{{name: {}, replicas: 1}}]}}", std::string(55, 't')));
  CHECK_THAT(refusal(), Contains("shorten its longest task name by 5"));
}

TEST_CASE_METHOD(Rendering, "a name keeps its dots unless it becomes a host name") {
  step.name = "v1.2";
  CHECK(job().name == "etl-v1.2");
  template_spec = template_with("plugins: {svc: []}");
  CHECK(job().name == model::hashed_job_name("etl", "v1.2", 1));
}

TEST_CASE_METHOD(Rendering, "a JobSet's name leaves room for its coordinator's address and its claims") {
  // The address is <set>-w-0-0.<set>.
  const auto [fields, longest] = GENERATE(table<std::string, std::size_t>({
      {"", 51},
      {"coordinator: {replicatedJob: w}", 28},
      {"coordinator: {replicatedJob: w, podIndex: 10}, network: {subdomain: ten-length}", 45},
      {"volumeClaimPolicies: [{templates: [{metadata: {name: twenty-letters-of-it}}]}]", 42},
  }));
  use_inline(JobKind::JobSet, fmt::format("spec: {{replicatedJobs: [{{name: w}}], {}}}", fields));
  step.name = std::string(longest - 4, 's');
  CHECK(job().name == "etl-" + step.name);
  step.name += 's';
  CHECK(job().name.size() <= longest);
}

TEST_CASE_METHOD(Rendering, "a patch overrides the template") {
  template_spec = template_with("queue: gpu, maxRetry: 1");
  step.patch = as_json("{queue: default, maxRetry: 3, tasks: [{name: main, replicas: 5}]}");
  CHECK(field("spec") == with_pod_labels(template_with("queue: default, maxRetry: 3", "replicas: 5")));
}

TEST_CASE_METHOD(Rendering, "an inline job lands in its flow's namespace and cannot pass for another") {
  use_inline(JobKind::Batch, R"({spec: {backoffLimit: 0}, metadata: {name: mine, namespace: other, labels: {team: ml},
      annotations: {flow.volcano.sh/step: other, volcano.sh/createdByJobTemplate: team.other}}})");
  CHECK(field("metadata", "namespace") == R"("team")");
  CHECK(field("metadata", "labels", "team") == R"("ml")");
  CHECK(field("spec") == R"({"backoffLimit":0})");
  CHECK(job().name == "etl-load");
  CHECK(job().step == "load");
  CHECK(job().template_name.empty());
}

TEST_CASE_METHOD(Rendering, "without Volcano a template becomes a batch/v1 Job") {
  kind = JobKind::Batch;
  template_spec = template_with("schedulerName: volcano, queue: gpu, minAvailable: 2, priorityClassName: high");
  CHECK(field("spec") == as_json(R"({parallelism: 2, completions: 2, backoffLimit: 0, podReplacementPolicy: Failed,
      podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]},
      template: {metadata: {labels: {flow.volcano.sh/step: load, volcano.sh/createdByJobFlow: team.etl}},
                 spec: {restartPolicy: Never, priorityClassName: high, containers: [{name: c}]}}})"));
  CHECK(job().tasks == std::vector<model::Task>{{.name = "main", .pods = 2}});

  template_spec = template_with("minSuccess: 1, volumes: [{mountPath: /data, volumeClaimName: data}]");
  CHECK(field("spec", "successPolicy") == as_json("{rules: [{succeededCount: 1}]}"));
  CHECK(field("spec", "template", "spec", "containers") ==
        as_json("[{name: c, volumeMounts: [{name: job-volume-0, mountPath: /data}]}]"));

  template_spec = template_with("plugins: {env: []}");
  CHECK(field("spec", "completionMode") == R"("Indexed")");
  CHECK_THAT(field("spec", "template"), Contains("VC_TASK_INDEX"));
}

TEST_CASE_METHOD(Rendering, "a converted template replaces a failed pod only where Volcano would") {
  const auto [fields, expected] = GENERATE(table<std::string, std::string>({
      {"maxRetry: 5", "0: evicted Ignore"},
      {"policies: [{event: PodFailed, action: RestartPod}]", "2: evicted Ignore, NotIn [0] Count"},
      {"maxRetry: 1, policies: [{event: PodFailed, action: RestartPod}]", "0: evicted Ignore, NotIn [0] Count"},
      {"maxRetry: 0, policies: [{event: PodFailed, action: RestartPod}]", "2: evicted Ignore, NotIn [0] Count"},
      {"policies: [{exitCode: 3, action: RestartPod}]", "2: evicted Ignore, c In [3] Count, NotIn [0] FailJob"},
      {"policies: [{event: PodEvicted, action: RestartPod}]", "2: evicted Count, NotIn [0] FailJob"},
      {"policies: [{exitCode: 3, action: TerminateJob}]", "0: evicted Ignore, c In [3] FailJob"},
      {"minSuccess: 1", "0 for each index: evicted Ignore"},
      {"minSuccess: 1, policies: [{exitCode: 3, action: RestartPod}]",
       "2 for each index: evicted Ignore, c In [3] Count, NotIn [0] FailIndex"},
  }));
  kind = JobKind::Batch;
  template_spec = template_with(fields);
  const json::Document spec = json::parse(field("spec"));
  std::vector<std::string> rules;
  for (const json::Value& rule : json::items(at(spec, "podFailurePolicy", "rules"))) {
    const json::Value& codes = at(rule, "onExitCodes");
    std::string when = fmt::format("{} {}", json::text(at(codes, "operator")), json::dump(at(codes, "values")));
    if (at(codes, "containerName").IsString())
      when = fmt::format("{} {}", json::text(at(codes, "containerName")), when);
    rules.push_back(fmt::format("{} {}", codes.IsNull() ? "evicted" : when, json::text(at(rule, "action"))));
  }
  const std::string limit = spec.HasMember("backoffLimit") ? field("spec", "backoffLimit")
                                                           : field("spec", "backoffLimitPerIndex") + " for each index";
  CHECK(fmt::format("{}: {}", limit, fmt::join(rules, ", ")) == expected);
}

TEST_CASE_METHOD(Rendering, "maxRetry bounds the restarts of a converted template's containers") {
  kind = JobKind::Batch;
  template_spec = as_json("{maxRetry: 5, tasks: [{replicas: 1, template: {spec: {restartPolicy: OnFailure}}}]}");
  CHECK(field("spec", "backoffLimit") == "5");
  CHECK(field("spec", "podFailurePolicy") == "null");
}

TEST_CASE_METHOD(Rendering, "a single pod runs without the svc and ssh plugins, and its job says so") {
  kind = JobKind::Batch;
  template_spec = template_with("plugins: {ssh: [], svc: []}", "replicas: 1");
  CHECK(job().note->reason == "PluginsDropped");
  CHECK_THAT(job().note->message, Contains("ssh, svc"));
}

TEST_CASE_METHOD(Rendering, "a pod that reads what the svc plugin provides does not run without it") {
  kind = JobKind::Batch;
  const std::string used = GENERATE("VC_MY_TASK_HOSTS", "VC_MY_TASK_NUM", "/etc/volcano");
  template_spec = R"({"plugins":{"svc":[]},"tasks":[{"name":"my-task","replicas":1,"template":{"spec":)"
                  R"({"containers":[{"name":"c","args":[")" +
                  used + R"("]}]}}}]})";
  CHECK_THAT(refusal(), Contains(used));
}

TEST_CASE_METHOD(Rendering, "a Volcano Job's name leaves room for the volumes that are named after it") {
  template_spec = template_with("volumes: [{mountPath: /data, volumeClaimName: data}]");
  step.name = std::string(46, 's');
  CHECK(job().name == "etl-" + step.name);
  step.name += 's';
  CHECK(job().name == model::hashed_job_name("etl", step.name, 1));

  step.name = "v1.2";
  CHECK(job().name == model::hashed_job_name("etl", "v1.2", 1));
  template_spec = template_with("plugins: {ssh: []}");
  CHECK(job().name == model::hashed_job_name("etl", "v1.2", 1));
}

TEST_CASE_METHOD(Rendering, "what only Volcano can do is refused by its field") {
  const auto [spec, cause] = GENERATE(table<std::string, std::string>({
      {as_json("{tasks: [{name: a}, {name: b}]}"), "must have one task, and it has 2: a, b"},
      {template_with("", "replicas: 0"), "spec.tasks[0].replicas"},
      {template_with("", "replicas: 1, dependsOn: {name: [b]}"), "spec.tasks[0].dependsOn"},
      {template_with("plugins: {ssh: []}"), "spec.plugins.ssh"},
      {template_with("volumes: [{mountPath: /data}]"), "spec.volumes[0]"},
      {template_with("networkTopology: {highestTierAllowed: 1}"), "spec.networkTopology"},
      {template_with("policies: [{event: PodEvicted, action: RestartJob}]"), "spec.policies[0]"},
      {"{", "invalid JSON"},
  }));
  kind = JobKind::Batch;
  template_spec = spec;
  CHECK_THAT(refusal(), Contains("the template loader cannot become a batch/v1 Job") && Contains(cause));
}

TEST_CASE_METHOD(Rendering, "a topology constraint becomes required pod affinity") {
  kind = JobKind::Batch;
  flow.spec.pack_domain = "zone";
  step.pack_domain = "rack";
  CHECK(field("spec", "template", "metadata", "labels") ==
        as_json("{flow.volcano.sh/pack-flow: flow-uid, flow.volcano.sh/pack-step: load, flow.volcano.sh/step: load, "
                "volcano.sh/createdByJobFlow: team.etl}"));
  CHECK(field("spec", "template", "spec", "affinity", "podAffinity",
              "requiredDuringSchedulingIgnoredDuringExecution") == as_json(R"([
      {topologyKey: example.com/zone, labelSelector: {matchLabels: {flow.volcano.sh/pack-flow: flow-uid}}},
      {topologyKey: example.com/rack,
       labelSelector: {matchLabels: {flow.volcano.sh/pack-flow: flow-uid, flow.volcano.sh/pack-step: load}}}])"));

  step.pack_domain = "host";
  CHECK_THAT(refusal(), Contains("no node label for the domain host"));
}

TEST_CASE("each kind's status gives a phase and a reason") {
  const auto [kind, fields, phase, reason] = GENERATE(table<JobKind, std::string, JobPhase, std::string>({
      {JobKind::Batch, "status: {active: 1, ready: 0}", JobPhase::Pending, ""},
      {JobKind::Batch, "status: {active: 1, ready: 1}", JobPhase::Running, ""},
      {JobKind::Batch, "status: {failed: 2, ready: 0}", JobPhase::Pending, "PodsFailed"},
      {JobKind::Batch, "spec: {suspend: true}", JobPhase::Pending, "Suspended"},
      {JobKind::Batch, "status: {ready: 1, conditions: [{type: FailureTarget, status: 'True'}]}", JobPhase::Running,
       ""},
      {JobKind::Batch, "status: {conditions: [{type: Complete, status: 'True'}]}", JobPhase::Succeeded, ""},
      {JobKind::Batch, "status: {conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded}]}",
       JobPhase::Failed, "DeadlineExceeded"},
      {JobKind::Batch, "status: {conditions: [{type: Failed, status: 'True', reason: New}]}", JobPhase::Failed,
       "JobFailed"},
      {JobKind::Volcano, "status: 7", JobPhase::Pending, ""},
      {JobKind::Volcano, "status: {state: {phase: Aborted}}", JobPhase::Pending, "Aborted"},
      {JobKind::Volcano, "status: {state: {phase: Terminating}}", JobPhase::Pending, "Terminating"},
      {JobKind::Volcano, "status: {state: {phase: Completing}}", JobPhase::Running, ""},
      {JobKind::Volcano, "status: {state: {phase: Completed}}", JobPhase::Succeeded, ""},
      {JobKind::Volcano, "status: {state: {phase: Terminated}}", JobPhase::Failed, "Terminated"},
      {JobKind::Volcano, "status: {state: {phase: Failed}}", JobPhase::Failed, "JobFailed"},
      {JobKind::JobSet, "status: {replicatedJobsStatus: [{ready: 1}]}", JobPhase::Running, ""},
      {JobKind::JobSet, "status: {conditions: [{type: Completed, status: 'True'}]}", JobPhase::Succeeded, ""},
      {JobKind::JobSet, "status: {conditions: [{type: Failed, status: 'True'}]}", JobPhase::Failed, "JobFailed"},
  }));
  CAPTURE(fields);
  const model::Job job = read(kind, fields);
  CHECK(job.phase == phase);
  CHECK(job.note->reason == reason);
}

TEST_CASE("the end of a Job's pod is awaited only where the watch of pods can show it") {
  const std::string labelled = "template: {metadata: {labels: {flow.volcano.sh/step: a}}}";
  const std::string tracked = "active: 1, uncountedTerminatedPods: {}";
  const auto is_watched = [](const std::string& spec, const std::string& status) {
    return read(JobKind::Batch, fmt::format("spec: {{{}}}\nstatus: {{{}}}", spec, status)).had_watched_pods;
  };
  CHECK(is_watched(labelled, tracked));
  CHECK_FALSE(is_watched(labelled, "active: 1"));
  CHECK_FALSE(is_watched(labelled, "uncountedTerminatedPods: {}"));
  CHECK_FALSE(is_watched("", tracked));
  CHECK_FALSE(is_watched(labelled + ", managedBy: kueue.x-k8s.io/multikueue", tracked));
  CHECK_FALSE(is_watched(labelled + ", manualSelector: true", tracked));
}

TEST_CASE("a job that Volcano's controller made is its step's first attempt") {
  const model::Job job = read(JobKind::Volcano, R"(
    metadata: {name: etl-load-data, resourceVersion: "42", deletionTimestamp: "2026-01-01T00:00:00Z"}
    spec: {tasks: [{replicas: 3}]}
    status: {taskStatusCount: {default0: {phase: {Pending: 1, Running: 2}}}})");
  CHECK(job.step == "load-data");
  CHECK(job.attempt == 1);
  CHECK(job.started == nullptr);
  CHECK(job.version == 42);
  CHECK(job.presence == model::Presence::Deleting);
  CHECK(job.tasks == std::vector<model::Task>{{"default0", 3, {1, 2}}});
}

TEST_CASE("what a job says is left out if a status could not hold it") {
  const std::string flood(10'000, '1');
  const model::Job job = read(JobKind::Volcano, fmt::format(R"(
    metadata: {{annotations: {{flow.volcano.sh/step: s{0}, volcano.sh/createdByJobTemplate: team.{0}}}}}
    spec: {{tasks: [{{name: a}}, {{name: a}}, {{name: t{0}}}]}}
    status: {{runningDuration: soon, state: {{phase: P{0}, lastTransitionTime: "9999-12-31T23:59:59-01:00"}}}})",
                                                            flood));
  CHECK_FALSE(job.changed);
  CHECK(job.volcano_phase.empty());
  CHECK(job.running_duration.empty());
  REQUIRE(job.tasks.size() == 2);
  for (const std::string& name : {*job.step, *job.template_name, *job.tasks[1].name}) CHECK(name.size() == 253);
  CHECK(read(JobKind::Volcano, "status: {runningDuration: 1m2.5s}").running_duration == "1m2.5s");
}

TEST_CASE("only a controlling JobFlow owns a job") {
  const auto owned = [](std::string_view owner) {
    return owning_flow(json::parse(as_json(fmt::format("metadata: {{ownerReferences: [{}]}}", owner)))).has_value();
  };
  CHECK(owned("{apiVersion: flow.volcano.sh/v1alpha1, kind: JobFlow, controller: true}"));
  CHECK_FALSE(owned("{apiVersion: flow.volcano.sh/v1alpha1, kind: JobFlow}"));
  CHECK_FALSE(owned("{apiVersion: example.com/v1, kind: JobFlow, controller: true}"));
}

}  // namespace
}  // namespace jobflow::jobs
