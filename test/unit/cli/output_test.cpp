// What the commands print.
#include <fmt/core.h>
#include <catch2/catch.hpp>

#include "base/text.hpp"
#include "cli/pods/log_lines.hpp"
#include "cli/render/render_flow.hpp"
#include "cli/render/render_graph.hpp"
#include "cli/render/render_plan.hpp"

namespace jobflow::cli {
namespace {

using Catch::Contains;
using Catch::EndsWith;
using model::StepState;
using namespace std::chrono_literals;

constexpr model::Time start{1'000'000'000s};
// Sets the title, clears the screen through a C1 control, and forges a line.
const std::string hostile =
    "x\x1b]0;title\a\xC2\x9B"
    "2J\r\nforged";

StepView step(std::string name, StepState state, std::vector<std::string> targets = {}) {
  return {.name = std::move(name),
          .depends_on = {.targets = std::move(targets)},
          .state = state,
          .done = state == StepState::Succeeded};
}

FlowView flow_of(std::vector<StepView> steps) {
  return {.ns = "team",
          .name = "f",
          .phase = model::Phase::Running,
          .observed = true,
          .ordered = true,
          .steps = std::move(steps)};
}

FlowView diamond() {
  FlowView flow = flow_of({step("a", StepState::Succeeded), step("b", StepState::Running, {"a"}),
                           step("c", StepState::Failed, {"a"}), step("d", StepState::Waiting, {"b", "c"})});
  flow.start_time = flow.steps[0].start_time = start;
  flow.steps[0].completion_time = flow.steps[1].start_time = start + 5s;
  flow.steps[0].attempt = flow.steps[2].attempt = 1;
  flow.steps[1].attempt = 2;
  flow.steps[2].note = {"DeadlineExceeded", "too slow"};
  flow.steps[3].note = {"WaitingForTargets", "Waits for b to finish"};
  flow.steps[3].depends_on.when = model::When::Finished;
  return flow;
}

bool is_inert(const std::string& text) {
  return text.find_first_of("\x1b\a\r") == std::string::npos && text.find("\xC2\x9B") == std::string::npos &&
         text.find("\nforged") == std::string::npos;
}

TEST_CASE("get draws the graph beside the steps") {
  CHECK(render_flow(diamond(), {.now = start + 70s}) == R"(Name:       f
Namespace:  team
Phase:      Running
Started:    2001-09-09T01:46:40Z
Duration:   1m10s
Progress:   ██████████████▒▒▒▒▒▒▒░░░░░░░░░ 1/4 (1 succeeded, 1 failed, 1 running, 1 waiting)

STEP   STATE      ATTEMPT  DURATION  MESSAGE
✔─╮ a  Succeeded  1        5s
● │ b  Running    2        1m5s
├─✖ c  Failed     1                  DeadlineExceeded: too slow
○   d  Waiting                       Waits for b to finish
)");
}

TEST_CASE("A step with no targets is not drawn under another") {
  const FlowView flow =
      flow_of({step("a", StepState::Succeeded), step("b", StepState::Running, {"a"}), step("c", StepState::Running)});
  CHECK_THAT(render_flow(flow, {}), EndsWith("✔   a  Succeeded\n●   b  Running\n  ● c  Running\n"));
}

TEST_CASE("get fits a thousand steps on a screen, and shows those that need attention") {
  FlowView flow = flow_of({});
  for (int index = 0; index < 1000; ++index) {
    flow.steps.push_back(step(fmt::format("s{}", index), index < 500 ? StepState::Succeeded : StepState::Running));
  }
  flow.steps[3].state = StepState::Failed;
  flow.steps[999].state = StepState::Blocked;

  const std::string text = render_flow(flow, {.most_lines = 30});
  CHECK(std::ranges::count(text, '\n') == 30);
  CHECK_THAT(text, Contains("✖ s3 ") && Contains("! s999 ") && Contains("✔ s499 ") && Contains("● s500 "));
  CHECK_THAT(text, EndsWith("… and 977 more steps (497 succeeded, 480 running); --all lists them\n"));
  CHECK(std::ranges::count(render_flow(flow, {}), '\n') == 1006);
}

TEST_CASE("A watch that cannot redraw prints only what changed") {
  FlowView after = diamond();
  after.steps[1].state = StepState::Succeeded;
  after.steps[1].completion_time = start + 8s;
  CHECK(render_transitions(diamond(), after, {.now = start + 9s}) == "2001-09-09T01:46:49Z ✔ b Succeeded after 3s\n");
}

TEST_CASE("A flow that Volcano's controller runs is shown from its job lists") {
  const model::Flow flow{.meta = {.name = "f"},
                         .spec = {.steps = {{.name = "b", .depends_on = {{"a"}}}, {.name = "a"}}}};
  const FlowView view = view_flow(flow, {.volcano = {.phase = model::Phase::Running, .live_jobs = {"f-a"}}});
  REQUIRE(view.steps.size() == 2);
  CHECK(view.steps[0].job == "f-a");
  CHECK(view.steps[0].state == StepState::Running);
  CHECK(view.steps[1].note.message == "Waits for a");
}

TEST_CASE("Graphs are coloured by state and name unusual conditions") {
  CHECK_THAT(render_mermaid(diamond(), States::Shown),
             Contains("  s2(\"c<br>Failed\"):::failed\n") && Contains("  s0 --> s1\n") &&
                 Contains("  s1 -.->|finished| s3\n") && Contains("  classDef failed fill:#ffebe9"));
  CHECK_THAT(render_dot(diamond(), States::Shown), Contains(R"(s2 [label="c\nFailed", fillcolor="#ffebe9")") &&
                                                       Contains(R"(s1 -> s3 [label="finished", style=dashed];)"));
}

TEST_CASE("A name cannot break out of its label in a graph") {
  const FlowView flow = flow_of({step("end\")-->x%%{<b>`\\", StepState::Waiting, {"unknown"})});
  CHECK(render_mermaid(flow, States::Hidden) ==
        "flowchart LR\n  s0(\"end#34;#41;--#62;x#37;#37;#123;#60;b#62;#96;#92;\")\n");
  CHECK_THAT(render_dot(flow, States::Hidden), EndsWith("  s0 [label=\"end\\\")-->x%%{<b>`\\\\\"];\n}\n"));
}

TEST_CASE("Text from the cluster cannot steer a terminal") {
  FlowView flow = flow_of({step(hostile, StepState::Failed, {hostile})});
  flow.ns = flow.name = flow.last_edit = flow.managed_by = flow.steps[0].job = hostile;
  flow.problems = {hostile};
  flow.steps[0].note = {hostile, hostile};
  const PlanView plan{.flows = {{.ns = hostile,
                                 .name = hostile,
                                 .action = ObjectAction::Update,
                                 .fields = {{hostile, quote(hostile), ""}},
                                 .steps = {{hostile, StepAction::Rerun, StepState::Running, hostile, true, hostile}}}},
                      .templates = {{hostile, hostile, ObjectAction::Create}},
                      .problems = {{hostile, 1, hostile, hostile, hostile}}};

  for (const std::string& text :
       {render_flow(flow, {.wide = true}), render_transitions({}, flow, {}), render_flow_json(flow),
        render_mermaid(flow, States::Shown), render_dot(flow, States::Shown), render_plan(plan, {}),
        render_plan_json(plan), render_problems(plan.problems, {})}) {
    CAPTURE(text);
    CHECK_THAT(text, Contains("forged"));
    CHECK(is_inert(text));
  }
  CHECK(json::text(json::at(json::parse(render_flow_json(flow)), "name")) == hostile);
}

TEST_CASE("plan says what happens to each step, and why") {
  const FlowPlan flow{.ns = "team",
                      .name = "f",
                      .action = ObjectAction::Update,
                      .fields = {{"spec.parallelism", "", "2"}},
                      .steps = {{"a", StepAction::Keep, StepState::Succeeded},
                                {"b", StepAction::Rerun, StepState::Running, "its patch changed", true, "f-b"},
                                {"c", StepAction::Add}}};
  CHECK(render_plan({.flows = {flow}}, {}) == R"(JobFlow team/f will be updated:

  ~ spec.parallelism: (not set) → 2

    keep   a  Succeeded
  ↻ rerun  b  Running    its patch changed; cancels job f-b
  + add    c

Plan: 1 to add, 1 to rerun, 0 to remove, 1 to keep. Cancels 1 running job.
)");
}

TEST_CASE("A long plan counts the steps that it does not list") {
  std::vector<StepPlan> steps(1000, {"kept", StepAction::Keep});
  steps.insert(steps.end(), 100, {"new", StepAction::Add});
  steps.push_back({"old", StepAction::Remove});
  CHECK_THAT(render_step_plans(steps, {}), EndsWith("old\n  … not listed: 85 to add, 1000 to keep\n"));
  CHECK(std::ranges::count(render_step_plans(steps, {.all = true}), '\n') == 1101);
}

TEST_CASE("Logs come out in whole lines, and are defused only for a terminal") {
  LogLines prefixed("[p] ", false);
  CHECK(prefixed.feed("on").empty());
  CHECK(prefixed.feed("e\ntw") == "[p] one\n");
  CHECK(prefixed.finish() == "[p] tw\n");

  CHECK(LogLines("", false).feed(hostile) == hostile);
  CHECK(LogLines("", true).feed("\x1b[1;31mred\x1b[0m\tb\r\n1%\r2%\n\x1b[2J\n") == "red\tb\n1%\n2%\n\\x1b[2J\n");
}

}  // namespace
}  // namespace jobflow::cli
