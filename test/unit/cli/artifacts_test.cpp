// What the commands make of artifacts, of their stores, and of the helper's traces in a pod.
#include <fmt/core.h>
#include <catch2/catch.hpp>

#include <fstream>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "cli/download/download_pod.hpp"
#include "cli/download/new_folder.hpp"
#include "cli/input/manifest.hpp"
#include "cli/pods/log_lines.hpp"
#include "cli/render/render_flow.hpp"

namespace jobflow::cli {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

TEST_CASE("A log loses the helper's report and nothing else, however it is split") {
  const auto [log, timestamps, shown] = GENERATE(table<std::string, bool, std::string>({
      {"one\n\n\njobflow-output n a\njobflow-output n b\n", false, "one\n\n"},
      {"no end\njobflow-output n a\n", false, "no end\n"},
      {"say jobflow-output n\njobflow-outputs\n\njobflow-out", false,
       "say jobflow-output n\njobflow-outputs\n\njobflow-out"},
      {"T1 one\nT2 \nT3 jobflow-output n a\n", true, "T1 one\n"},
  }));
  const std::size_t piece = GENERATE(1, 1000);
  LogLines lines("", false, timestamps);
  std::string text;
  for (std::size_t start = 0; start < log.size(); start += piece) text += lines.feed(log.substr(start, piece));
  CHECK(text + lines.finish() == shown);
  CHECK(LogLines("", false).feed("5%") == "5%");
}

TEST_CASE("get lists artifacts apart from outputs, and shortens those") {
  StepView step{.name = "train", .state = model::StepState::Succeeded};
  step.outputs =
      model::Outputs(model::TextMap{{"/model", "pvc://c/p"}, {"files", "a\nb\nc"}, {"long", std::string(999, 'x')}});
  const FlowView flow{.steps = {step}};
  const std::string text = render_flow(flow, {.wide = true});
  CHECK_THAT(text, Contains(quote("a (and 2 more lines)") + " long=xxx") && !Contains("pvc:") &&
                       !Contains(std::string(101, 'x')));
  CHECK_THAT(render_artifacts(flow.steps, {}), Catch::Matches("\nARTIFACT +PLACE\ntrain:model +pvc://c/p\n"));
  CHECK_THAT(render_artifacts(std::vector(12, step), {.most_lines = 50}), Contains("and 2 more"));

  const json::Document answer = json::parse(render_flow_json(flow));
  const json::Value& entry = json::items(json::at(answer, "steps")).front();
  CHECK(json::dump(json::at(entry, "artifacts")) == R"({"model":"pvc://c/p"})");
  CHECK(json::members(json::at(entry, "outputs")).size() == 2);
}

TEST_CASE("lint checks an ArtifactStore") {
  const auto [spec, fields] = GENERATE(table<std::string, std::string>({
      {"{claimName: data, keepFor: 1h}", ""},
      {"{bucket: {url: 's3://a/b', endpoint: 'http://s3:8333', secretName: keys}}", ""},
      {"{claimname: data}", "spec.claimname spec "},
      {"{claimName: 1, keepFor: 7d}", "spec.claimName spec.keepFor "},
      {"{bucket: {url: 'https://a/b', endpoint: 'http://key@s3'}}", "spec.bucket.url spec.bucket.endpoint "},
  }));
  ManifestSet set;
  set.add("f", "{apiVersion: flow.volcano.sh/v1alpha1, kind: ArtifactStore, metadata: {name: s}, spec: " + spec + "}");
  std::string found;
  for (const Problem& problem : lint(set.manifests.at(0))) found += problem.field + ' ';
  CHECK(found == fields);
}

TEST_CASE("cp tells why its pod does not start") {
  using State = PodStart::State;
  const auto init = [](std::string_view name, std::string_view state) {
    return fmt::format(R"("initContainerStatuses":[{{"name":"jobflow-{}","image":"i:1","state":{}}}])", name, state);
  };
  const auto [status, state, cause] = GENERATE_COPY(table<std::string, State, std::string>({
      {R"("conditions":[{"type":"PodScheduled","status":"False","message":"no room"}])", State::Waiting,
       "it cannot be scheduled: no room"},
      {init("prepare", R"({"waiting":{"reason":"PodInitializing"}})"), State::Waiting, ""},
      {init("fetch", R"({"waiting":{"reason":"ImagePullBackOff","message":"denied"}})"), State::Failed,
       "the node cannot pull i:1; name another image with --rclone-image: denied"},
      {init("fetch", R"({"running":{}})"), State::Fetching, ""},
      {init("fetch", R"({"terminated":{"exitCode":137,"reason":"OOMKilled"}})"), State::Failed,
       "container jobflow-fetch has failed: OOMKilled"},
      {R"("phase":"Failed","reason":"Evicted")", State::Failed, "the pod has ended too early: Evicted"},
      {R"("containerStatuses":[{"name":"main","state":{"running":{}}}])", State::Ready, ""},
  }));
  const PodStart start = read_pod_start(json::parse(R"({"status":{)" + status + "}}"));
  CHECK(start.state == state);
  CHECK(start.cause == cause);
}

TEST_CASE("A new folder appears only once it is finished") {
  const NewFolder scratch(fs::temp_directory_path() / random_token());
  const fs::path path = scratch.draft() / "model";
  std::ofstream(NewFolder(path).draft() / "given-up") << "half";
  CHECK(fs::is_empty(scratch.draft()));

  fs::create_directory(path);
  const NewFolder folder(path / "");
  std::ofstream(folder.draft() / "file") << "text";
  CHECK(fs::is_empty(path));
  folder.finish();
  CHECK(fs::exists(path / "file"));
  CHECK_THROWS_WITH(NewFolder(path), Contains("not an empty folder"));
  CHECK_THROWS_WITH(NewFolder(path / "file"), Contains("not an empty folder"));
}

}  // namespace
}  // namespace jobflow::cli
