#include "json/yaml.hpp"

#include <fmt/core.h>
#include <catch2/catch.hpp>

namespace jobflow::json {
namespace {

using Catch::Contains;

std::string as_json(std::string_view text) {
  std::string all;
  for (const YamlDocument& document : parse_yaml(text)) all += dump(document.value());
  return all;
}

TEST_CASE("YAML scalars mean what they mean to kubectl") {
  CHECK(as_json("[y, No, on, OFF, yEs, 'on', ~, null, 'null']") ==
        R"([true,false,true,false,"yEs","on",null,null,"null"])");
  CHECK(as_json("[017, 0o17, 08, 0x1F, -0x10, 0b11, 1_000, +1]") == "[15,15,8,31,-16,3,1000,1]");
  CHECK(as_json("[1e3, 1.0, .5, 1., 1e999, 1.2.3, -inf, 100m]") == R"([1000,1,0.5,1,"1e999","1.2.3","-inf","100m"])");
  CHECK(as_json(R"(["1", '2', 1:20, 2001-01-01])") == R"(["1","2","1:20","2001-01-01"])");
  CHECK(as_json(R"([!!str 1, !!int "1", !!binary aGk=, !own 3])") == R"(["1",1,"hi","3"])");
  CHECK(as_json("a: |\n  1\nb: >-\n  true\n") == R"({"a":"1\n","b":"true"})");
  CHECK(as_json("{on: 1, 0x10: 2, d: 1, d: 2}") == R"({"true":1,"16":2,"d":2})");
}

TEST_CASE("YAML anchors and merge keys are resolved in kubectl's order") {
  CHECK(as_json("a: &a {p: 1, q: 2}\nb: {p: 0, <<: [*a, {q: 9, r: 3}], r: 5, '<<': 6}") ==
        R"({"a":{"p":1,"q":2},"b":{"p":1,"q":2,"r":5,"<<":6}})");
}

TEST_CASE("comments, empty documents, CRLF and a byte-order mark change nothing") {
  CHECK(as_json("\xEF\xBB\xBF# top\r\n---\r\na: |\r\n  x\r\n  y\r\n---\r\n# nothing\r\n---\r\nb: 2 # two\r\n") ==
        R"({"a":"x\ny\n"}{"b":2})");
  CHECK(as_json("").empty());
}

TEST_CASE("lines and documents end where they do for kubectl") {
  using namespace std::string_view_literals;
  CHECK(as_json("a: |\n  x") == R"({"a":"x\n"})");
  CHECK(as_json("a: |+\n  x\n\n") == R"({"a":"x\n\n"})");
  CHECK(as_json("a: |\r  x\r  y\rb: 1\r") == R"({"a":"x\ny\n","b":1})");
  CHECK(as_json("a: 1\n...\n# note\n--- # note\nb: 2") == R"({"a":1}{"b":2})");
  CHECK(as_json("\xFF\xFEk\0:\0 \0\xE9\0\r\0\n\0"sv) == R"({"k":"é"})");
  CHECK(as_json("\xFE\xFF\0k\0:\0 \0\xE9"sv) == R"({"k":"é"})");
  for (const char* text : {"a: \"x\n", "a: 'x\nb: 1", "a: \"x\n---\nb: \"1\"\n"}) {
    CHECK_THROWS_WITH(parse_yaml(text), Contains("never closes"));
  }
  CHECK_THROWS_WITH(parse_yaml("a: 1\r---\rb: 2\r"), Contains("lone CR"));
  CHECK_THROWS_WITH(parse_yaml("--- {a: 1}\n"), Contains("only a comment"));
  CHECK_THROWS_WITH(parse_yaml("a: 1\n...\nb: 2\n"), Contains("does not start with ---"));
}

TEST_CASE("JSON is read with its tabs, surrogate pairs and several objects") {
  CHECK(as_json("{\n\t\"a\": \"\\ud83d\\ude00\", \"n\": \"no\"}\n{\"b\": [1.5, null, true]}") ==
        "{\"a\":\"\xF0\x9F\x98\x80\",\"n\":\"no\"}{\"b\":[1.5,null,true]}");
}

TEST_CASE("a field path gives its line, or the line of what should hold it") {
  const auto documents = parse_yaml(R"(first: 1
---
metadata:
  labels:
    example.com/team: a
spec:
  flows:
    - name: a
    - name: b
      dependsOn:
        targets:
          - a
          - c
)");
  const YamlDocument& flow = documents.at(1);
  CHECK(flow.line_of("") == 3);
  CHECK(flow.line_of("spec.flows[1].dependsOn.targets[1]") == 13);
  CHECK(flow.line_of("spec.flows[1].dependsOn.when") == 10);
  CHECK(flow.line_of("spec.flows[7].name") == 7);
  CHECK(flow.line_of("metadata.labels[example.com/team]") == 5);
  CHECK(flow.line_of("metadata.labels.example.com/team") == 5);
  CHECK(parse_yaml("{\n\"a\": [\n1,\n2]}").at(0).line_of("a[1]") == 4);
}

TEST_CASE("broken YAML is refused with its line") {
  const auto line_of_error = [](std::string_view text) {
    try {
      parse_yaml(text);
    } catch (const YamlError& error) {
      return error.line;
    }
    return 0;
  };
  CHECK(line_of_error("a: 1\nb: c: d\n") == 2);
  CHECK(line_of_error("a: 1\nb: *missing\n") == 2);
  CHECK(line_of_error("a: 1\nb: &b [*b]\n") == 2);
  CHECK(line_of_error("a: 1\n<<: 2\n") == 2);
  CHECK(line_of_error("a: 1\nb: .inf\n") == 2);
  CHECK(line_of_error("a: 1\nb: \xFF\n") == 2);
  CHECK(line_of_error("a: 1\n[b]: 2\n") == 2);
  CHECK(line_of_error(",") == 1);
}

TEST_CASE("alias bombs, deep nesting and huge files are refused") {
  std::string bomb = "a0: &a0 x\n";
  std::string tower = bomb;
  for (int level = 1; level <= 2 * max_depth; ++level) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", level, level - 1);
    tower += fmt::format("a{0}: &a{0} [*a{1}]\n", level, level - 1);
  }
  CHECK_THROWS_WITH(parse_yaml(bomb), Contains("once aliases are expanded"));
  CHECK_THROWS_WITH(parse_yaml(tower), Contains("levels deep"));
  CHECK_NOTHROW(parse_yaml(std::string(max_depth, '[') + std::string(max_depth, ']')));
  CHECK_THROWS_WITH(parse_yaml(std::string(max_depth + 1, '[') + std::string(max_depth + 1, ']')),
                    Contains("levels deep"));
  CHECK_THROWS_WITH(parse_yaml(std::string(1'000'000, '[')), Contains("levels deep"));
  CHECK_THROWS_WITH(parse_yaml("{\"a\":" + std::string(1'000'000, '[')), Contains("levels deep"));
  CHECK_THROWS_WITH(parse_yaml(std::string(max_yaml_size + 1, ' ')), Contains("larger than 8 MiB"));
}

}  // namespace
}  // namespace jobflow::json
