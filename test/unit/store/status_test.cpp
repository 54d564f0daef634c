#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "base/text.hpp"
#include "model/names.hpp"
#include "store/status_codec.hpp"

namespace jobflow::store {
namespace {

// A chain in which every step has succeeded.
struct Finished {
  explicit Finished(std::size_t steps, std::size_t name_length = 8) : jobs(steps) {
    flow.meta = {.ns = "team", .name = "flow", .uid = "1234", .generation = 3};
    record.generation = 3;
    record.phase = model::Phase::Succeed;
    for (model::StepIndex index = 0; index < steps; ++index) {
      model::StepRecord& step = record.steps[record.add(fmt::format("s{:0{}}", index, name_length - 1))];
      step.progress = model::Progress::Succeeded;
      step.attempt = step.run = 1;
      step.job = model::plain_job_name("flow", step.name);
      step.start_time = step.completion_time = model::Time();
      step.history = {{"Completed", model::Time()}};
      if (index != 0) step.after = {{index - 1, 1}};
      flow.spec.steps.push_back({.name = step.name, .depends_on = {.targets = {"previous"}}});
      status.steps.push_back({model::StepState::Succeeded});
    }
    record.present = static_cast<model::StepIndex>(steps);
    status.conditions = {{"Complete", true, {"Succeed", ""}}};
  }

  EncodedStatus encode(Dialect dialect) const { return encode_status(flow, record, status, jobs, dialect); }

  model::Flow flow;
  model::Record record;
  model::Status status;
  std::vector<const model::Job*> jobs;
};

json::Document stored(const EncodedStatus& encoded, std::string_view uid = "1234") {
  return json::parse(fmt::format(R"({{"metadata":{{"name":"flow","uid":"{}","annotations":{{"{}":{}}}}},"status":{}}})",
                                 uid, model::key::record, quote(encoded.annotation), encoded.status));
}

TEST_CASE("the record and the conditions are read back under each CRD") {
  const Dialect dialect = GENERATE(Dialect::Standard, Dialect::BesideVolcano, Dialect::Stock);
  const json::Document flow = stored(Finished(2).encode(dialect));
  CHECK(json::at(flow, "status", "conditions").IsArray() == (dialect == Dialect::Standard));
  CHECK(json::at(flow, "status", "state", "conditions").IsArray() == (dialect == Dialect::BesideVolcano));
  CHECK(json::at(flow, "status", "steps").IsArray() == (dialect != Dialect::Stock));

  const StoredStatus read = read_status(flow);
  REQUIRE(read.record);
  CHECK(read.record->phase == model::Phase::Succeed);
  CHECK(read.record->steps.at(1).job == "flow-s0000001");
  CHECK(read.status.conditions.at(0).holds);
  CHECK(read.volcano.completed_jobs == std::vector<std::string>{"flow-s0000000", "flow-s0000001"});
}

TEST_CASE("an annotation that was copied from another flow is no record") {
  CHECK_FALSE(read_status(stored(Finished(2).encode(Dialect::Stock), "5678")).record);
}

TEST_CASE("of a status and an annotation, the one written later holds the record") {
  const auto steps_read = [](std::int64_t status_sequence) {
    const EncodedStatus both{with_write_mark(Finished(1).encode(Dialect::Standard).status, {"a", status_sequence}),
                             with_write_mark(Finished(2).encode(Dialect::Stock).annotation, {"b", 5})};
    return read_status(stored(both)).record->steps.size();
  };
  CHECK(steps_read(4) == 2);
  CHECK(steps_read(6) == 1);
}

TEST_CASE("a write mark does not count as a change") {
  const std::string status = Finished(2).encode(Dialect::Standard).status;
  const std::uint64_t fingerprint = content_fingerprint(json::parse(status));
  CHECK(content_fingerprint(json::parse(with_write_mark(status, {"a", 1}))) == fingerprint);
  CHECK(content_fingerprint(json::parse(Finished(3).encode(Dialect::Standard).status)) != fingerprint);
}

TEST_CASE("a growing flow sheds histories, and then jobStatusList") {
  const auto holds = [](std::size_t steps, std::string_view field) {
    return Finished(steps).encode(Dialect::Standard).status.find(field) != std::string::npos;
  };
  CHECK(holds(300, "runningHistories"));
  CHECK_FALSE(holds(301, "runningHistories"));
  CHECK(holds(1500, "jobStatusList"));
  CHECK_FALSE(holds(1501, "jobStatusList"));
  CHECK(holds(model::max_steps, "completedJobs"));
}

TEST_CASE("the largest flow that validation admits keeps its whole record within etcd's limit") {
  Finished large(model::max_steps, 50);
  large.flow.bytes = model::max_object_bytes - model::largest_record_bytes(large.flow.spec);
  const EncodedStatus encoded = large.encode(Dialect::BesideVolcano);
  CHECK(large.flow.bytes + encoded.status.size() <= model::max_object_bytes);
  const model::Record read = *read_status(stored(encoded)).record;
  REQUIRE(read.steps.size() == model::max_steps);
  CHECK(read.steps.back().job == large.record.steps.back().job);
  CHECK((read.steps.back().after == large.record.steps.back().after));
}

}  // namespace
}  // namespace jobflow::store
