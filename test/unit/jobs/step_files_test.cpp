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

TEST_CASE("a pod empties its folder only if its job is known to have no other") {
  const auto is_sole = [](const model::JobKind& kind, std::string spec) {
    spec.replace(spec.find("POD"), 3, "template: {spec: {containers: [{name: c, image: a}]}}");
    const std::string text = json::dump(testing::from_yaml(spec));
    const auto rendered = ask_about({}, [&](const Order& order) {
      model::Step step = order.step;
      step.job = fmt::format(R"({{"apiVersion":"{}","kind":"{}","spec":{}}})", kind->api_version, kind->kind, text);
      return render({order.flow, step, order.attempt, kind, "", {}, order.values, {}, order.around});
    });
    return std::get<Rendered>(rendered).body.find("--sole-pod") != std::string::npos;
  };
  CHECK(is_sole(model::JobKind::JobSet, "{replicatedJobs: [{name: r, template: {spec: {POD}}}]}"));
  CHECK_FALSE(
      is_sole(model::JobKind::JobSet, "{replicatedJobs: [{name: r, template: {spec: {completions: 2, POD}}}]}"));
  const model::JobKind described = read_job_kind(
      testing::from_yaml("{metadata: {name: trains.example.com}, spec: {apiVersion: example.com/v1, kind: Train, "
                         "resultTemplate: spec.roles.chief.template}}"));
  CHECK(is_sole(described, "{roles: {chief: {replicas: 1, POD}}}"));
  CHECK_FALSE(is_sole(described, "{roles: {chief: {replicas: 2, POD}}}"));
  CHECK_FALSE(is_sole(described, "{roles: {chief: {POD}}}"));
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
