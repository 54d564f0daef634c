// Revisions, undo, links to a log search, paths and selectors.
#include <fmt/core.h>
#include <catch2/catch.hpp>

#include "cli/input/label_selector.hpp"
#include "cli/input/manifest.hpp"
#include "cli/past/log_url.hpp"
#include "cli/past/revisions.hpp"
#include "cli/past/saved_logs.hpp"
#include "cli/render/render_graph.hpp"
#include "cli/tree/paths.hpp"

namespace jobflow::cli {
namespace {

using Catch::Contains;
using namespace std::chrono_literals;

store::HistoryEntry edit(std::int64_t generation, std::string spec, const std::string& uid = "new") {
  return {"f", uid, uid, {}, store::EditHistory{.generation = generation, .spec = std::move(spec)}};
}

json::Document flow_at(int generation, std::string_view spec) {
  return json::parse(fmt::format(R"({{"metadata":{{"uid":"new","generation":{}}},"spec":{}}})", generation, spec));
}

TEST_CASE("undo passes over edits of the controls, and stops at a gap") {
  const json::Document flow = flow_at(4, R"({"params":{"a":2},"suspend":true})");
  std::vector entries{edit(1, R"({"params":{"a":1}})"), edit(3, R"({"params":{"a":2}})"), edit(2, "{}", "older")};
  const std::vector<Revision> gapped = revisions_of(flow, entries);
  REQUIRE(gapped.size() == 3);
  CHECK(gapped[1].unseen_before == 1);
  REQUIRE(gapped[1].params.size() == 1);
  CHECK(gapped[1].params[0].before + gapped[1].params[0].after == "12");
  CHECK_THROWS_WITH(previous_revision(gapped), Contains("lacks revision 2") && Contains("--to-revision=1"));
  CHECK_THROWS_WITH(find_revision(gapped, 2), Contains("no revision 2"));

  entries.push_back(edit(2, R"({"params":{"a":9}})"));
  CHECK(previous_revision(revisions_of(flow, entries)).generation == 2);
}

TEST_CASE("an earlier spec keeps the present stop, suspend and counters") {
  const json::Document present = json::parse(
      R"({"suspend":true,"flows":[{"name":"a","rerun":3,"retry":2,"forEach":{"rerunItems":{"index=0":4}}}]})");
  const json::Document earlier =
      json::parse(R"({"stop":true,"flows":[{"name":"b"},{"name":"a","rerun":1,"forEach":{"count":2}}]})");
  CHECK(with_controls_of(present, earlier) == json::parse(R"({"suspend":true,"flows":[{"name":"b"},
      {"name":"a","rerun":3,"retry":2,"forEach":{"count":2,"rerunItems":{"index=0":4}}}]})"));
}

TEST_CASE("a link to a log search escapes its values, and is only ever http or https") {
  const PastAttempt attempt{.step = "a&b=\"/", .job = "job", .start = model::Time(60s)};
  CHECK(LogUrl("https://logs/$(namespace)?s=$(step)&p=$(pod)&t=$(startMs)-$(end)")
            .of({.ns = "team"}, attempt, model::Time(61s)) ==
        "https://logs/team?s=a%26b%3D%22%2F&p=job&t=60000-1970-01-01T00%3A01%3A02Z");
  for (const char* bad : {"javascript:alert(1)", "https://$(flow).test/", "https://logs/$(nope)", "https://logs/$(flow",
                          "https://logs/\x1b", "https://"})
    CHECK_THROWS_WITH(LogUrl(bad), Contains("--log-url"));
}

TEST_CASE("a saved log is cut by lines, and made UTF-8") {
  CHECK(tail_of("a\n\nb\n", 2) == "\nb\n");
  CHECK(tail_of("a\nb", 5) == "a\nb");
  CHECK(tail_of("a\nb", 0).empty());
  CHECK(as_utf8("\x9B[ é\n") == "\uFFFD[ é\n");
  CHECK(as_utf8("cut \xE2\x82") == "cut \uFFFD");
}

TEST_CASE("a path is split at its first slash that is not among an item's values") {
  CHECK(split_path("a[path=x/y]/b/c").first == "a[path=x/y]");
  CHECK(split_path("a[path=x/y]/b/c").rest == "b/c");
  CHECK(split_path("a[path=x/y]:model").rest.empty());
  CHECK_THROWS_WITH(split_path("a/"), Contains("is no path"));
}

TEST_CASE("selectors match the labels of deleted flows") {
  const json::Document labels = json::parse(R"({"team":"vision","tier":"gold"})");
  for (const char* selector :
       {"", "team=vision,tier", "team == vision", "zone!=a,!zone", "tier in (gold, tin),team notin (a)"})
    CHECK(matches_selector(labels, selector));
  for (const char* selector :
       {"team=vis", "zone", "!team", "team!=vision", "tier in (a,b),team", "team,tier notin (gold)"})
    CHECK_FALSE(matches_selector(labels, selector));
}

TEST_CASE("lint names the bad fields of a JobKind and a JobFlowTemplate") {
  ManifestSet files;
  files.add("f", R"(
apiVersion: flow.volcano.sh/v1alpha1
kind: JobKind
metadata: {name: training.example.com}
spec:
  apiVersion: example.com/v1
  kind: Training
  podTemplates: [spec.roles.*.template, "spec..template"]
  succeeded: [{condition: Done}, {field: status.phase}]
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlowTemplate
metadata: {name: etl}
spec:
  requiredParams: [region]
  flows: [{name: a, env: {A: $(params.region), B: $(params.nope)}}]
)");
  std::set<std::string> fields;
  for (const Manifest& manifest : files.manifests) {
    for (const Problem& problem : lint(manifest)) fields.insert(problem.field);
  }
  CHECK(fields == std::set<std::string>{"metadata.name", "spec.podTemplates[1]", "spec.succeeded[1]", "spec.failed",
                                        "spec.flows[0].env[B]"});
}

TEST_CASE("a graph draws a sub-flow as a box") {
  const FlowView flow{.steps = {{.name = "a"}, {.name = "b", .kind = model::JobKind::Flow}}};
  CHECK(render_mermaid(flow, States::Hidden) == "flowchart LR\n  s0(\"a\")\n  s1[[\"b\"]]\n");
  CHECK_THAT(render_dot(flow, States::Hidden), Contains("s0 [label=\"a\"];\n  s1 [label=\"b\", shape=box3d"));
}

}  // namespace
}  // namespace jobflow::cli
