#include "jobs/attempt_annotation.hpp"

#include <catch2/catch.hpp>

namespace jobflow::jobs {
namespace {

TEST_CASE("the annotation of an attempt is a stored format") {
  const model::AttemptRecord first{.generation = 1};
  CHECK(encode_attempt(first) == R"({"attempt":1,"generation":1})");
  CHECK((decode_attempt(R"({"attempt":1,"generation":1})") == first));

  const model::AttemptRecord retry{
      .attempt = 3,
      .run = 2,
      .retries = 1,
      .generation = 7,
      .rerun = 4,
      .definition = "ta3vbpkeydus3",
      .after = {
          {model::step_key("prepare"), 1}, {model::step_key("train"), 2}, {model::step_key("alert"), model::skipped}}};
  const std::string text = R"({"attempt":3,"generation":7,"run":2,"retries":1,"rerun":4,"definition":"ta3vbpkeydus3",)"
                           R"("after":"3l5g4ivbdyb0c,3e14lksg6hssp:2,oju5uch1m649:0"})";
  CHECK(encode_attempt(retry) == text);
  CHECK((decode_attempt(text) == retry));
}

TEST_CASE("a damaged annotation is no attempt") {
  const char* text = GENERATE("", "{", "[]", R"({"attempt":0})", R"({"attempt":1,"run":2})",
                              R"({"attempt":1,"after":"a:"})", R"({"attempt":1,"after":"a b"})");
  CHECK_FALSE(decode_attempt(text).has_value());
}

}  // namespace
}  // namespace jobflow::jobs
