#include <catch2/catch.hpp>

#include "base/text.hpp"
#include "base/time.hpp"

using namespace jobflow;
using namespace std::chrono_literals;

TEST_CASE("times and durations read as Kubernetes writes them") {
  const auto time = parse_time("2026-01-02T05:04:05.25+02:00");
  REQUIRE(time);
  CHECK(format_time(*time) == "2026-01-02T03:04:05Z");
  CHECK(format_micro_time(*time + 1500us) == "2026-01-02T03:04:05.001500Z");
  CHECK(parse_time("2026-01-02T01:04:05-02:00") == time);
  CHECK_FALSE(parse_time("2026-01-02T03:04:05-"));
  CHECK_FALSE(parse_time("2026-01-02T03:04:05+2"));
  CHECK(parse_time("2026-01-01T23:34:05-03:30") == time);
  for (const auto* none : {"2026-13-02T03:04:05Z", "2026-02-29T03:04:05Z", "2026-01-02T24:04:05Z",
                           "2026-01-02T03:60:05Z", "2026-01-02T03:04:60Z"})
    CHECK_FALSE(parse_time(none));
  CHECK_FALSE(parse_time("2026-01-02T0(3:04:05Z"));
  CHECK(format_time(parse_time("9999-12-31T23:59:59-01:00").value()) == "9999-12-31T23:59:59Z");
  CHECK(format_time(parse_time("0000-01-01T00:00:00+01:00").value()) == "0001-01-01T00:00:00Z");
  CHECK(parse_duration("1h2m3.5s") == 3723500ms);
  CHECK(format_duration(3723s) == "1h2m3s");
  for (const char* bad : {"", "5", "s", "-1s", "1d", "1.2.3s", "9999999h"}) CHECK_FALSE(parse_duration(bad));
}

TEST_CASE("text is cut between characters and shown without control characters") {
  CHECK(shorten("aééé", 5) == "a...");
  CHECK(shorten("abc", 3) == "abc");
  CHECK(printable("a\n\x1b[31m\u009bé") == "a\\n\\x1b[31m\\u009bé");
}
