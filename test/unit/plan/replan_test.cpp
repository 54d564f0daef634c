#include "unit/plan/scenario.hpp"

#include <fmt/core.h>

#include "store/load_flow.hpp"
#include "support/flow_text.hpp"

namespace jobflow::plan {
namespace {

// a has succeeded, b and x run, and c waits.
constexpr std::string_view midway = "apply a b:a c:b x; succeed a";
constexpr std::string_view finished = "apply a b:a c:b x; succeed a x; succeed b; succeed c";

// clang-format off
TEST_CASE("an edit of a running flow keeps what is valid and runs what is not") {
  constexpr std::string_view unchanged = "Running: a=Succeeded b=Running c=Waiting x=Running";
  check_rows(midway, {
      {"an added step runs when its targets allow", "apply a b:a c:b x w:a z:b",
       "+w", "Running: a=Succeeded b=Running c=Waiting x=Running w=Running z=Waiting"},
      {"a removed running step is cancelled", "apply a b:a c:b",
       "-x", "Running: a=Succeeded b=Running c=Waiting"},
      {"under KeepStarted too", "apply a b:a c:b | updatePolicy: KeepStarted",
       "-x", "Running: a=Succeeded b=Running c=Waiting"},
      {"put back, it has a new attempt", "apply a b:a c:b; apply a b:a c:b x", "+x#2", unchanged},
      {"a rename is a removal and an addition", "apply a b:a c:b w",
       "-x +w", "Running: a=Succeeded b=Running c=Waiting w=Running"},
      {"a waiting step loses an edge", "apply a b:a c x",
       "+c", "Running: a=Succeeded b=Running c=Running x=Running"},
      {"a waiting step gains one", "apply a b:a c:b,x x; succeed b",
       "", "Running: a=Succeeded b=Succeeded c=Waiting x=Running"},
      {"a started step loses an edge", "apply a b c:b x", "", unchanged},
      {"a started step gains a prerequisite", "apply a b:a,x c:b x",
       "-b", "Running: a=Succeeded b=Waiting c=Waiting x=Running"},
      {"and runs again after it", "apply a b:a,x c:b x; succeed x",
       "+b#2", "Running: a=Succeeded b=Running c=Waiting x=Succeeded"},
      {"a changed definition takes its descendants along", "apply a/v2 b:a c:b x",
       "-b +a#2", "Running: a=Running b=Waiting c=Waiting x=Running"},
      {"a running step is cancelled first", "apply a b:a/v2 c:b x", "-b +b#2", unchanged},
      {"a changed condition reruns nothing", "apply a b:a/Finished c:b x", "", unchanged},
      {"nor does a policy", "apply a b:a c:b x | parallelism: 1, retryPolicy: {limit: 2}", "", unchanged},
      {"nor does another order", "apply x c:b b:a a", "", "Running: x=Running c=Waiting b=Running a=Succeeded"},
      {"an invalid spec leaves jobs alone", "apply a/v2 b:a c:nobody",
       "", "Running, not planned: a=Succeeded b=Running c=Waiting x=Running"},
      {"tracks them, and starts nothing", "apply a:c b:a c:b x; succeed b",
       "", "Running, not planned: a=Succeeded b=Succeeded c=Waiting x=Running"},
      {"until it is put right", "apply a:c b:a c:b x; succeed b; apply a b:a c:b x",
       "+c", "Running: a=Succeeded b=Succeeded c=Running x=Running"},
  });
}

TEST_CASE("an edit of a finished flow runs only what it invalidates") {
  constexpr std::string_view unchanged = "Succeed: a=Succeeded b=Succeeded c=Succeeded x=Succeeded";
  constexpr std::string_view from_b = "Running: a=Succeeded b=Running c=Waiting x=Succeeded";
  check_rows(finished, {
      {"an added step reopens it", "apply a b:a c:b x w:c",
       "+w", "Running: a=Succeeded b=Succeeded c=Succeeded x=Succeeded w=Running"},
      {"a removed step keeps its job", "apply a b:a c:b", "", "Succeed: a=Succeeded b=Succeeded c=Succeeded"},
      {"and its record", "apply a b:a c:b; apply a b:a c:b x", "", unchanged},
      {"but not beyond its job", "apply a b:a c:b; delete x; apply a b:a c:b x",
       "+x#2", "Running: a=Succeeded b=Succeeded c=Succeeded x=Running"},
      {"unless an ancestry needs it", "apply a c x; delete b; apply a b:a c:b x", "", unchanged},
      {"an implied edge", "apply a b:a c:a,b x", "", unchanged},
      {"an edge implied by a removed step", "apply a c:a x", "", "Succeed: a=Succeeded c=Succeeded x=Succeeded"},
      {"order is judged from the record, though x did end first", "apply a b:a,x c:b x", "+b#2", from_b},
      {"under Any one valid target is enough", "apply a b:a,x/Any c:b x", "", unchanged},
      {"a deleted job changes nothing", "delete b", "", unchanged},
      {"a raised rerun", "apply a b:a/r1 c:b x", "+b#2", from_b},
      {"lowered and raised as far again", "apply a b:a c:b x/r2; succeed x; apply a b:a c:b x; apply a b:a c:b x/r2",
       "", unchanged},
  });
}

TEST_CASE("KeepStarted marks stale runs, and Reject refuses to make any") {
  constexpr std::string_view refused = "Running, not planned: a=Succeeded b=Running c=Waiting x=Running";
  constexpr std::string_view from_a = "Running: a=Running b=Waiting c=Waiting x=Running";
  check_rows(midway, {
      {"kept", "apply a/v2 b:a c:b x | updatePolicy: KeepStarted",
       "", "Running: a=Succeeded(outdated) b=Running(outdated) c=Waiting x=Running"},
      {"until Rerun", "apply a/v2 b:a c:b x | updatePolicy: KeepStarted; apply a/v2 b:a c:b x", "-b +a#2", from_a},
      {"or the edit is undone", "apply a/v2 b:a c:b x | updatePolicy: KeepStarted; apply a b:a c:b x",
       "", "Running: a=Succeeded b=Running c=Waiting x=Running"},
      {"a raised rerun is not kept", "apply a/r1 b:a c:b x | updatePolicy: KeepStarted", "-b +a#2", from_a},
      {"a rerun is refused", "apply a/v2 b:a c:b x w | updatePolicy: Reject", "", refused},
      {"and a cancellation", "apply a b:a c:b | updatePolicy: Reject", "", refused},
      {"a raised rerun is not refused", "apply a/r1 b:a c:b x | updatePolicy: Reject", "-b +a#2", from_a},
      {"nor the fix of a failed step", "fail b; apply a b:a/v2 c:b x | updatePolicy: Reject",
       "+b#2", "Running: a=Succeeded b=Running c=Waiting x=Running"},
      {"nor a change to a waiting step", "apply a b:a c/v2 x | updatePolicy: Reject",
       "+c", "Running: a=Succeeded b=Running c=Running x=Running"},
  });
}

TEST_CASE("a forced rerun takes along only what it reaches") {
  check_rows("apply a h:a/Failed i:h/Finished x | updatePolicy: Reject; succeed a x; succeed i", {
      {"a skip that the same edit lifts in another way", "apply a h:a i:h/Finished x/r1 | updatePolicy: Reject",
       "", "Succeed, not planned: a=Succeeded h=Skipped i=Succeeded x=Succeeded"},
  });
  check_rows("apply a x w:x i:w/Finished | updatePolicy: Reject; fail a; succeed x i", {
      {"a skip whose halt it lifts", "apply a/r1 x w:x i:w/Finished | updatePolicy: Reject",
       "+a#2 +w", "Running: a=Running x=Succeeded w=Running i=Waiting"},
  });
}

TEST_CASE("a patch counts even if it only spells out what a CRD would add") {
  check_rows("apply a; fail a", {{"queue: default", "apply a/default", "+a#2", "Running: a=Running"}});
}

TEST_CASE("the record is stored before what a crash could not undo") {
  check_rows(midway, {
      {"a first attempt does not wait", "stall; succeed b",
       "+c", "Running: a=Succeeded b=Succeeded c=Running x=Running"},
      {"and its job restores it", "stall; succeed b; crash",
       "", "Running: a=Succeeded b=Succeeded c=Running x=Running"},
      {"with its definition", "stall; succeed b; apply a b:a c:b/v2 x; crash",
       "-c +c#2", "Running: a=Succeeded b=Succeeded c=Running x=Running"},
      {"an added step that ran unrecorded outlasts its job",
       "stall; apply a b:a c:b x w; succeed w; apply a:a; crash; delete w; apply a b:a c:b x w",
       "", "Running: a=Succeeded b=Running c=Waiting x=Running w=Succeeded"},
      {"a cancellation waits", "stall; apply a b:a/v2 c:b x", "", "Running: a=Succeeded b=Waiting c=Waiting x=Running"},
      {"and so does a second attempt", "succeed x; stall; apply a b:a c:b x/v2",
       "", "Running: a=Succeeded b=Running c=Waiting x=Waiting"},
      {"until the write lands", "succeed x; stall; apply a b:a c:b x/v2; store",
       "+x#2", "Running: a=Succeeded b=Running c=Waiting x=Running"},
  });
}

TEST_CASE("a create that lands after it was given up is recorded") {
  check_rows("delay b; apply a b", {
      {"and kept if it is still wanted", "land b", "", "Running: a=Running b=Running"},
      {"run again if it is stale", "apply a b/v2; land b", "-b +b#2", "Running: a=Running b=Running"},
      {"or its rerun was raised", "apply a b/r1; land b", "-b +b#2", "Running: a=Running b=Running"},
      {"cancelled beside its repeat under a newer spec", "apply a b/v2; delay; land b",
       "-b", "Running: a=Running b=Running"},
      {"where its end does not count", "apply a b/v2; delay; land b; succeed b", "", "Running: a=Running b=Running"},
      {"cancelled after its repeat has come and gone", "delay; succeed b; delete b; land b", "-b", "Running: a=Running b=Succeeded"},
      {"cancelled if its step was removed", "apply a; land b", "-b", "Running: a=Running"},
      {"but not before the record is stored", "stall; delay; succeed b; delete b; apply a; land b", "", "Running: a=Running"},
      {"cancelled if its step was skipped", "fail a; land b", "-b", "Failed: a=Failed b=Skipped"},
      {"also as a retry", "land b; apply a b | retryPolicy: {limit: 1}, successPolicy: {targets: [a]}; "
       "fail b; delay b; wait 10; succeed a; land b", "-b#2", "Succeed: a=Succeeded b=Cancelled"},
  });
}
// clang-format on

TEST_CASE("a child that is stopped is not idle while a create of its own may still land") {
  const std::string caller = GENERATE("", "caller: {rootUID: top}");
  Scenario scenario(fmt::format("delay a; apply a | {0}; apply a | stop: true, {0}", caller));
  CHECK(scenario.status() == "Failed: a=Skipped");
  CHECK(scenario.record().flow().idle_since.has_value() == caller.empty());
  scenario.play("delay");
  CHECK(scenario.record().flow().idle_since.has_value());
}

TEST_CASE("the end of a second job of one attempt stays out of the step's history") {
  const Scenario scenario("delay a; apply a; delay; succeed a; delete a; apply a | suspend: true; land a; fail a");
  CHECK(scenario.record()[model::node_id("a")].details.history.back().volcano_phase == "Completed");
}

TEST_CASE("no step stays blocked under a spec that tries no create") {
  Scenario scenario("delay a; apply a; refuse a");
  CHECK(scenario.status() == "Pending: a=Blocked");
  scenario.play("apply a:nobody");
  CHECK(scenario.status() == "Pending, not planned: a=Waiting");
}

TEST_CASE("the job of a wide join names its targets by position, and a crash loses none of them") {
  std::string steps;
  std::string targets;
  for (int index = 0; index < 40; ++index) {
    steps += fmt::format("s{} ", index);
    targets += fmt::format("s{},", index);
  }
  const std::string spec = fmt::format("apply {}join:{}", steps, targets);
  Scenario scenario(fmt::format("{}; stall; succeed {}", spec, steps.substr(0, steps.size() - 1)));
  CHECK(scenario.attempt_of("join").after.empty());
  CHECK(scenario.attempt_of("join").after_steps == "0-13");
  scenario.play("crash; " + spec + " x");
  CHECK(scenario.actions() == "+x");
  scenario.play("lose");
  CHECK(scenario.actions().empty());

  Scenario unedited(fmt::format("{}; succeed {}; lose", spec, steps.substr(0, steps.size() - 1)));
  CHECK(unedited.actions().empty());
}

TEST_CASE("a later skip does not make a run valid that followed an earlier one") {
  check_rows("apply a h:a/Failed i:h/Finished | updatePolicy: KeepStarted; succeed a; succeed i",
             {{"i never followed c",
               "apply c h:c/Failed i:h,c/Finished | updatePolicy: KeepStarted; succeed c; "
               "apply c h:c/Failed i:h,c/Finished x | updatePolicy: KeepStarted",
               "+x", "Running: c=Succeeded h=Skipped i=Succeeded(outdated) x=Running"}});
  check_rows("apply a h:a/Failed i:h/Finished; succeed a; succeed i",
             {{"nor one that was removed meanwhile", "apply a/r1 h:a/Failed; succeed a; apply a/r1 h:a/Failed i:a",
               "+i#2", "Running: a=Succeeded h=Skipped i=Running"},
              {"nor one that was outdated meanwhile",
               "apply b h:b/Failed i:h/Finished | updatePolicy: KeepStarted; succeed b; "
               "apply b h:b/Failed i:h/Finished x | updatePolicy: KeepStarted",
               "+x", "Running: b=Succeeded h=Skipped i=Succeeded(outdated) x=Running"},
              {"nor one that had lost its edge", "apply a/r1 h:a/Failed i; succeed a; apply a/r1 h:a/Failed i:a",
               "+i#2", "Running: a=Succeeded h=Skipped i=Running"}});
}

TEST_CASE("a skip by an `if` outlasts the probe or the running job that it was judged beside") {
  const auto spec = [](std::string_view overlap, std::string_view rest = "") {
    return fmt::format("apply a c:a/{}/if=[{{value:`x,operator:`In,values:`[z]}}] h:c/Finished {}", overlap, rest);
  };
  const std::string_view kept = "Running: a=Running c=Skipped h=Running x=Running";
  check_rows(spec("Probe") + "; listen; crash", {{"an edit cancels nothing", spec("Probe", "x"), "+x", kept}});
  check_rows(spec("Running") + "; queue a", {{"nor while the target is back in a queue", spec("Running", "x"), "+x",
                                              "Running: a=Pending c=Skipped h=Running x=Running"}});
  check_rows(spec("Probe") + "; listen; crash", {{"an edit of the `if` lifts it", "apply a c:a/Probe h:c/Finished",
                                                  "-h", "Running: a=Running c=Waiting h=Waiting"}});
}

TEST_CASE("a skip by an `if` stays a ground for success once the target that it was judged beside has ended") {
  const auto spec = [](std::string_view rest) {
    return fmt::format(
        "apply a b c:a/Running/if=[{{value:`x,operator:`In,values:`[z]}}] | successPolicy: {{targets: [b, c]}}, {}",
        rest);
  };
  check_rows(spec("parallelism: 3") + "; succeed b", {{"that success has cancelled it", spec("parallelism: 4"), "",
                                                       "Succeed: a=Cancelled b=Succeeded c=Skipped"}});
  const std::string goes_on = "failurePolicy: {action: Continue}";
  check_rows(spec(goes_on) + "; fail a; succeed b",
             {{"it has failed", spec(goes_on + ", parallelism: 4"), "", "Succeed: a=Failed b=Succeeded c=Skipped"}});
}

TEST_CASE("a skip that only success keeps up is no ground for success") {
  check_rows("apply a:b b h:b/Failed/Any | successPolicy: {targets: [b, h]}; succeed b",
             {{"h may yet run if a fails", "apply a:b b h:a,b/Failed/Any | successPolicy: {targets: [b, h]}", "+a",
               "Running: a=Running b=Succeeded h=Waiting"}});
}

TEST_CASE("a rejected edit is judged once, however the flow's labels grow") {
  const auto load = [](std::string_view queue, int generation) {
    const std::string step = fmt::format("{{name: a, patch: {{jobSpec: {{queue: {}}}}}}}", queue);
    return store::load_flow(testing::flow_with(fmt::format("updatePolicy: Reject, flows: [{}]", step),
                                               fmt::format("generation: {}", generation)),
                            {});
  };
  model::Record record;
  const model::JobTable jobs;
  const auto pass = [&](Planner& planner, const model::Flow& flow, std::size_t room) {
    return planner.pass({flow, jobs, {}, {}, {}, {}, record.revision(), {room}, false}, record);
  };
  const model::Flow first = load("one", 1);
  Planner planner;
  pass(planner, first, 900'000);
  record.start_attempt(model::node_id("a"), {.definition = first.spec.steps[0].definition}, {}, "flow-a");
  planner = {};
  REQUIRE(pass(planner, load("two", 2), 900'000).rejected);
  // Only a second judgement could notice that this spec is harmless.
  CHECK(pass(planner, load("one", 2), 899'000).rejected);
  planner = {};
  CHECK(!pass(planner, load("one", 2), 899'000).rejected);
}

TEST_CASE("an edit is put into the same words before and after") {
  const std::string words =
      "added w; removed x (cancelling its job); rerunning a because its patch changed, b because a reruns";
  Scenario scenario(midway);
  CHECK(summarize(scenario.preview_of("a/v2 b:a c:b w").changes) == words);
  scenario.play("apply a/v2 b:a c:b w");
  CHECK(scenario.planned() == words);
}

}  // namespace
}  // namespace jobflow::plan
