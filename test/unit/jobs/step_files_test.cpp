#include <catch2/catch.hpp>

#include "jobs/described/description.hpp"
#include "jobs/jobs.hpp"
#include "jobs/wiring/store_pods.hpp"
#include "model/pipeline/resolve.hpp"
#include "store/load_flow.hpp"
#include "support/flow_text.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

constexpr std::string_view reads = "script: x, inputs: {/in: $(steps.made.artifacts.data)}";
constexpr std::string_view writes = "script: x, artifacts: {data: /out}";

struct Given {
  std::string_view step = writes;
  std::string_view container = "image: a";
  model::ArtifactLocation location{.root = "pvc://claim/team/store", .identity = "claim-uid"};
  std::string input = "pvc://claim/team/store/flow/made-1/data";
  HelperImages images;
  model::ConfigMapVersions config_maps;
  model::Attempt attempt = 1;
};

model::ArtifactLocation bucket() {
  return {.root = "s3://bucket/team/store", .identity = "s3://bucket", .secret_name = "keys"};
}

template <class Ask>
auto ask_about(const Given& given, const Ask& ask) {
  const json::Document object = testing::flow_with(
      fmt::format("flows: [{{name: made, container: {{image: a}}, {}}}, {{name: s, container: {{{}}}, {}}}]", writes,
                  given.container, given.step),
      "uid: flow");
  const model::Flow flow = store::load_flow(object, {});
  REQUIRE(model::to_string(flow.errors, 500).empty());
  model::AttemptRecord attempt;
  attempt.attempt = given.attempt;
  const auto values = [&](const model::Reference&) { return std::optional<std::string_view>(given.input); };
  return ask(Order{flow,
                   flow.spec.steps.at(1),
                   attempt,
                   model::JobKind::Batch,
                   "",
                   {},
                   values,
                   {},
                   {&given.images, &given.location, &given.config_maps}});
}

json::Document pod_of(const Given& given) {
  const json::Document job = json::parse(std::get<Rendered>(ask_about(given, render)).body);
  return json::parse(json::dump(at(job, "spec", "template", "spec")));
}

std::string key_of(const Given& given) {
  return ask_about(given, [](const Order& order) { return result_key(order, ""); });
}

// The init containers come first. A container that gets the store's Secret has a star.
std::string containers_of(const json::Value& pod) {
  std::string names;
  for (const char* list : {"initContainers", "containers"}) {
    for (const json::Value& each : json::items(at(pod, list)))
      names += fmt::format(" {}{}", json::text(at(each, "name")), at(each, "envFrom").IsNull() ? "" : "*");
  }
  return names.substr(1);
}

TEST_CASE("a pod gets only the containers that it needs, and only rclone's get the keys") {
  CHECK(containers_of(pod_of({.step = "script: x"})) == "main");
  CHECK(containers_of(pod_of({.step = "script: x, outputFiles: {a: /a}"})) == "jobflow-prepare main");
  CHECK(containers_of(pod_of({})) == "jobflow-prepare main");
  CHECK(containers_of(pod_of({.location = bucket()})) == "jobflow-prepare jobflow-fetch* main jobflow-upload*");
  CHECK(containers_of(pod_of({.step = reads, .location = bucket(), .input = "s3://bucket/a/b/c"})) ==
        "jobflow-prepare jobflow-fetch* main");
}

TEST_CASE("on a claim, the step's container sees its own folders and nothing else") {
  const json::Document pod =
      pod_of({.step = reads, .input = "gathered\nk=1 pvc://claim/f/one/data\nk=2 pvc://claim/f/two/data\n"});
  std::set<std::string> mounts;
  for (const json::Value& mount : json::items(at(at(pod, "containers")[0], "volumeMounts"))) {
    CHECK(json::is_true(at(mount, "readOnly")));
    mounts.insert(fmt::format("{} {}", json::text(at(mount, "mountPath")), json::text(at(mount, "subPath"))));
  }
  CHECK(mounts ==
        std::set<std::string>{"/in in/0", "/in/k=1 f/one/data/files", "/in/k=2 f/two/data/files", "/jobflow/script "});
}

TEST_CASE("a writer gets an fsGroup unless it has one, and stays with a claim that one node mounts") {
  CHECK(json::integer(at(pod_of({}), "securityContext", "fsGroup")) == 65532);
  const std::string with_group = fmt::format("{}, pod: {{securityContext: {{fsGroup: 7}}}}", writes);
  CHECK(json::dump(at(pod_of({.step = with_group}), "securityContext")) == R"({"fsGroup":7})");
  CHECK(at(pod_of({}), "affinity").IsNull());
  CHECK(at(pod_of({.location = {.root = "pvc://claim", .one_node = true}}), "affinity", "podAffinity").IsObject());
}

TEST_CASE("an image's own entry point can write artifacts to a claim, but not to a bucket") {
  constexpr std::string_view step = "artifacts: {data: /out}";
  CHECK(at(at(pod_of({.step = step}), "containers")[0], "command").IsNull());
  CHECK_THAT(std::get<model::Note>(ask_about({.step = step, .location = bucket()}, render)).message,
             Catch::Contains("must name its container's command"));
}

TEST_CASE("only containers that end before the upload can write to an artifact in a bucket") {
  const std::string step =
      std::string(writes) +
      ", patch: {jobSpec: {template: {spec: {containers: [{name: main}, {name: second, image: a, command: [x]}], "
      "initContainers: [{name: init, image: a, command: [x]}, "
      "{name: sidecar, image: a, command: [x], restartPolicy: Always}]}}}}";
  const auto writers = [](const json::Value& pod) {
    std::string names;
    for (const char* list : {"initContainers", "containers"}) {
      for (const json::Value& each : json::items(at(pod, list))) {
        for (const json::Value& mount : json::items(at(each, "volumeMounts"))) {
          if (json::text(at(mount, "mountPath")) == "/out" && !json::is_true(at(mount, "readOnly")))
            names += fmt::format("{} ", json::text(at(each, "name")));
        }
      }
    }
    return names;
  };
  CHECK(writers(pod_of({.step = step, .location = bucket()})) == "init main ");
  CHECK(writers(pod_of({.step = step})) == "init sidecar main second ");
}

TEST_CASE("the helper is told where its signals are, and a limit that leaves room for injected containers") {
  CHECK_THAT(json::dump(at(pod_of({}), "initContainers")), Catch::Contains(R"("--signals","/jobflow/signals")"));
  CHECK_THAT(json::dump(pod_of({.step = "script: x, outputFiles: {a: /a}"})),
             Catch::Contains(R"("--message-limit","2048")"));
}

// Returns the job of a step that writes an artifact, or why there is none. POD stands for a pod template.
std::string rendered_as(const model::JobKind& kind, std::string spec, const Given& given = {}) {
  for (std::size_t at = spec.find("POD"); at != std::string::npos; at = spec.find("POD"))
    spec.replace(at, 3, "template: {spec: {containers: [{name: c, image: a}], initContainers: [{name: init}]}}");
  const std::string text = json::dump(testing::from_yaml(spec));
  const auto rendered = ask_about(given, [&](const Order& order) {
    model::Step step = order.step;
    step.job = fmt::format(R"({{"apiVersion":"{}","kind":"{}","spec":{}}})", kind->api_version, kind->kind, text);
    return render({order.flow, step, order.attempt, kind, "", {}, order.values, {}, order.around});
  });
  const auto* job = std::get_if<Rendered>(&rendered);
  return job != nullptr ? job->body : std::get<model::Note>(rendered).message;
}

model::JobKind described_kind() {
  return read_job_kind(
      testing::from_yaml("{metadata: {name: trains.example.com}, spec: {apiVersion: example.com/v1, kind: Train, "
                         "resultTemplate: spec.roles.chief.template}}"));
}

TEST_CASE("a pod empties its folder only if its job is known to have no other") {
  const auto sole = Catch::Contains("--sole-pod");
  CHECK_THAT(rendered_as(model::JobKind::JobSet, "{replicatedJobs: [{name: r, template: {spec: {POD}}}]}"), sole);
  CHECK_THAT(
      rendered_as(model::JobKind::JobSet, "{replicatedJobs: [{name: r, template: {spec: {completions: 2, POD}}}]}"),
      Catch::Contains("--artifact") && !sole);
  CHECK_THAT(rendered_as(described_kind(), "{roles: {chief: {replicas: 1, POD}}}"), sole);
  CHECK_THAT(rendered_as(described_kind(), "{roles: {chief: {replicas: 2, POD}}}"),
             Catch::Contains("--artifact") && !sole);
  CHECK_THAT(rendered_as(described_kind(), "{roles: {chief: {POD}}}"), Catch::Contains("--artifact") && !sole);
}

TEST_CASE("the restart policy beside a described kind's template tells the upload whether to wait") {
  const auto flags_for = [](std::string_view policy) {
    const std::string job =
        rendered_as(described_kind(), fmt::format("{{roles: {{chief: {{{} POD}}}}}}", policy), {.location = bucket()});
    REQUIRE_THAT(job, Catch::Contains("jobflow-upload"));
    return std::pair(job.find("--restarts") != std::string::npos, job.find("--may-restart") != std::string::npos);
  };
  CHECK(flags_for("restartPolicy: Never,") == std::pair(false, false));
  CHECK(flags_for("restartPolicy: ExitCode,") == std::pair(false, false));
  CHECK(flags_for("restartPolicy: OnFailure,") == std::pair(true, false));
  CHECK(flags_for("") == std::pair(false, true));
}

TEST_CASE("an init container cannot write what a restart would empty") {
  const auto mount_for = [](std::string_view policy) {
    const json::Document job = json::parse(
        rendered_as(described_kind(), fmt::format("{{roles: {{chief: {{replicas: 1, {} POD}}}}}}", policy)));
    const json::Value& pod = at(job, "spec", "roles", "chief", "template", "spec");
    return json::dump(at(json::items(at(pod, "initContainers")).back(), "volumeMounts"));
  };
  CHECK_THAT(mount_for("restartPolicy: Never,"), Catch::Contains("/out") && !Catch::Contains("readOnly"));
  CHECK_THAT(mount_for("restartPolicy: OnFailure,"), Catch::Contains("readOnly"));
}

TEST_CASE("a job that can succeed before its pods have ended writes to a claim, but not to a bucket") {
  const std::string spec =
      "{tasks: [{name: a, replicas: 1, policies: [{event: TaskCompleted, action: CompleteJob}], POD}, "
      "{name: b, replicas: 1, POD}]}";
  CHECK_THAT(rendered_as(model::JobKind::Volcano, spec), Catch::Contains("--artifact"));
  const auto refused = Catch::Contains("need a store on a claim");
  CHECK_THAT(rendered_as(model::JobKind::Volcano, spec, {.location = bucket()}), refused);
  CHECK_THAT(rendered_as(model::JobKind::Volcano, "{minSuccess: 1, tasks: [{name: a, replicas: 4, POD}]}",
                         {.location = bucket()}),
             refused);
  CHECK_THAT(rendered_as(model::JobKind::Batch, "{completions: 2, successPolicy: {}, POD}", {.location = bucket()}),
             refused);
}

TEST_CASE("a step that has the store's claim read-only gets no second volume of it, and can still write") {
  const std::string step =
      std::string(writes) +
      ", patch: {jobSpec: {template: {spec: {containers: [{name: main, volumeMounts: [{name: v, mountPath: /data}]}], "
      "volumes: [{name: v, persistentVolumeClaim: {claimName: claim, readOnly: true}}]}}}}";
  const json::Document pod = pod_of({.step = step});
  std::string claims;
  for (const json::Value& volume : json::items(at(pod, "volumes"))) {
    if (volume.HasMember("persistentVolumeClaim")) claims += json::dump(at(volume, "persistentVolumeClaim"));
  }
  CHECK(claims == R"({"claimName":"claim"})");
  std::map<std::string_view, bool> read_only;
  for (const json::Value& mount : json::items(at(at(pod, "containers")[0], "volumeMounts")))
    read_only[json::text(at(mount, "mountPath"))] = json::is_true(at(mount, "readOnly"));
  CHECK(read_only.at("/data"));
  CHECK_FALSE(read_only.at("/out"));
}

TEST_CASE("a key takes what a step reads and where it writes, but no folder of its own and no image of ours") {
  CHECK(key_of({.attempt = 2}) == key_of({}));
  CHECK(key_of({.images = {"other", "other"}}) == key_of({}));
  CHECK(key_of({.location = {.root = "pvc://claim/team/new-store", .identity = "claim-uid"}}) == key_of({}));

  constexpr std::string_view with_code = "image: a, envFrom: [{configMapRef: {name: code}}]";
  const std::string key_with_code = key_of({.container = with_code, .config_maps = {{"code", {"digest", "1"}}}});
  CHECK(key_with_code == key_of({.container = with_code, .config_maps = {{"code", {"digest", "2"}}, {"other", {}}}}));
  const std::vector<Given> others = {
      {},
      {.location = bucket()},
      {.step = "script: z, artifacts: {data: /out}"},
      {.step = "script: x, artifacts: {data: /elsewhere}"},
      {.step = "script: x, outputFiles: {a: /a}"},
      {.step = "script: x, outputFiles: {a: /b}"},
      {.step = reads},
      {.step = reads, .input = "pvc://claim/team/store/flow/made-2/data"},
      {.container = with_code, .config_maps = {{"code", {"changed", "1"}}}},
  };
  std::set<std::string> keys = {"", key_with_code};
  for (const Given& given : others) {
    INFO(given.step);
    CHECK(keys.insert(key_of(given)).second);
  }
}

TEST_CASE("the Job that cleans up a claim mounts only the store's folder, and says which folders it has") {
  const Given given;
  const std::vector<std::string> folders = {"flow/a-1", "other"};
  const json::Document job =
      json::parse(render_sweep_job({given.images, given.location, {"ArtifactStore", "default", "store"}, folders}));
  CHECK(folders_of_sweep_job(job) == folders);
  const auto mounts = json::items(at(at(job, "spec", "template", "spec", "containers")[0], "volumeMounts"));
  REQUIRE(mounts.size() == 2);
  CHECK(json::text(at(mounts.back(), "subPath")) == "team/store");
  const json::Value& pod = at(job, "spec", "template", "spec");
  CHECK(json::dump(at(pod, "securityContext")) == R"({"supplementalGroups":[65532]})");
  CHECK(json::dump(at(pod, "tolerations")) == R"([{"operator":"Exists"}])");
}

}  // namespace
}  // namespace jobflow::jobs
