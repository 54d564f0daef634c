// Clusters hold what these tests pin. A change to the encoding needs a new format number and a migration.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <iterator>
#include <random>

#include "json/hash.hpp"
#include "model/names.hpp"
#include "store/record_codec.hpp"
#include "store/record_fields.hpp"

namespace jobflow::store {
namespace {

using namespace std::chrono_literals;

constexpr model::Time some_time{1767323045s};  // 2026-01-02T03:04:05Z

struct Described {
  model::Record record;
  std::vector<model::StepStatus> steps;

  void add(model::StepState state, model::StepRecord step) {
    step.key = model::step_key(step.name);
    steps.push_back({state, step.block ? step.block->note : step.note});
    record.steps.push_back(std::move(step));
    record.present = static_cast<model::StepIndex>(steps.size());
  }
};

Described record_with_every_field() {
  Described flow;
  flow.add(model::StepState::Succeeded, {.progress = model::Progress::Succeeded,
                                         .attempt = 2,
                                         .run = 2,
                                         .name = "prepare",
                                         .job = "etl-prepare-2",
                                         .past = {{1, {{8, 1}}}},
                                         .rerun = 4,
                                         .start_time = some_time,
                                         .completion_time = some_time + 1min});
  flow.add(model::StepState::Running, {.progress = model::Progress::Live,
                                       .outdated = true,
                                       .attempt = 3,
                                       .run = 1,
                                       .name = "train",
                                       .job = "etl-train-3",
                                       .definition = "ta3vbpkeydus3",
                                       .after = {{0, 1}, {8, 1}},
                                       .newer_definition = "pogcnhx5fkfad",
                                       .retries = 2,
                                       .pack_domain = "rack"});
  flow.add(model::StepState::Waiting, {.progress = model::Progress::Backoff,
                                       .attempt = 1,
                                       .run = 1,
                                       .name = "flaky",
                                       .job = "etl-flaky",
                                       .after = {{0, 2}},
                                       .retries = 1,
                                       .retry_at = some_time + 250ms,
                                       .note = {"RetryBackoff", "Retry 1 of 2"}});
  flow.add(model::StepState::Failed, {.progress = model::Progress::Failed,
                                      .attempt = 1,
                                      .run = 1,
                                      .name = "broken",
                                      .job = "etl-broken",
                                      .note = {"JobDeleted", "Its job was deleted"}});
  flow.add(model::StepState::Skipped,
           {.skip = model::Skip::Condition, .name = "alert", .after = {{0, 2}}, .note = {"ConditionNotMet"}});
  flow.add(model::StepState::Cancelled, {.progress = model::Progress::Cancelled,
                                         .skip = model::Skip::Failure,
                                         .cancelling = true,
                                         .attempt = 1,
                                         .run = 1,
                                         .name = "slow",
                                         .job = "etl-slow",
                                         .after = {{1, 1}, {2, 1}, {3, 1}, {4, model::skipped}}});
  flow.add(model::StepState::Waiting,
           {.reopened = true, .attempt = 1, .name = "again", .job = "etl-again", .rerun_cause = "its patch changed"});
  flow.add(model::StepState::Blocked,
           {.block = model::Block{{"TemplateNotFound", "There is no JobTemplate stuck"}}, .name = "stuck"});
  model::Record& record = flow.record;
  record.steps.push_back({.key = model::step_key("fetch"),
                          .progress = model::Progress::Succeeded,
                          .attempt = 1,
                          .run = 1,
                          .name = "fetch",
                          .job = "etl-fetch"});
  record.generation = 7;
  record.last_edit = "added stuck";
  record.attempt_floor = 5;
  record.idle_since = some_time + 500ms;
  record.recheck = record.stock_defaults = true;
  record.pins = {"gpu", "high", "zone", true};
  return flow;
}

json::Document encoded(const Described& flow, Detail detail) {
  json::Writer out;
  write_record(out, "etl", "1234", flow.record, flow.steps, detail);
  return json::parse(out.finish());
}

Described decoded(const json::Value& holder) {
  Described flow;
  flow.record = read_record(holder, "etl", flow.steps);
  return flow;
}

json::Document fixture() {
  std::ifstream file(JOBFLOW_SOURCE_DIR "/test/unit/store/fixtures/record-format-1.json");
  return json::parse(std::string(std::istreambuf_iterator(file), {}));
}

// All that decides what runs.
auto essence(const model::StepRecord& step) {
  return std::tie(step.key, step.name, step.progress, step.skip, step.cancelling, step.outdated, step.reopened,
                  step.attempt, step.run, step.job, step.definition, step.after, step.past, step.newer_definition,
                  step.rerun, step.retries, step.retry_at, step.pack_domain);
}

auto essence(const model::Record& record) {
  return std::tie(record.generation, record.present, record.attempt_floor, record.recheck, record.idle_since,
                  record.pins, record.stock_defaults);
}

void check_same_essence(const model::Record& read, const model::Record& written) {
  CHECK((essence(read) == essence(written)));
  REQUIRE(read.steps.size() == written.steps.size());
  for (std::size_t index = 0; index < read.steps.size(); ++index) {
    INFO(written.steps[index].name);
    CHECK((essence(read.steps[index]) == essence(written.steps[index])));
  }
}

TEST_CASE("a record is written in format 1") {
  CHECK(json::canonical(encoded(record_with_every_field(), Detail::Full)) == json::canonical(fixture()));
}

TEST_CASE("a record in format 1 opens whole") {
  const Described read = decoded(fixture());
  check_same_essence(read.record, record_with_every_field().record);
  CHECK(json::canonical(encoded(read, Detail::Full)) == json::canonical(fixture()));
}

TEST_CASE("no level of detail sheds the record, or the reason that failure rules match") {
  const Described written = record_with_every_field();
  const model::Record read = decoded(encoded(written, GENERATE(Detail::Brief, Detail::Lean, Detail::Bare))).record;
  check_same_essence(read, written.record);
  CHECK(read.steps[3].note.reason == "JobDeleted");
}

TEST_CASE("the barest record leaves out the job names that can be derived") {
  Described flow;
  const auto add = [&](std::string name, model::Attempt attempt, std::string job) {
    flow.add(model::StepState::Succeeded, {.progress = model::Progress::Succeeded,
                                           .attempt = attempt,
                                           .run = attempt,
                                           .name = std::move(name),
                                           .job = std::move(job)});
  };
  add("a", 1, "etl-a");
  add("load", 2, "etl-load-faurkeyu");
  add("long", 1, model::hashed_job_name("etl", "long", 1, 13));
  add("lost", 1, "");
  const json::Document bare = encoded(flow, Detail::Bare);
  CHECK(json::dump(json::at(bare, "steps")) == R"([{"name":"a","state":"Succeeded"},)"
                                               R"({"name":"load","state":"Succeeded","attempt":2},)"
                                               R"({"name":"long","state":"Succeeded","record":{"nameLength":12}},)"
                                               R"({"name":"lost","state":"Succeeded","record":{"nameLength":0}}])");
  check_same_essence(decoded(bare).record, flow.record);
}

TEST_CASE("a record that cannot be trusted is refused with the field at fault") {
  const auto [steps, rest, message] = GENERATE(table<std::string, std::string, std::string>({
      {"", R"("format":2)", "it has format 2, and this release reads format 1"},
      {R"({"name":"a","state":"Done"})", R"("format":1)", "steps[0].state has an unknown value"},
      {R"({"name":"a","state":"Running","after":"1"})", R"("format":1)", "steps[0].after is no list of runs"},
      {R"({"name":"a","state":"Running","run":2})", R"("format":1)", "steps[0].run is past attempt"},
      {R"({"name":"a","state":"Running","attempt":-1})", R"("format":1)", "steps[0].attempt is out of range"},
      {R"({"name":"a","state":"Waiting"})", R"("format":1,"removed":[{"name":"a"}])",
       "record.removed[0].name is there twice"},
  }));
  CHECK_THROWS_WITH(decoded(json::parse(fmt::format(R"({{"steps":[{}],"record":{{{}}}}})", steps, rest))), message);
}

TEST_CASE("any sorted list of runs survives its encoding") {
  std::mt19937 dice(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<model::RunRef> runs;
    for (model::StepIndex step = 0; step < 12; ++step) {
      for (model::Attempt run = 0; run < 3; ++run) {
        if (dice() % (run == 1 ? 2 : 6) == 0) runs.push_back({step, run});
      }
    }
    INFO(encode_runs(runs));
    REQUIRE((decode_runs(encode_runs(runs), 12) == runs));
  }
}

}  // namespace
}  // namespace jobflow::store
