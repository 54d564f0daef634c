#include <catch2/catch.hpp>

#include "base/digest.hpp"
#include "json/hash.hpp"
#include "json/merge.hpp"
#include "support/flow_text.hpp"

using namespace jobflow;

namespace {

std::string merged(const char* base, const char* patch) {
  auto document = json::parse(base);
  json::merge(document, json::parse(patch), document.GetAllocator());
  return json::canonical(document);
}

// The result, and "path=name " for each part that is unmatched.
std::pair<std::string, std::string> merged_yaml(const char* base, const char* patch) {
  json::Document document = testing::from_yaml(base);
  std::string unmatched;
  for (const json::Unmatched& part : json::merge(document, testing::from_yaml(patch), document.GetAllocator())) {
    unmatched += fmt::format("{}={} ", part.path, part.name);
  }
  return {json::canonical(document), unmatched};
}

}  // namespace

TEST_CASE("objects and named lists merge, other lists are replaced") {
  CHECK(merged(R"({"a":{"x":1,"y":2}})", R"({"a":{"y":3,"x":null},"b":4})") == R"({"a":{"x":1,"y":3},"b":4})");
  CHECK(merged(R"([{"name":"a","v":1},{"name":"b"}])", R"([{"name":"c"},{"name":"a","w":2}])") ==
        R"([{"name":"a","v":1,"w":2},{"name":"b"},{"name":"c"}])");
  CHECK(merged(R"([{"mountPath":"/a","name":"v"}])", R"([{"mountPath":"/b","name":"v"}])") ==
        R"([{"mountPath":"/a","name":"v"},{"mountPath":"/b","name":"v"}])");
  CHECK(merged(R"(["sh","-c"])", R"(["true"])") == R"(["true"])");
  CHECK(merged(R"([{"name":"a"}])", "[]") == "[]");
}

TEST_CASE("of fields that exclude each other, the patch's choice stays") {
  const auto [base, patch, result] = GENERATE(table<const char*, const char*, const char*>({
      {"env: [{name: A, valueFrom: {fieldRef: 1}}]", "env: [{name: A, value: ''}]", "env: [{name: A, value: ''}]"},
      {"env: [{name: A, value: x}]", "env: [{name: A, valueFrom: {}}]", "env: [{name: A, valueFrom: {}}]"},
      {"env: [{name: A, value: x}]", "env: [{name: A, valueFrom: null}]", "env: [{name: A, value: x}]"},
      {"valueFrom: {secretKeyRef: 1}", "valueFrom: {fieldRef: 2}", "valueFrom: {fieldRef: 2}"},
      {"volumes: [{name: v, emptyDir: {}}]", "volumes: [{name: v, nfs: {}}]", "volumes: [{name: v, nfs: {}}]"},
      {"volumes: [{name: v, nfs: {a: 1}}]", "volumes: [{name: v, nfs: {b: 2}}]",
       "volumes: [{name: v, nfs: {a: 1, b: 2}}]"},
      {"volumes: [{mountPath: /a, volumeClaim: {}}]", "volumes: [{mountPath: /a, volumeClaimName: c}]",
       "volumes: [{mountPath: /a, volumeClaimName: c}]"},
      {"volumeMounts: [{mountPath: /a, name: v, subPath: s}]", "volumeMounts: [{mountPath: /a, subPathExpr: e}]",
       "volumeMounts: [{mountPath: /a, name: v, subPathExpr: e}]"},
      {"startupProbe: {exec: 1, periodSeconds: 2}", "startupProbe: {grpc: 3}",
       "startupProbe: {grpc: 3, periodSeconds: 2}"},
      {"startupProbe: {exec: 1}", "startupProbe: {periodSeconds: 2}", "startupProbe: {exec: 1, periodSeconds: 2}"},
      {"preStop: {exec: 1}", "preStop: {sleep: 2}", "preStop: {sleep: 2}"},
      {"networkTopology: {mode: soft, highestTierAllowed: 1}", "networkTopology: {highestTierName: t}",
       "networkTopology: {mode: soft, highestTierName: t}"},
      {"seccompProfile: {type: Localhost, localhostProfile: p}", "seccompProfile: {type: RuntimeDefault}",
       "seccompProfile: {type: RuntimeDefault}"},
      {"labels: {value: a}", "labels: {valueFrom: b}", "labels: {value: a, valueFrom: b}"},
  }));
  CHECK(merged_yaml(base, patch).first == json::canonical(testing::from_yaml(result)));
}

TEST_CASE("a sole task or container merges without a name, and one that matches nothing is reported") {
  using Outcome = std::pair<std::string, std::string>;
  CHECK(merged_yaml("tasks: [{name: t, containers: [{name: c, command: x}]}]", "tasks: [{containers: [{image: i}]}]") ==
        Outcome(R"({"tasks":[{"containers":[{"command":"x","image":"i","name":"c"}],"name":"t"}]})", ""));
  CHECK(merged_yaml("tasks: [{replicas: 2}]", "tasks: [{name: default0}]") ==
        Outcome(R"({"tasks":[{"name":"default0","replicas":2}]})", ""));
  CHECK(merged_yaml("tolerations: [{key: a}]", "tolerations: [{effect: b}]") ==
        Outcome(R"({"tolerations":[{"effect":"b"}]})", ""));
  CHECK(merged_yaml("tasks: [{name: t, containers: [{name: c, env: [{name: A}]}]}]",
                    "tasks: [{name: u}, {name: t, containers: [{name: c, env: [{name: B}]}, {name: d}]}]")
            .second == "tasks[0]=u tasks[1].containers[1]=d ");
  CHECK(merged_yaml("tasks: [{name: t}, {name: u}]", "tasks: [{replicas: 1}]").second == "tasks= ");
}

TEST_CASE("a key that a patch repeats merges into its first use") {
  CHECK(merged("[]", R"([{"name":"a","v":1},{"name":"a","w":2}])") == R"([{"name":"a","v":1,"w":2}])");
  CHECK(merged("{}", R"({"a":{"v":1},"a":{"w":2}})") == R"({"a":{"v":1,"w":2}})");
}

TEST_CASE("copies and merges outlive a text that was parsed in place") {
  const std::string original = R"({"list":[{"name":"a"},1.5,true,null],"text":"b"})";
  std::string buffer = original;
  json::Document copied;
  json::Document merged = json::parse(R"({"list":7})");
  {
    const json::Document source = json::parse_in_place(buffer.data());
    json::Editor(copied).copy("whole", source);
    json::merge(merged, source, merged.GetAllocator());
  }
  buffer.assign(buffer.size(), 'x');
  CHECK(json::dump(json::at(copied, "whole")) == original);
  CHECK(json::dump(merged) == original);
}

TEST_CASE("the canonical form and its digest are fixed") {
  CHECK(json::canonical(json::parse(R"({ "b": [1.0, 0.5, "é\n"], "n": null, "a": {} })")) ==
        R"({"a":{},"b":[1,0.5,"é\n"]})");
  CHECK(digest("abc", 16) == "xj4bnp4pahh6uqkb");
}

TEST_CASE("a fingerprint ignores the order of keys and nothing else") {
  const auto of = [](const char* text) { return json::fingerprint(json::parse(text)); };
  CHECK(of(R"({"a":1,"b":[2,3]})") == of(R"({"b":[2,3],"a":1})"));
  CHECK(of(R"({"a":1,"b":2})") != of(R"({"a":2,"b":1})"));
  CHECK(of("[2,3]") != of("[3,2]"));
}

TEST_CASE("deep nesting parses without recursion and can be refused") {
  const std::size_t depth = 200000;
  CHECK(json::too_deep(json::parse(std::string(depth, '[') + std::string(depth, ']'))));
  CHECK_FALSE(json::too_deep(json::parse("[[1]]"), 2));
  CHECK_THROWS_WITH(json::parse("{\"a\":"), Catch::Contains("byte 5"));
}

TEST_CASE("numbers are read exactly, in place too, and one out of range is refused") {
  const std::string same = "[0,-7,18446744073709551615,-9223372036854775808,0.1,1.5e300,5e-324,{\"a\":12}]";
  CHECK(json::dump(json::parse(same)) == same);
  std::string buffer = same;
  CHECK(json::dump(json::parse_in_place(buffer.data())) == same);
  CHECK(json::dump(json::parse("[0e100,-1E+2,100000000000000000000]")) == "[0.0,-100.0,100000000000000000000.0]");
  CHECK_THROWS_WITH(json::parse("[100e308]"), Catch::Contains("out of range"));
}
