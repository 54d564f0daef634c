// The rules on inline jobs and templates, and the search for misspelt fields.
#include <fstream>
#include <set>
#include <sstream>

#include "model/record/record.hpp"
#include "model/record/size.hpp"
#include "unit/validate/validation_table.hpp"
#include "validate/schema/known_fields.hpp"
#include "validate/schema/unknown_fields.hpp"

using namespace jobflow;
using namespace jobflow::testing;

namespace {

std::string inline_job(std::string_view api_version, std::string_view kind, std::string_view rest) {
  return fmt::format("flows: [{{name: a, job: {{apiVersion: {}, kind: {}, {}}}}}]", api_version, kind, rest);
}

std::string job_set(std::string_view spec) {
  return inline_job("jobset.x-k8s.io/v1alpha2", "JobSet", fmt::format("spec: {{{}}}", spec));
}

std::string kueue(std::string_view map, std::string_view entry, std::string_view spec = {}) {
  return fmt::format("metadata: {{{}: {{kueue.x-k8s.io/{}}}}}, spec: {{{}}}", map, entry, spec);
}

std::string unknown(const json::Value& object) {
  std::string text;
  for (const model::FieldError& field : validate::unknown_fields(object))
    text += field.path + ": " + field.detail + "\n";
  return text;
}

json::Document read_crd(std::string_view name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("{}/manifests/chart/files/crds/{}.yaml", JOBFLOW_SOURCE_DIR, name)).rdbuf();
  return from_yaml(text.str());
}

void compare_with_schema(std::string_view type, const json::Value& schema) {
  const json::Value& items = json::at(schema, "items");
  const json::Value& properties = json::at(items.IsNull() ? schema : items, "properties");
  if (type.empty() || properties.IsNull()) return;
  INFO(type);
  REQUIRE(validate::known_fields(type) != nullptr);
  std::set<std::string_view> known;
  for (const validate::KnownField& field : *validate::known_fields(type)) {
    known.insert(field.name);
    compare_with_schema(field.type, json::at(properties, field.name));
  }
  std::set<std::string_view> declared;
  for (const auto& member : json::members(properties)) declared.insert(json::text(member.name));
  CHECK(known == declared);
}

}  // namespace

TEST_CASE("an inline job names its kind, and has a spec") {
  check_specs("flows: [{name: a, job: {@}}]", "spec.flows[0].job.",
              {{"apiVersion: batch/v1, kind: Job, spec: {}", ""},
               {"apiVersion: batch.volcano.sh/v1alpha1, kind: Job, spec: {tasks: [{}]}", ""},
               {"apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: {}", ""},
               {"apiVersion: v1, kind: Pod, spec: {}", "apiVersion NotSupported"},
               {"apiVersion: batch/v1, kind: JobSet, spec: {}", "kind NotSupported"},
               {"", "kind Required, apiVersion Required, spec Required"}});
}

TEST_CASE("Kueue's job-min-parallelism is from 1 to one less than the pods that run at once") {
  const auto least = [](std::string_view value, std::string_view spec) {
    return kueue("annotations", fmt::format("job-min-parallelism: '{}'", value), spec);
  };
  const std::string_view refused = "metadata.annotations[kueue.x-k8s.io/job-min-parallelism] Invalid";
  check_specs(inline_job("batch/v1", "Job", "@"), "spec.flows[0].job.",
              {{least("1", "parallelism: 4"), ""},
               {least("+3", "parallelism: 4"), ""},
               {least("0", "parallelism: 4"), refused},
               {least("4", "parallelism: 4"), refused},
               {least("3", "parallelism: 4, completions: 3"), refused},
               {least("1.5", "parallelism: 4"), refused},
               {least("1", ""), refused}});
}

TEST_CASE("Kueue's job-completions-equal-parallelism needs an Indexed job with equal counts") {
  const auto equal = [](std::string_view value, std::string_view spec) {
    return kueue("annotations", fmt::format("job-completions-equal-parallelism: '{}'", value), spec);
  };
  const std::string_view refused = "metadata.annotations[kueue.x-k8s.io/job-completions-equal-parallelism] Invalid";
  check_specs(inline_job("batch/v1", "Job", "@"), "spec.flows[0].job.",
              {{equal("true", "completionMode: Indexed, parallelism: 3, completions: 3"), ""},
               {equal("1", "completionMode: Indexed"), ""},
               {equal("False", "parallelism: 3"), ""},
               {equal("yes", ""), refused},
               {equal("true", "parallelism: 3, completions: 3"), refused},
               {equal("true", "completionMode: Indexed, parallelism: 3, completions: 4"), "spec.completions Invalid"},
               {equal("true", "completionMode: Indexed, parallelism: 3"), "spec.completions Required"}});
}

TEST_CASE("Kueue's names and time limit are checked on both kinds that it admits") {
  for (const std::string& job :
       {inline_job("batch/v1", "Job", "@"), inline_job("jobset.x-k8s.io/v1alpha2", "JobSet", "@")}) {
    check_specs(
        job, "spec.flows[0].job.metadata.",
        {{kueue("labels", "queue-name: a.b"), ""},
         {kueue("labels", "queue-name: A"), "labels[kueue.x-k8s.io/queue-name] Invalid"},
         {kueue("labels", "prebuilt-workload-name: a.b"), ""},
         {kueue("labels", "prebuilt-workload-name: a_b"), "labels[kueue.x-k8s.io/prebuilt-workload-name] Invalid"},
         {kueue("labels", "prebuilt-workload-name: a b"), "labels[kueue.x-k8s.io/prebuilt-workload-name] Invalid"},
         {kueue("annotations", "prebuilt-workload-name: " + repeated("x", 253)), ""},
         {kueue("annotations", "prebuilt-workload-name: A"),
          "annotations[kueue.x-k8s.io/prebuilt-workload-name] Invalid"},
         {kueue("labels", "max-exec-time-seconds: '1'"), ""},
         {kueue("labels", "max-exec-time-seconds: '0'"), "labels[kueue.x-k8s.io/max-exec-time-seconds] Invalid"}});
  }
}

TEST_CASE("an inline job is checked with its patch applied") {
  check_specs("flows: [{name: a, job: {apiVersion: batch/v1, kind: Job, spec: {parallelism: -1}}, patch: {@}}]",
              "spec.flows[0].job.spec.",
              {{"jobSpec: {parallelism: 2}", ""},
               {"", "parallelism Invalid"},
               {"jobSpec: {parallelism: 2, ttlSecondsAfterFinished: -1}", "ttlSecondsAfterFinished Invalid"}});
}

TEST_CASE("a JobSet's replicated jobs have names and counts that fit") {
  // With a JobSet name of 10 characters, "-<name>-0-0-xxxxx" leaves 42 for the name.
  const std::string longest = "name: " + repeated("x", 42);
  check_specs(job_set("replicatedJobs: [@]"), "spec.flows[0].job.spec.replicatedJobs",
              {{"{" + longest + ", replicas: 10, template: {spec: {completions: 10}}}", ""},
               {"{" + longest + "x}", "[0].name Invalid"},
               {"{" + longest + ", replicas: 11}", "[0].name Invalid"},
               {"{" + longest + ", template: {spec: {completions: 11}}}", "[0].name Invalid"},
               {"{name: a.b}, {}", "[0].name Invalid, [1].name Required"},
               {"{name: a}, {name: a}", "[1].name Duplicate"},
               {"{name: a, groupName: g}, {name: b, groupName: 1g}", "[1].groupName Invalid"},
               {"{name: a, replicas: 2147483647}", ""},
               {"{name: a, replicas: 65536, template: {spec: {parallelism: 32768}}}", "[0].replicas Invalid"},
               {"{name: a}, {name: b, dependsOn: [{name: a}]}", ""},
               {"{name: a, dependsOn: [{name: b}]}, {name: b}", "[0].dependsOn[0].name NotFound"}});
}

TEST_CASE("a JobSet's policies, coordinator and network hold") {
  check_specs(
      job_set(
          "replicatedJobs: [{name: a, replicas: 2, template: {spec: {completions: 3}}}, {name: endless}, "
          "{name: flat, template: {spec: {completions: 1, completionMode: NonIndexed}}, dependsOn: [{name: a}]}], @"),
      "spec.flows[0].job.spec.",
      {{"successPolicy: {targetReplicatedJobs: [a]}", ""},
       {"successPolicy: {targetReplicatedJobs: [a, b]}", "successPolicy.targetReplicatedJobs[1] NotFound"},
       {"failurePolicy: {rules: [{targetReplicatedJobs: [a], onJobFailureReasons: [PodFailurePolicy]}, {}]}", ""},
       {"failurePolicy: {rules: [{targetReplicatedJobs: [b]}]}",
        "failurePolicy.rules[0].targetReplicatedJobs[0] NotFound"},
       {"failurePolicy: {rules: [{onJobFailureReasons: [JobDeleted]}]}",
        "failurePolicy.rules[0].onJobFailureReasons[0] NotSupported"},
       {"failurePolicy: {rules: [{name: a-b}, {name: r}, {name: r}]}",
        "failurePolicy.rules[0].name Invalid, failurePolicy.rules[2].name Duplicate"},
       {"startupPolicy: {startupPolicyOrder: AnyOrder}", ""},
       {"startupPolicy: {startupPolicyOrder: InOrder}", "startupPolicy.startupPolicyOrder Forbidden"},
       {"coordinator: {replicatedJob: a, jobIndex: 1, podIndex: 2}", ""},
       {"coordinator: {replicatedJob: a, jobIndex: 2, podIndex: 3}",
        "coordinator.jobIndex Invalid, coordinator.podIndex Invalid"},
       {"coordinator: {replicatedJob: a, jobIndex: -1}", "coordinator.jobIndex Invalid"},
       {"coordinator: {replicatedJob: b}", "coordinator.replicatedJob NotFound"},
       {"coordinator: {replicatedJob: flat}", "coordinator.replicatedJob Invalid"},
       {"coordinator: {replicatedJob: endless}", "coordinator.replicatedJob Invalid"},
       {"coordinator: {replicatedJob: a}, network: {subdomain: " + repeated("x", 46) + "}", ""},
       {"coordinator: {replicatedJob: a}, network: {subdomain: " + repeated("x", 47) + "}",
        "coordinator.replicatedJob Invalid"},
       {"network: {subdomain: " + repeated("x", 63) + "}", ""},
       {"network: {subdomain: " + repeated("x", 64) + "}", "network.subdomain Invalid"},
       {"network: {subdomain: a.b}", "network.subdomain Invalid"},
       {"network: {subdomain: 1a}", "network.subdomain Invalid"},
       {"managedBy: kueue.x-k8s.io/multikueue", ""},
       {"managedBy: multikueue", "managedBy Invalid"}});
}

TEST_CASE("a template has the fields of a Volcano Job") {
  check_rows(
      "spec.", [](const std::string& spec) { return validate::validate_template(object_with("JobTemplate", spec)); },
      {{"", ""},
       {"tasks: [{name: a, replicas: 0}, {}], plugins: {ssh: []}, volumes: [{mountPath: /a, volumeClaim: {}}]", ""},
       {"tasks: []", "tasks Required"},
       {"tasks: [{name: A, replicas: -1}]", "tasks[0].name Invalid, tasks[0].replicas Invalid"},
       {"tasks: [{name: default1}, {}]", "tasks[1].name Duplicate"},
       {"tasks: [{topologyPolicy: near}]", "tasks[0].topologyPolicy NotSupported"},
       {"tasks: [{partitionPolicy: {totalPartitions: 1, partitionSize: 1}}]", ""},
       {"tasks: [{partitionPolicy: {totalPartitions: 1}}]", "tasks[0].partitionPolicy.partitionSize Required"},
       {"minSuccess: 0, volumes: [{volumeClaimName: c}]", "minSuccess Invalid, volumes[0].mountPath Required"},
       {"policies: [{event: PodFailed, action: AbortJob}, {events: [PodEvicted], action: RestartJob}, {exitCode: 3}]",
        ""},
       {"policies: [{}, {exitCode: 0}, {event: PodFailed, action: AbortJob, exitCode: 3}]",
        "policies[0].event Required, policies[1].exitCode Invalid, policies[2].exitCode Forbidden"},
       {"networkTopology: {mode: hard, highestTierAllowed: 0}", ""},
       {"networkTopology: {highestTierAllowed: 1, highestTierName: a}", "networkTopology.highestTierName Forbidden"},
       {"queue: " + repeated("x", model::max_object_bytes), "spec TooLong"}});
}

TEST_CASE("a template is refused for what Volcano would refuse in its job") {
  check_rows("spec.",
             [](const std::string& spec) { return validate::validate_template(object_with("JobTemplate", spec)); },
             {{"policies: [{event: PodDied, action: Restart}]",
               "policies[0].event NotSupported, policies[0].action NotSupported"},
              {"tasks: [{policies: [{events: [PodFailed]}]}]", "tasks[0].policies[0].action Required"},
              {"policies: [{event: PodFailed, events: [PodFailed], action: AbortJob, timeout: 5m}]", ""},
              {"policies: [{event: PodFailed, action: AbortJob}, {event: PodFailed, action: AbortJob}]",
               "policies[1].event Duplicate"},
              {"policies: [{events: ['*', PodFailed], action: AbortJob}]", "policies[0].events[1] Invalid"},
              {"policies: [{exitCode: 1}, {exitCode: 1, timeout: soon}]",
               "policies[1].timeout Invalid, policies[1].exitCode Duplicate"},
              {"volumes: [{mountPath: /a}, {mountPath: /a, volumeClaimName: c, volumeClaim: {}}]",
               "volumes[0].volumeClaimName Required, volumes[1].mountPath Duplicate, volumes[1].volumeClaim Forbidden"},
              {"tasks: [{name: a, dependsOn: {name: [b]}}, {name: b, dependsOn: {name: [a]}}]", "tasks Invalid"},
              {"tasks: [{template: {spec: {containers: [{env: [{name: A, value: 1}]}]}}}]",
               "tasks[0].template.spec.containers[0].env[0].value TypeInvalid"}});
}

TEST_CASE("a job that the cluster could not decode is refused as it is written, but stops no stored flow") {
  const auto [container, error] = GENERATE(table<std::string, std::string>({
      {"env: [{name: LR, value: 1e-4}]", "env[0].value TypeInvalid"},
      {"env: {LR: x}", "env TypeInvalid"},
      {"command: train.sh", "command TypeInvalid"},
      {"args: [--epochs, 3]", "args[1] TypeInvalid"},
      {"ports: [{containerPort: '80'}]", "ports[0].containerPort TypeInvalid"},
      {"tty: 'yes'", "tty TypeInvalid"},
      {"resources: {limits: {memory: 4GB}}", "resources.limits[memory] Invalid"},
      {"resources: {limits: {a: 4Gi, b: 0.5, c: 500m, d: '1e3', e: '2', f: 1E}}, args: [], image: null", ""},
  }));
  const std::string pod = fmt::format("template: {{spec: {{containers: [{{{}}}]}}}}", container);
  for (const auto& [spec, path] :
       {std::pair(inline_job("batch/v1", "Job", fmt::format("spec: {{{}}}", pod)), "job.spec"),
        std::pair(fmt::format("flows: [{{name: a, patch: {{jobSpec: {{tasks: [{{{}}}]}}}}}}]", pod),
                  "patch.jobSpec.tasks[0]")}) {
    CHECK(brief(errors_of(spec, {.strict = true}),
                fmt::format("spec.flows[0].{}.template.spec.containers[0].", path)) == error);
    CHECK(errors_of(spec).empty());
  }
}

TEST_CASE("fields that disagree are an error in an inline Volcano Job, and a gap in a template") {
  const std::initializer_list<Row> rows = {
      {"minAvailable: 3, tasks: [{name: a, replicas: 2, minAvailable: 2}, {replicas: 1, dependsOn: {name: [a]}}]", ""},
      {"minAvailable: 3, tasks: [{replicas: 2}]", "minAvailable Invalid"},
      {"tasks: [{replicas: 2, minAvailable: 3}]", "tasks[0].minAvailable Invalid"},
      {"tasks: [{dependsOn: {name: [b]}}]", "tasks[0].dependsOn.name[0] NotFound"}};
  check_specs(inline_job("batch.volcano.sh/v1alpha1", "Job", "spec: {@}"), "spec.flows[0].job.spec.", rows);
  check_rows(
      "spec.", [](const std::string& spec) { return validate::template_gaps(object_with("JobTemplate", spec)); }, rows);
}

TEST_CASE("a misspelt field is found by the kind of job that it is in, with the nearest name") {
  CHECK(unknown(flow_with("flows: [{name: a, dependson: {}, colour: red}]")) ==
        "spec.flows[0].dependson: unknown field; did you mean \"dependsOn\"?\n"
        "spec.flows[0].colour: unknown field\n");
  CHECK(unknown(flow_with(
            "flows: [{name: a, patch: {jobSpec: {tasks: [{template: {spec: {containers: [{imgae: x}]}}}]}}}]")) ==
        "spec.flows[0].patch.jobSpec.tasks[0].template.spec.containers[0].imgae: unknown field; did you mean "
        "\"image\"?\n");
  CHECK(unknown(flow_with("flows: [{name: a, patch: {spec: {}}}]")) ==
        "spec.flows[0].patch.spec: unknown field; did you mean \"jobSpec\"?\n");
  CHECK(unknown(flow_with(inline_job("batch/v1", "Job", "spec: {backoffLimit: 1, tasks: []}"))) ==
        "spec.flows[0].job.spec.tasks: unknown field\n");
  CHECK(unknown(flow_with(job_set("replicatedJobs: [{replica: 1}]"))) ==
        "spec.flows[0].job.spec.replicatedJobs[0].replica: unknown field; did you mean \"replicas\"?\n");
  CHECK(unknown(flow_with(inline_job("v1", "Pod", "spec: {anything: 1}"), "labels: {anything: a}")).empty());
}

TEST_CASE("the known fields of a template are those of its CRD") {
  const json::Document crd = read_crd("jobtemplates");
  compare_with_schema("JobTemplate", json::at(crd["spec"]["versions"][0], "schema", "openAPIV3Schema"));
}
