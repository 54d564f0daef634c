#include "jobs/pod_status/outputs.hpp"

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

model::TextMap outputs_in(std::string_view content) {
  const std::vector<std::string> names = {"e", "l", "n", "none", "x", "z"};
  model::TextMap texts;
  for (const auto& [name, output] : parse_output_file(content, names).outputs)
    texts[name] = output.flaw.empty() ? output.text : "flawed";
  return texts;
}

// Why the attempt fails whose only pod wrote this.
std::string failure_after(std::string_view content) {
  json::Document written = pod("master", 0, "");
  json::Editor(written["status"]["containerStatuses"][1], written.GetAllocator())
      .object("state")
      .object("terminated")
      .set("message", content);
  OutputCollector collector = collector_of({"files"});
  collector.add_pod(written);
  const model::Note note = std::get<model::Note>(collector.result());
  CHECK(note.reason == "OutputMissing");
  return note.message;
}

TEST_CASE("outputs are lines, or one JSON object") {
  CHECK(outputs_in("\xEF\xBB\xBFnoise\nx=1\r\n\r\nother=3\nz= a=b \nx=2\ne=\n \n") ==
        model::TextMap{{"x", "2"}, {"z", " a=b "}, {"e", ""}});
  CHECK(outputs_in(R"( {"x": "a\nb\"}", "n": 9.5, "other": 1, "l": [1, "]"], "none": null} )") ==
        model::TextMap{{"x", "a\nb\"}"}, {"n", "9.5"}, {"l", R"([1, "]"])"}});
  CHECK(outputs_in("{}").empty());
}

TEST_CASE("a JSON output keeps the text that was written") {
  const std::string written = GENERATE("0.85", "1.0", "1E-5", "-0", "12345678901234567890123", "NaN", "-Infinity",
                                       "true", "[0.85,1.0]", R"({"b": 0.10, "a": null})");
  CHECK(outputs_in(fmt::format("{{\r\n  \"x\": {0} ,\r\n  \"z\":{0}}}\r\n", written)) ==
        model::TextMap{{"x", written}, {"z", written}});
}

TEST_CASE("an output that may not be what the step meant fails the attempt, with the cause") {
  using Catch::Contains;
  CHECK_THAT(failure_after("files=a.csv\nb.csv\nc.csv\n"), Contains("output files") && Contains("line 2 has no `=`"));
  CHECK_THAT(failure_after("files=a.csv\nval.loss=0.3\n\nc.csv"), Contains("line 4 has no `=`"));
  for (const std::string& rest :
       {std::string("dt=01\ndt=02"), std::string("a\nb c=d"), std::string(76, 'A') + "\nAB=="})
    CHECK_THAT(failure_after("files=" + rest), Contains("line 2 is no declared output"));
  CHECK_THAT(failure_after("{'files': 1}"), Contains("files cannot be read") && Contains("invalid JSON at byte 1"));
  CHECK_THAT(failure_after("{\"files\": 1}\n{\"other\": 2}"), Contains("invalid JSON at byte 13"));
  CHECK_THAT(failure_after("files=caf\uFFFD"), Contains("not UTF-8"));
  CHECK_THAT(failure_after(R"({"files": "caf\udce9"})"), Contains("not UTF-8"));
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
