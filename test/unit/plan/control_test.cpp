#include <fmt/format.h>

#include "base/digest.hpp"
#include "unit/plan/scenario.hpp"

namespace jobflow::plan {
namespace {

TEST_CASE("stop cancels and skips all but handlers, and can be taken back") {
  check_rows(
      "apply a b:a h:b/Finished",
      {
          {"it stops", "apply a b:a h:b/Finished | stop: true", "-a +h", "Running: a=Cancelled b=Skipped h=Running"},
          {"the flow fails though every handler succeeds",
           "apply a b:a h:b/Finished | stop: true, successPolicy: {operator: Any}; succeed h", "",
           "Failed: a=Cancelled b=Skipped h=Succeeded"},
          {"a suspended flow too", "apply a b:a h:b/Finished | stop: true, suspend: true", "-a +h",
           "Running: a=Cancelled b=Skipped h=Running"},
          {"which ends after its finally step",
           "apply a f/finally=true | suspend: true; apply a f/finally=true | suspend: true, stop: true; succeed f", "",
           "Failed: a=Cancelled f=Succeeded"},
          {"taking it back reruns the handler, even under Reject",
           "apply a b:a h:b/Finished | stop: true; succeed h; apply a b:a h:b/Finished | updatePolicy: Reject", "+a#2",
           "Running: a=Running b=Waiting h=Waiting"},
          {"nothing starts before that is stored, or a crash could spare the handler",
           "apply c d:c/Failed i:d/Finished | stop: true; succeed i; stall; apply c d:c/Failed i:d/Finished", "",
           "Running: c=Waiting d=Waiting i=Waiting"},
          {"what is added meanwhile is stopped too", "apply a | stop: true; apply a x | stop: true", "",
           "Failed: a=Cancelled x=Skipped"},
          {"a flow that has succeeded stays so", "apply a; succeed a; apply a | stop: true", "",
           "Succeed: a=Succeeded"},
          {"it cancels what a failure left running", "apply a x; fail a; apply a x | stop: true", "-x",
           "Failed: a=Failed x=Cancelled"},
      });
}

TEST_CASE("a step that follows a skip waits until that is stored") {
  Scenario scenario("apply a x:a/Failed h:x/Finished; stall; succeed a");
  CHECK(scenario.actions().empty());
  scenario.play("store");
  CHECK(scenario.actions() == "+h");
}

TEST_CASE("a step's timeout counts its running time, and fails it like any other failure") {
  check_rows(
      "apply a/timeout=10s h:a/Failed; wait 9",
      {
          {"not early", "", "", "Running: a=Running h=Waiting"},
          {"its handler waits until the job is gone", "wait 1", "-a +h", "Running: a=Failed h=Running"},
          {"a restart keeps the clock", "crash; wait 1", "-a +h", "Running: a=Failed h=Running"},
          {"a return to the queue resets it", "queue a; wait 60; admit a; wait 9", "", "Running: a=Running h=Waiting"},
          {"a job that has run has no pendingTimeout", "apply a/pendingTimeout=1s; queue a; crash; wait 60", "",
           "Running: a=Pending"},
          {"lowering it applies at once", "apply a/timeout=5s", "-a", "Failed: a=Failed"},
          {"raising it reruns nothing", "apply a/timeout=1h; wait 60", "", "Running: a=Running"},
          {"in a suspended flow too", "apply a/timeout=10s | suspend: true; wait 1", "-a", "Failed: a=Failed"},
          {"it is retried", "apply a/timeout=10s | retryPolicy: {limit: 1, backoff: {duration: 0s}}; wait 1", "-a +a#2",
           "Running: a=Running"},
          {"nothing is cancelled before that is stored", "stall; wait 1", "", "Running: a=Failed h=Waiting"},
      });
}

TEST_CASE("a flow's timeout stops it until it is raised, or something reruns") {
  check_rows(
      "apply a b:a | timeout: 10s; wait 9",
      {
          {"it passes", "wait 1", "-a", "Failed: a=Cancelled b=Skipped"},
          {"another edit leaves it so", "wait 1; apply a b:a | timeout: 10s, parallelism: 3", "",
           "Failed: a=Cancelled b=Skipped"},
          {"raising it starts a new clock", "wait 99; apply a b:a | timeout: 11s; wait 10", "",
           "Running: a=Running b=Waiting"},
          {"so does a rerun", "wait 99; apply a/r1 b:a | timeout: 10s", "+a#2", "Running: a=Running b=Waiting"},
          {"and reopening a flow that ended in time", "succeed a; succeed b; wait 99; apply a b:a c | timeout: 10s",
           "+c", "Running: a=Succeeded b=Succeeded c=Running"},
          {"an edit of a running flow does not", "apply a b:a c | timeout: 10s; succeed c; wait 1", "-a",
           "Failed: a=Cancelled b=Skipped c=Succeeded"},
      });
}

TEST_CASE("a finally step comes last, and again after any other step") {
  check_rows(
      "apply f/finally=true a b",
      {
          {"a failure does not hurry it", "fail a", "", "Running: f=Waiting a=Failed b=Running"},
          {"it runs however the flow went", "fail a; succeed b", "+f", "Running: f=Running a=Failed b=Succeeded"},
          {"once cancelled jobs are gone", "succeed a; apply f/finally=true a b | stop: true", "-b +f",
           "Running: f=Running a=Succeeded b=Cancelled"},
          {"the flow ends with it", "succeed a b; succeed f", "", "Succeed: f=Succeeded a=Succeeded b=Succeeded"},
          {"its failure fails the flow", "succeed a b; fail f", "", "Failed: f=Failed a=Succeeded b=Succeeded"},
          {"its success meets no policy",
           "apply f/finally=true a | successPolicy: {operator: Any}, failurePolicy: {action: Continue}; fail a; "
           "succeed f",
           "", "Failed: f=Succeeded a=Failed"},
          {"again, under every policy",
           "succeed a b; succeed f; apply f/finally=true a b c | updatePolicy: Reject; succeed c", "+f#2",
           "Running: f=Running a=Succeeded b=Succeeded c=Succeeded"},
          {"again, if its create lands after a template has rerun a step",
           "apply f/finally=true a | templatePolicy: Follow; revise a; delay f; succeed a; revise a; land f", "-f",
           "Running: f=Waiting a=Running"},
          {"not for a removal", "succeed a b; succeed f; apply f/finally=true a", "",
           "Succeed: f=Succeeded a=Succeeded"},
          {"a crash cannot hide that another step ran", "succeed a b; succeed f; stall; apply f/finally=true a b c", "",
           "Running: f=Waiting a=Succeeded b=Succeeded c=Waiting"},
          {"not even if its own rerun was raised", "succeed a b; succeed f; stall; apply f/finally=true/r1 a b c", "",
           "Running: f=Waiting a=Succeeded b=Succeeded c=Waiting"},
      });
}

TEST_CASE("an approval holds for the work that was shown, and for its retries") {
  check_rows(
      "apply a b:a/approval=Required; succeed a",
      {
          {"it waits", "crash", "", "Running: a=Succeeded b=Waiting"},
          {"it starts", "approve b", "+b", "Running: a=Succeeded b=Running"},
          {"a retry", "approve b; apply a b:a/approval=Required | retryPolicy: {limit: 1}; fail b; wait 10", "+b#2",
           "Running: a=Succeeded b=Running"},
          {"another definition", "approve b; apply a b:a/v2/approval=Required", "-b", "Running: a=Succeeded b=Waiting"},
          {"a rerun", "approve b; succeed b; apply a b:a/r1/approval=Required", "", "Running: a=Succeeded b=Waiting"},
          {"another run of its target", "approve b; apply a/r1 b:a/approval=Required; succeed a", "",
           "Running: a=Succeeded b=Waiting"},
          {"another template", "delay b; approve b; revise b; delay", "", "Running: a=Succeeded b=Waiting"},
          {"a retry from another template",
           "revise b; approve b; apply a b:a/approval=Required | retryPolicy: {limit: 1}; revise b; fail b; wait 10",
           "", "Running: a=Succeeded b=Waiting"},
          {"that retry, approved",
           "revise b; approve b; apply a b:a/approval=Required | retryPolicy: {limit: 1}; revise b; fail b; wait 10; "
           "approve b",
           "+b#2", "Running: a=Succeeded b=Running"},
          {"it holds no slot", "apply a b:a/approval=Required c | parallelism: 1", "+c",
           "Running: a=Succeeded b=Waiting c=Running"},
          {"`stop` refuses", "apply a b:a/approval=Required | stop: true", "", "Failed: a=Succeeded b=Skipped"},
      });
}

TEST_CASE("`stop` refuses the approval of a handler and of a finally step") {
  const std::string flow = "apply a h:a/Finished/approval=Required f/finally=true/approval=Required";
  const std::string stop = flow + " | stop: true";
  check_rows(
      flow + "; succeed a",
      {{"both are skipped", stop, "", "Failed: a=Succeeded h=Skipped f=Skipped"},
       {"a handler that was approved runs on", "approve h; " + stop, "", "Running: a=Succeeded h=Running f=Waiting"},
       {"they ask again once it is taken back", stop + "; " + flow, "", "Running: a=Succeeded h=Waiting f=Waiting"}});
}

TEST_CASE("a finally step that has to run again asks again") {
  const std::string flow = "apply a f/finally=true/approval=Required";
  check_rows(
      flow + "; succeed a; approve f; succeed f",
      {{"a step is added, and removed while it runs", flow + " e; " + flow, "-e", "Running: a=Succeeded f=Waiting"}});
}

TEST_CASE("an approval does not outlast a skip, or an output, that it was given for") {
  const auto through_skip = [](std::string_view a) {
    return fmt::format("apply {}/outputs=[o] b:a/Failed c:b/Finished/approval=Required/env={{O:`$(steps.a.outputs.o)}}",
                       a);
  };
  check_rows(through_skip("a") + "; succeed a; approve c; succeed c",
             {{"its target is skipped anew", through_skip("a/r1") + "; succeed a", "",
               "Running: a=Succeeded b=Skipped c=Waiting"}});
  const auto through_any = [](std::string_view a) {
    return fmt::format(
        "apply {}/outputs=[o] x b:a,x/Any c:b/Finished/approval=Required/env={{O:`$(steps.a.outputs.o:-)}}", a);
  };
  check_rows(through_any("a") + "; succeed a x; succeed b; approve c; succeed c",
             {{"its target outlasts the rerun", through_any("a/r1") + "; succeed a", "",
               "Running: a=Succeeded x=Succeeded b=Succeeded c=Waiting"}});
}

TEST_CASE("a step goes on asking for approval while a new process repeats its probe") {
  Scenario scenario("apply a b:a/Probe/approval=Required");
  CHECK(scenario.reason_of(1) == "WaitingForProbe");
  scenario.play("listen; crash");
  CHECK(scenario.reason_of(1) == "WaitingForApproval");
  scenario.play("approve b");
  CHECK(scenario.actions().empty());
  scenario.play("listen");
  CHECK(scenario.actions() == "+b");
}

TEST_CASE("a token is as docs/internals/formats.md says, since users store it") {
  const Scenario scenario("apply a b:a/r2/approval=Required; succeed a");
  CHECK(scenario.token_of("b") == digest(fmt::format("/b//0/2/0/{}:1", model::node_id("a")), 12));
}

TEST_CASE("a preview names what `stop` or a lower timeout cancels") {
  const Scenario scenario("apply a b:a");
  const Preview stopped = scenario.preview_of("a b:a | stop: true, suspend: true");
  CHECK(summarize(stopped.changes) == "cancelling a because the flow is stopped");
  CHECK(stopped.skipped.at("b") == "The flow was stopped");
  const Scenario later("apply a; wait 60");
  CHECK(summarize(later.preview_of("a/timeout=1m").changes) == "cancelling a because its time is up");
  CHECK(summarize(later.preview_of("a | timeout: 1m").changes) == "cancelling a because the flow's time is up");
  CHECK(later.preview_of("a/timeout=61s").changes.empty());
}

}  // namespace
}  // namespace jobflow::plan
