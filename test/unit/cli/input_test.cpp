// From a user's files to what is sent to the server.
#include <fmt/core.h>
#include <catch2/catch.hpp>

#include "cli/cluster/rerun_patch.hpp"
#include "cli/input/assignments.hpp"
#include "cli/input/files.hpp"
#include "cli/input/text_warnings.hpp"
#include "cli/preview/apply_patch.hpp"

namespace jobflow::cli {
namespace {

using Catch::Contains;
using Catch::StartsWith;

constexpr std::string_view header = "apiVersion: flow.volcano.sh/v1alpha1\nkind: JobFlow\nmetadata: {name: f}\n";

std::string flow(std::string_view spec) {
  return fmt::format("{}spec:\n{}", header, spec);
}

std::string lint_all(const ManifestSet& set) {
  std::string text = render_problems(set.problems, {});
  for (const Manifest& manifest : set.manifests) text += render_problems(lint(manifest), {});
  return text;
}

ManifestSet read(std::string_view text) {
  ManifestSet set;
  set.add("f.yaml", text);
  return set;
}

std::string lint_text(std::string_view text) {
  return lint_all(read(text));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST_CASE("The examples pass lint") {
  const ManifestSet set = read_files({.paths = {JOBFLOW_SOURCE_DIR "/manifests/examples"}});
  CHECK(std::ranges::count(set.manifests, ManifestKind::JobFlow, &Manifest::kind) >= 3);
  CHECK(lint_all(set).empty());
  for (const Manifest& manifest : set.manifests) CHECK(render_problems(text_warnings(manifest), {}).empty());
}

TEST_CASE("lint gives every error with its file, line and field") {
  const std::string text = flow(R"(  flows:
    - name: a
      dependOn: {targets: [b]}
    - name: b
      dependsOn:
        targets:
          - a
          - prep
)");
  const std::string errors = lint_text(text);
  CHECK(std::ranges::count(errors, '\n') == 2);
  CHECK_THAT(errors, StartsWith("f.yaml:7: JobFlow f: spec.flows[0].dependOn: ") && Contains("dependsOn"));
  CHECK_THAT(errors, Contains("f.yaml:12: JobFlow f: spec.flows[1].dependsOn.targets[1]: Not found: \"prep\"\n"));

  SECTION("however the file was saved") {
    CHECK(lint_text(replaced(text, "\n", "\r\n")) == errors);
    CHECK(lint_text("\xEF\xBB\xBF" + text) == errors);
    CHECK(lint_text(replaced(text, "\n", "  # note\n")) == errors);
    CHECK(lint_text(replaced(text, "\n", "\r")) == errors);
    CHECK(lint_text(text.substr(0, text.size() - 1)) == errors);
    CHECK(lint_text(text + "---\n---\n# nothing\n") == errors);
  }
  SECTION("and after other documents") {
    CHECK_THAT(lint_text("apiVersion: v1\nkind: ConfigMap\n---\n" + text), StartsWith("f.yaml:10: JobFlow f: "));
  }
}

TEST_CASE("Flows are found in Lists and in JSON, beside other kinds") {
  const ManifestSet set = read(R"({"apiVersion": "v1", "kind": "List", "items": [
    {"apiVersion": "v1", "kind": "Service"},
    {"apiVersion": "other.example.com/v1", "kind": "JobTemplate"},
    {"apiVersion": "flow.volcano.sh/v1alpha1", "kind": "JobFlowList", "items": [
      {"metadata": {"name": "inner"},
       "spec": {"parallelism": "2"}}]}]})");
  CHECK(set.others == 2);
  CHECK_THAT(lint_all(set), StartsWith("f.yaml:6: JobFlow inner: spec.parallelism: "));
}

TEST_CASE("Anchors and merge keys work, and a quoted number stays a text") {
  CHECK(lint_text(flow("  flows:\n  - &base {name: '1', template: t}\n  - {<<: *base, name: b}\n")).empty());
  CHECK_THAT(lint_text(flow("  flows:\n  - {name: 1}\n")), Contains("f.yaml:6: JobFlow f: spec.flows[0].name: "));
}

TEST_CASE("A near miss of our kinds is an error, not another kind") {
  CHECK_THAT(lint_text("apiVersion: flow.volcano.sh/v1\nkind: JobFlow\n"), StartsWith("f.yaml:1: apiVersion: "));
  CHECK_THAT(lint_text("apiVersion: batch.volcano.sh/v1alpha1\nkind: JobFlow\n"), StartsWith("f.yaml:1: apiVersion: "));
  CHECK_THAT(lint_text("apiVersion: flow.volcano.sh/v1alpha1\nkind: Jobflow\n"), StartsWith("f.yaml:2: kind: "));
  CHECK_THAT(lint_text("kind: JobFlow\n"), Contains("apiVersion: Required value"));
  CHECK(lint_text("just words\n") == "f.yaml:1: not a Kubernetes object\n");
}

TEST_CASE("A syntax error names a cause that an editor does not show") {
  CHECK_THAT(lint_text(flow("\tflows: []\n")), StartsWith("f.yaml:5: ") && Contains("not tabs"));
  CHECK_THAT(lint_text("apiVersion:\u00A0v1\nkind: List\n"), Contains("no-break space"));
}

TEST_CASE("Files that cannot be read, never end or explode are refused") {
  CHECK(lint_all(read_files({.paths = {"/no/such.yaml"}})) == "/no/such.yaml: No such file or directory\n");
  CHECK_THAT(lint_all(read_files({.paths = {"/dev/zero"}})), Contains("8 MiB"));
  CHECK_THROWS_WITH(read_files({.paths = {"/dev/null"}}), "no objects found in /dev/null");

  std::string bomb = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 60; ++level) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  CHECK_THAT(lint_text(bomb), Contains("alias"));
}

TEST_CASE("A value that YAML changes is pointed out, with what it becomes") {
  const std::string text = flow(R"(  params: {sha: 010724, n: 5, fine: 0.85, quoted: "3.10"}
  flows:
    - name: a
      forEach: {matrix: {python: [3.9, 3.10], country: [NO]}}
      env: {SHARD: 1_2}
      if: [{value: 1, operator: Gt, values: [0.90]}]
)");
  const std::string saved = GENERATE(false, true) ? "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n") : text;
  CHECK(render_problems(text_warnings(read(saved).manifests.at(0)), {}) ==
        R"(f.yaml:5: JobFlow f: spec.params: YAML reads 010724 as 4564; write "010724" to keep the text
f.yaml:5: JobFlow f: spec.params: YAML reads n as false; write "n" to keep the text
f.yaml:8: JobFlow f: spec.flows[0].forEach.matrix: YAML reads 3.10 as 3.1; write "3.10" to keep the text
f.yaml:8: JobFlow f: spec.flows[0].forEach.matrix: YAML reads NO as false; write "NO" to keep the text
f.yaml:9: JobFlow f: spec.flows[0].env: YAML reads 1_2 as 12; write "1_2" to keep the text
)");
}

TEST_CASE("An assignment keeps a number a number, and never changes what was typed") {
  const auto assigned = [](const std::string& assignment) {
    json::Document params;
    assign_params(std::span(&assignment, 1), json::parse(R"({"bar": 0.9, "rates": [1]})"), json::Editor(params));
    return json::dump(params);
  };
  CHECK(assigned("bar=0.7") == R"({"bar":0.7})");
  CHECK(assigned("bar=1767225600000000100") == R"({"bar":1767225600000000100})");
  CHECK(assigned("bar=3.10") == R"({"bar":"3.10"})");
  CHECK(assigned(R"(rates=[0.85, "3.10", {"a": true}])") == R"({"rates":[0.85,"3.10",{"a":true}]})");
  CHECK_THROWS_WITH(assigned(R"(rates=[{"python": 3.10}])"), Contains("in parameter rates, 3.10 would become 3.1"));
  CHECK_THROWS_WITH(assigned("bar=caf\xE9"), "the value of parameter bar is not UTF-8");
}

TEST_CASE("A client-side apply removes only what the last one set") {
  json::Document live = with_last_applied(json::parse(R"({"spec":{"parallelism":2,"retryPolicy":{"limit":1}}})"));
  json::Editor(live).object("spec").set_flag("suspend", true);
  const json::Document patch = apply_patch(json::parse(R"({"spec":{"retryPolicy":{}}})"), live);
  CHECK(json::dump(json::at(patch, "spec")) == R"({"retryPolicy":{"limit":null},"parallelism":null})");
}

TEST_CASE("retry raises rerun above both the spec and the record") {
  const auto next_rerun = [](const model::Step& step, const std::optional<model::Record>& record) {
    return Rerun{.node = model::node_id(step.name)}.next(step, record);
  };
  std::optional<model::Record> record;
  CHECK(next_rerun({.name = "a", .rerun = 2}, record) == 3);
  const model::NodeId id = record.emplace().add("a").id;
  record->raise_rerun(id, 5);
  CHECK(next_rerun({.name = "a", .rerun = 2}, record) == 6);
  CHECK(next_rerun({.name = "a", .rerun = 7}, record) == 8);
  CHECK(next_rerun({.name = "b"}, record) == 1);
}

}  // namespace
}  // namespace jobflow::cli
