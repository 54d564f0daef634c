#include "jobs/pods/outputs.hpp"

#include <catch2/catch.hpp>

#include "support/flow_text.hpp"

namespace jobflow::jobs {
namespace {

json::Document pod(std::string_view task, int index, std::string_view message, std::string_view owner = "job-uid") {
  return testing::from_yaml(fmt::format(
      "{{metadata: {{name: p, labels: {{volcano.sh/task-spec: {}}}, annotations: {{volcano.sh/task-index: '{}'}}, "
      "ownerReferences: [{{uid: {}}}]}}, spec: {{containers: [{{name: z}}, {{name: a}}]}}, status: {{phase: Succeeded, "
      "containerStatuses: [{{name: a, state: {{terminated: {{message: x=sidecar}}}}}}, "
      "{{name: z, state: {{terminated: {{message: '{}'}}}}}}]}}}}",
      task, index, owner, message));
}

OutputCollector collector_of(std::vector<std::string> outputs) {
  const model::AttemptRecord attempt{.outputs = std::move(outputs)};
  return OutputCollector({.kind = model::JobKind::Volcano,
                          .name = "job",
                          .uid = "job-uid",
                          .started = std::make_shared<model::AttemptRecord>(attempt),
                          .tasks = {{"master"}, {"helper"}}});
}

TEST_CASE("outputs are lines, or one JSON object") {
  CHECK(parse_outputs("\xEF\xBB\xBFx=1\r\nnoise\n\nz= a=b \nx=2\ne=") ==
        model::TextMap{{"x", "2"}, {"z", " a=b "}, {"e", ""}});
  CHECK(parse_outputs(R"( {"x": "a\nb", "n": 9.5, "l": [1, "a"], "none": null} )") ==
        model::TextMap{{"x", "a\nb"}, {"n", "9.5"}, {"l", R"([1,"a"])"}});
}

TEST_CASE("each output comes from the first task, pod and container that has it") {
  OutputCollector collector = collector_of({"x", "z"});
  collector.add_pod(pod("helper", 0, R"({"x": 1, "z": 1})"));
  collector.add_pod(pod("master", 10, "x=2"));
  collector.add_pod(pod("master", 9, "x=3"));
  collector.add_pod(pod("master", 0, "x=4", "an-earlier-job"));
  CHECK(std::get<model::TextMap>(collector.result()) == model::TextMap{{"x", "3"}, {"z", "1"}});
}

TEST_CASE("an output that is missing, gone or cut fails the attempt") {
  OutputCollector collector = collector_of({"rows", "x"});
  CHECK(std::get<model::Note>(collector.result()).message ==
        "The pods of job job were gone before rows, x could be read");
  collector.add_pod(pod("master", 0, testing::repeated("a", 4095)));
  CHECK(std::get<model::Note>(collector.result()).message == "Job job did not write rows to $JOBFLOW_OUTPUTS");
  collector.add_pod(pod("master", 1, testing::repeated("a", 4096)));
  CHECK(std::get<model::Note>(collector.result()).reason == "OutputTooLarge");
}

}  // namespace
}  // namespace jobflow::jobs
