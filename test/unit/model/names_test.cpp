#include "model/names.hpp"

#include <catch2/catch.hpp>

#include "model/job.hpp"

namespace jobflow::model {
namespace {

// Clusters hold these values. If one changes, an upgrade can start an attempt twice.
TEST_CASE("job names are a stored format") {
  CHECK(plain_job_name("etl", "load") == "etl-load");
  CHECK(hashed_job_name("etl", "load", 2) == "etl-load-faurkeyu");
  CHECK(hashed_job_name("etl", "load", 3) == "etl-load-hiq7zl6i");
  CHECK(hashed_job_name("etl", "load", 2, 13) == "etl-faurkeyu");
  CHECK(hashed_job_name("etl", "load", 2, 10) == "e-faurkeyu");
  CHECK(hashed_job_name("2024.q1", "load", 1) == "j2024-q1-load-hidhwmcv");
  CHECK(hashed_job_name(std::string(40, 'f'), std::string(40, 's'), 1) == std::string(35, 'f') + "-ff2dimyo");
}

TEST_CASE("a hashed name tells where the flow's name ends") {
  CHECK(hashed_job_name("a-b", "c", 2) == "a-b-c-iyklfhry");
  CHECK(hashed_job_name("a", "b-c", 2) == "a-b-c-zxozbs26");
}

TEST_CASE("a label value is shortened only if a label cannot hold it") {
  CHECK(label_value("").empty());
  CHECK(label_value("team.etl") == "team.etl");
  CHECK(label_value(std::string(63, 'n')) == std::string(63, 'n'));
  CHECK(label_value(std::string(70, 'n')) == std::string(54, 'n') + "-qudj3x2b");
  CHECK(label_value("_a b") == "a-b-wqpvurad");
}

TEST_CASE("a step's key is a stored format") {
  CHECK(node_id("train") == 0xdee795a6c5087209);
}

}  // namespace
}  // namespace jobflow::model
