#include <catch2/catch.hpp>

#include "json/hash.hpp"
#include "json/merge.hpp"
#include "json/text.hpp"
#include "json/time.hpp"

using namespace jobflow;
using namespace std::chrono_literals;

namespace {

std::string merged(const char* base, const char* patch) {
  auto document = json::parse(base);
  json::merge(document, json::parse(patch), document.GetAllocator());
  return json::canonical(document);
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
  CHECK(json::digest("abc", 16) == "xj4bnp4pahh6uqkb");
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

TEST_CASE("times and durations read as Kubernetes writes them") {
  const auto time = json::parse_time("2026-01-02T05:04:05.25+02:00");
  REQUIRE(time);
  CHECK(json::format_time(*time) == "2026-01-02T03:04:05Z");
  CHECK(json::format_micro_time(*time + 1500us) == "2026-01-02T03:04:05.001500Z");
  CHECK(json::parse_time("2026-01-02T01:04:05-02:00") == time);
  CHECK_FALSE(json::parse_time("2026-01-02T03:04:05-"));
  CHECK_FALSE(json::parse_time("2026-01-02T03:04:05+2"));
  CHECK_FALSE(json::parse_time("2026-13-02T03:04:05Z"));
  CHECK_FALSE(json::parse_time("2026-01-02T0(3:04:05Z"));
  CHECK(json::parse_duration("1h2m3.5s") == 3723500ms);
  CHECK(json::format_duration(3723s) == "1h2m3s");
  for (const char* bad : {"", "5", "s", "-1s", "1d", "1.2.3s", "9999999h"}) CHECK_FALSE(json::parse_duration(bad));
}

TEST_CASE("text is cut between characters and shown without control characters") {
  CHECK(json::shorten("aééé", 5) == "a...");
  CHECK(json::shorten("abc", 3) == "abc");
  CHECK(json::printable("a\n\x1b[31m\u009bé") == "a\\n\\x1b[31m\\u009bé");
}

TEST_CASE("numbers are read exactly, in place too, and one out of range is refused") {
  const std::string same = "[0,-7,18446744073709551615,-9223372036854775808,0.1,1.5e300,5e-324,{\"a\":12}]";
  CHECK(json::dump(json::parse(same)) == same);
  std::string buffer = same;
  CHECK(json::dump(json::parse_in_place(buffer.data())) == same);
  CHECK(json::dump(json::parse("[0e100,-1E+2,100000000000000000000]")) == "[0.0,-100.0,100000000000000000000.0]");
  CHECK_THROWS_WITH(json::parse("[100e308]"), Catch::Contains("out of range"));
}
