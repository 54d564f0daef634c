#include <fmt/core.h>
#include <catch2/catch.hpp>

#include "model/names.hpp"
#include "model/record/size.hpp"
#include "store/read_status.hpp"
#include "store/volcano/layout.hpp"

namespace jobflow::store {
namespace {

using Crd = Layout::Crd;

// A chain in which every step has succeeded.
struct Finished {
  explicit Finished(std::size_t steps, std::size_t name_length = 8) {
    flow.meta = {.ns = "team", .name = "flow", .uid = "1234", .generation = 3};
    for (std::size_t index = 0; index < steps; ++index) {
      const std::string name = fmt::format("s{:0{}}", index, name_length - 1);
      model::NodeRecord node{
          .id = model::node_id(name),
          .group = model::node_id(name),
          .name = name,
          .state = model::NodeState::Succeeded,
          .attempt = 1,
          .job = model::plain_job_name("flow", name),
          .run = {1},
          .details = {.start_time = model::Time(), .completion_time = model::Time(), .history = {{"Completed"}}}};
      if (index != 0) node.after = {{nodes.back().id, 1}};
      flow.spec.steps.push_back({.name = name, .depends_on = {.targets = {"previous"}}, .template_name = name});
      nodes.push_back(std::move(node));
    }
  }

  Patch encode(Crd crd, Place place, WriteMark mark = {"me", 1}) const {
    std::vector<model::NodeId> steps;
    model::Status status{.conditions = {{"Complete", true, {"Succeed", ""}}}};
    for (const model::NodeRecord& node : nodes) {
      steps.push_back(node.id);
      status.steps.push_back({node.id, model::shown_state(node), node.note()});
    }
    const model::Record record({.generation = 3, .phase = model::Phase::Succeed}, nodes, steps);
    return Layout(crd).encode(place, {flow, record, status, 7, std::move(mark)});
  }

  model::Flow flow;
  std::vector<model::NodeRecord> nodes;
};

json::Document stored(const Patch& status, const Patch& annotation, std::string_view uid = "1234") {
  json::Document flow = json::parse(annotation.body);
  json::Editor(flow).object("metadata").set("name", "flow").set("uid", uid);
  json::Editor(flow).copy("status", json::parse(status.body)[0]["value"]);
  return flow;
}

json::Document stored(const Finished& finished, Crd crd, std::string_view uid = "1234") {
  return stored(finished.encode(crd, Place::Status), finished.encode(crd, Place::Annotation), uid);
}

TEST_CASE("the record and the conditions are read back under each CRD") {
  const Crd crd = GENERATE(Crd::Standard, Crd::BesideVolcano, Crd::Stock);
  const json::Document flow = stored(Finished(2), crd);
  CHECK(json::at(flow, "status", "conditions").IsArray() == (crd == Crd::Standard));
  CHECK(json::at(flow, "status", "state", "conditions").IsArray() == (crd == Crd::BesideVolcano));
  CHECK(json::at(flow, "status", "steps").IsArray() == (crd != Crd::Stock));

  const model::StoredStatus read = read_status(flow);
  REQUIRE(read.record);
  CHECK(read.record->flow().phase == model::Phase::Succeed);
  CHECK((*read.record)[model::node_id("s0000001")].job == "flow-s0000001");
  CHECK(read.status.conditions.at(0).holds);
  CHECK(read.volcano.completed_jobs == std::vector<std::string>{"flow-s0000000", "flow-s0000001"});
}

TEST_CASE("the record owes nothing to the fields that readers see") {
  json::Document flow = stored(Finished(2), Crd::Standard);
  json::Editor(flow).object("status").erase("steps").erase("jobStatusList").erase("state");
  const model::StoredStatus read = read_status(flow);
  const model::NodeRecord& node = read.record.value()[model::node_id("s0000001")];
  CHECK((read.record->flow().phase == model::Phase::Succeed && node.state == model::NodeState::Succeeded));
  CHECK(node.details.history.size() == 1);
  CHECK(read.status.steps.at(1).state == model::StepState::Succeeded);
}

TEST_CASE("an annotation that was copied from another flow is no record") {
  CHECK_FALSE(read_status(stored(Finished(2), Crd::Stock, "5678")).record);
}

TEST_CASE("of a status and an annotation, the one written later holds the record") {
  const auto steps_read = [](std::int64_t status_sequence) {
    const json::Document both = stored(Finished(1).encode(Crd::Standard, Place::Status, {"a", status_sequence}),
                                       Finished(2).encode(Crd::Stock, Place::Annotation, {"b", 5}));
    return read_status(both).record->steps().size();
  };
  CHECK(steps_read(4) == 2);
  CHECK(steps_read(6) == 1);
}

TEST_CASE("a write mark does not count as a change") {
  const Patch first = Finished(2).encode(Crd::Standard, Place::Status, {"a", 1});
  CHECK(Finished(2).encode(Crd::Standard, Place::Status, {"b", 2}).shown_hash == first.shown_hash);
  CHECK(shown_fingerprint(stored(Finished(2), Crd::Standard), Place::Status) == shown_fingerprint(first));
  CHECK(shown_fingerprint(stored(Finished(3), Crd::Standard), Place::Status) != shown_fingerprint(first));
}

TEST_CASE("a growing flow sheds histories, and then jobStatusList") {
  const auto holds = [](std::size_t steps, std::string_view field) {
    return Finished(steps).encode(Crd::Standard, Place::Status).body.find(field) != std::string::npos;
  };
  CHECK(holds(300, "runningHistories"));
  CHECK_FALSE(holds(301, "runningHistories"));
  CHECK(holds(1500, "jobStatusList"));
  CHECK_FALSE(holds(1501, "jobStatusList"));
  CHECK(holds(model::max_steps, "completedJobs"));
}

TEST_CASE("the largest flow that validation admits keeps its whole record, with every field at its longest") {
  const auto [crd, steps] =
      GENERATE(std::pair(Crd::BesideVolcano, model::max_steps), std::pair(Crd::Stock, std::size_t{800}));
  Finished large(steps, 80);
  constexpr model::Attempt most = 2'000'000'000;
  const model::Definition definition = model::Definition::parse("taaaaaaaaaaaapaaaaaaaaaaaadaaaaaaaaaaaa?").value();
  for (model::Step& step : large.flow.spec.steps) {
    step.template_name = "other";
    step.patch = "{}";
  }
  for (model::NodeRecord& node : large.nodes) {
    node.state = model::NodeState::Backoff;
    node.reopened = true;
    node.attempt = most;
    node.job = model::hashed_job_name("flow", node.name, most, 40);
    node.reason = "RetryBackoff";
    node.run = {.number = most - 1,
                .retries = most,
                .retry_at = model::Time(model::Duration(last_millisecond)),
                .definition = definition,
                .outdated = true,
                .newer_definition = definition};
    node.rerun = most;
    node.pack_domain = "datacenter";
    node.details.message = node.name + std::string(900, '<');
    node.details.rerun_cause = node.name + " reruns";
  }
  const std::size_t record_bytes = model::largest_record_bytes(large.flow.spec);
  if (crd == Crd::Stock) {
    large.flow.meta.annotation_bytes = Layout(crd).room(large.flow).bytes - record_bytes;
  } else {
    large.flow.bytes = model::max_object_bytes - record_bytes;
  }
  REQUIRE(Layout(crd).room(large.flow).bytes == record_bytes);
  CHECK(large.encode(crd, Layout(crd).record_place()).fits);
  const model::Record read = *read_status(stored(large, crd)).record;
  CHECK((read[large.nodes.back().id].run == large.nodes.back().run));
  CHECK(read[large.nodes.back().id].job == large.nodes.back().job);
}

TEST_CASE("a record that cannot fit says so") {
  Finished crowded(100);
  crowded.flow.bytes = model::max_object_bytes - 3000;
  CHECK_FALSE(crowded.encode(Crd::Standard, Place::Status).fits);
}

}  // namespace
}  // namespace jobflow::store
