#include <catch2/catch.hpp>

#include "jobs/jobs.hpp"
#include "model/values/resolve.hpp"
#include "store/load_flow.hpp"
#include "support/flow_text.hpp"

namespace jobflow::jobs {
namespace {

constexpr std::string_view trainer =
    R"({"tasks":[{"name":"t","template":{"spec":{"containers":[{"name":"c","image":"a"}]}}}]})";

struct Given {
  std::string step = "container: {image: a}";
  std::string flow;
  std::string uid = "1";
  std::string made_by_targets;
  std::string template_spec{trainer};
  model::Item item;
};

std::string key_of(const Given& given) {
  const json::Document object = testing::flow_with(
      fmt::format("flows: [{{name: s{}, {}}}], {}", given.uid, given.step, given.flow), "uid: u" + given.uid);
  const model::Flow flow = store::load_flow(object, {});
  REQUIRE(model::to_string(flow.errors, 500).empty());
  const model::Step& step = flow.spec.steps.at(0);
  const model::JobKind kind = step.job.empty() ? model::JobKind::Volcano : step.job_kind;
  return result_key({flow, step, {}, kind, given.template_spec, {}, model::flow_values(flow), given.item},
                    given.made_by_targets);
}

TEST_CASE("a key is a stored format") {
  CHECK(key_of({}) == "81513d773a39c994f15246117c421d6dbffe1d26a27c3cfac9132a6bc7fefede");
  CHECK(key_of({.step = "template: t, outputs: [x]", .made_by_targets = "key abc\n", .item = {{"rate", "0.1"}}}) ==
        "05c816fa6cab349ad8c38038f04bc7ae7fe19a3ffa0405dae6483ff39f48429b");
}

TEST_CASE("what tells jobs apart, or only places them, is no part of a key") {
  const Given same =
      GENERATE(Given{.uid = "2"}, Given{.step = "container: {image: $(params.i)}", .flow = "params: {i: a, other: 1}"},
               Given{.step = "container: {image: a, resources: {limits: {memory: 1Gi}}}, pod: {nodeSelector: {a: b}}"},
               Given{.step = "container: {image: a}, labels: {a: b}, annotations: {c: d}, rerun: 3, timeout: 1h"},
               Given{.flow = "pod: {priorityClassName: high}, labels: {a: b}, topologyConstraint: {packDomain: zone}"});
  INFO(same.step << same.flow);
  CHECK(key_of(same) == key_of({}));
}

TEST_CASE("whatever can change a result changes its key") {
  const std::string own_claim =
      "workspace: {mountPath: /w, claim: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
  const std::vector<Given> all = {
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
  for (const Given& given : all) {
    INFO(given.step << given.flow);
    CHECK(keys.insert(key_of(given)).second);
  }
}

}  // namespace
}  // namespace jobflow::jobs
