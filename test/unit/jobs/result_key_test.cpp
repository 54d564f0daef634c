#include <catch2/catch.hpp>

#include "jobs/jobs.hpp"
#include "model/pipeline/resolve.hpp"
#include "store/load_flow.hpp"
#include "support/flow_text.hpp"

namespace jobflow::jobs {
namespace {

constexpr std::string_view trainer =
    R"({"tasks":[{"name":"t","template":{"spec":{"containers":[{"name":"c","image":"a"}]}}}]})";

struct KeyInputs {
  std::string step = "container: {image: a}";
  std::string flow;
  std::string uid = "1";
  std::string made_by_targets;
  std::string template_spec{trainer};
  model::Item item;
};

template <class Ask>
auto with_order(const KeyInputs& given, const Ask& ask) {
  const json::Document object = testing::flow_with(
      fmt::format("flows: [{{name: s{}, {}}}], {}", given.uid, given.step, given.flow), "uid: u" + given.uid);
  const model::Flow flow = store::load_flow(object, {});
  REQUIRE(model::to_string(flow.errors, 500).empty());
  const model::Step& step = flow.spec.steps.at(0);
  const model::JobKind kind = step.job.empty() ? model::JobKind::Volcano : step.job_kind;
  return ask(Order{flow, step, {}, kind, given.template_spec, {}, model::flow_values(flow), given.item});
}

std::string result_key_of(const KeyInputs& given) {
  return with_order(given, [&](const Order& order) { return result_key(order, given.made_by_targets); });
}

std::string reading_variable(std::string_view path) {
  return fmt::format(R"(container: {{image: a, env: [{{name: V, valueFrom: {{fieldRef: {{fieldPath: "{}"}}}}}}]}})",
                     path);
}

std::string mounting(std::string_view source, std::string_view mount = "") {
  return fmt::format(
      "container: {{image: a, volumeMounts: [{{name: v, mountPath: /v, {}}}]}}, pod: {{volumes: [{{name: v, {}}}]}}",
      mount, source);
}

TEST_CASE("a key is a stored format") {
  CHECK(result_key_of({}) == "81513d773a39c994f15246117c421d6dbffe1d26a27c3cfac9132a6bc7fefede");
  CHECK(
      result_key_of({.step = "template: t, outputs: [x]", .made_by_targets = "key abc\n", .item = {{"rate", "0.1"}}}) ==
      "05c816fa6cab349ad8c38038f04bc7ae7fe19a3ffa0405dae6483ff39f48429b");
}

TEST_CASE("what tells jobs apart, or only places them, is no part of a key") {
  const KeyInputs same = GENERATE(
      KeyInputs{.uid = "2"}, KeyInputs{.step = "container: {image: $(params.i)}", .flow = "params: {i: a, other: 1}"},
      KeyInputs{.step = "container: {image: a, resources: {limits: {memory: 1Gi}}}, pod: {nodeSelector: {a: b}}"},
      KeyInputs{.step = "container: {image: a}, labels: {a: b}, annotations: {c: d}, rerun: 3, timeout: 1h"},
      KeyInputs{.flow = "pod: {priorityClassName: high}, labels: {a: b}, topologyConstraint: {packDomain: zone}"});
  INFO(same.step << same.flow);
  CHECK(result_key_of(same) == result_key_of({}));
}

TEST_CASE("whatever can change a result changes its key") {
  const std::string own_claim =
      "workspace: {mountPath: /w, claim: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
  const std::vector<KeyInputs> all = {
      {},
      {.step = "container: {image: b}"},
      {.step = "container: {image: a, args: [x y]}"},
      {.step = "container: {image: a, args: [x, 'y']}"},
      {.step = "container: {image: a}, env: {U: $(flow.uid)}"},
      {.step = "container: {image: a}, env: {U: $(flow.uid)}", .uid = "2"},
      {.step = "container: {image: a}, outputs: [x]"},
      {.step = "container: {image: a}, outputs: [z]"},
      {.step = "container: {image: a}, pod: {serviceAccountName: other}"},
      {.step = "container: {image: a}, patch: {jobSpec: {completions: 2}}"},
      {.step = "template: t"},
      {.step = "template: t", .template_spec = std::string(trainer).replace(trainer.rfind("\"a\""), 3, "\"b\"")},
      {.flow = "env: {A: b}"},
      {.flow = "workspace: {mountPath: /w, claimName: one}"},
      {.flow = "workspace: {mountPath: /w, claimName: two}"},
      {.flow = own_claim},
      {.flow = own_claim, .uid = "2"},
      {.made_by_targets = "outputs x=1:1\n"},
      {.item = {{"a", "1"}}},
      {.item = {{"b", "1"}}},
  };
  std::set<std::string> keys;
  for (const KeyInputs& given : all) {
    INFO(given.step << given.flow);
    CHECK(keys.insert(result_key_of(given)).second);
  }
}

TEST_CASE("a key takes the labels and annotations that a pod reads, and no others") {
  const std::string map = GENERATE("labels", "annotations");
  const std::string other = map == "labels" ? "annotations" : "labels";
  const std::string file =
      fmt::format("downwardAPI: {{items: [{{path: f, fieldRef: {{fieldPath: metadata.{}}}}}]}}", map);
  const int way = GENERATE(0, 1, 2);
  const std::string step = way == 0 ? reading_variable(fmt::format("metadata.{}['seed']", map))
                                    : mounting(way == 1 ? file : fmt::format("projected: {{sources: [{{{}}}]}}", file));
  INFO(step);
  const auto with = [&](const std::string& where, const char* value) {
    return fmt::format("{}: {{seed: {}}}", where, value);
  };
  const std::string key = result_key_of({.step = step + ", " + with(map, "a")});
  CHECK(key != result_key_of({.step = step + ", " + with(map, "b")}));
  CHECK(key != result_key_of({.step = step, .flow = with(map, "b")}));
  CHECK(key == result_key_of({.step = step, .flow = with(map, "a") + ", " + with(other, "b")}));
}

TEST_CASE("steps that read their own name from a label do not share a key") {
  const std::string label = GENERATE("flow.volcano.sh/step", "batch.kubernetes.io/job-name");
  const std::string step = reading_variable(fmt::format("metadata.labels['{}']", label));
  CHECK(result_key_of({.step = step}) != result_key_of({.step = step, .uid = "2"}));
}

TEST_CASE("a job writes to a shared volume unless the volume ends with its pod, or is read-only") {
  const std::string volcano_volume =
      std::string(trainer).insert(1, R"("volumes":[{"mountPath":"/v","volumeClaimName":"c"}],)");
  const std::vector<std::pair<KeyInputs, bool>> rows = {
      {{}, false},
      {{.flow = "workspace: {mountPath: /w, claimName: c}"}, true},
      {{.flow = "workspace: {mountPath: /w, claimName: c, readOnly: true}"}, false},
      {{.step = mounting("persistentVolumeClaim: {claimName: c}")}, true},
      {{.step = mounting("persistentVolumeClaim: {claimName: c, readOnly: true}")}, false},
      {{.step = mounting("hostPath: {path: /h}")}, true},
      {{.step = mounting("hostPath: {path: /h}", "readOnly: true")}, false},
      {{.step = mounting("nfs: {server: s, path: /}")}, true},
      {{.step = mounting("csi: {driver: d}")}, true},
      {{.step = mounting("emptyDir: {}")}, false},
      {{.step = mounting("configMap: {name: c}")}, false},
      {{.step = "container: {image: a}, pod: {volumes: [{name: unused, hostPath: {path: /h}}]}"}, false},
      {{.step = "template: t", .template_spec = volcano_volume}, true},
  };
  for (const auto& [given, writes] : rows) {
    INFO(given.step << given.flow);
    CHECK(with_order(given, writes_shared_volume) == writes);
  }
}

}  // namespace
}  // namespace jobflow::jobs
