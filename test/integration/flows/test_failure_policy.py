"""retryPolicy and failurePolicy."""

import time

import pytest

from cluster.api import VOLCANO_JOB, Json
from integration.support.builders import QUICK_RETRY, graph, name_of

pytestmark = pytest.mark.usefixtures("operator")


def test_a_step_is_retried_up_to_the_limit_and_a_later_policy_does_not_revive_it(namespace):
    flow = namespace.submit(graph("a"), retryPolicy={**QUICK_RETRY, "limit": 2})
    for attempt in (1, 2, 3):
        flow.fail("a", attempt)
    flow.wait_for_step("a", state="Failed", attempt=3)
    assert len(set(map(name_of, flow.attempts("a")))) == 3
    flow.edit(retryPolicy={"limit": 9})
    flow.wait_for_phase("Failed")
    flow.assert_ran("a a a")


def test_a_retry_that_succeeds_releases_the_next_step(namespace):
    flow = namespace.submit(graph("a b:a"), retryPolicy=QUICK_RETRY)
    flow.fail("a")
    flow.finish("a", attempt=2)
    flow.finish("b")
    flow.wait_for_phase("Succeed")
    assert not flow.status().get("failedJobs")


def test_a_steps_retry_policy_overrides_the_flows_field_by_field(namespace):
    steps = graph("quick slow", quick={"retryPolicy": {"backoff": {"duration": "100ms"}}},
                  slow={"retryPolicy": {"limit": 5}})
    flow = namespace.submit(steps, retryPolicy={"limit": 1, "backoff": {"duration": "1h", "maxDuration": "1h"}})
    flow.fail("slow")
    flow.fail("quick")
    flow.assert_ran("quick quick slow")


def test_the_backoff_grows_by_its_factor_up_to_its_maximum(namespace):
    def backoff(longest: str) -> Json:
        return {"retryPolicy": {"limit": 2, "backoff": {"duration": "1s", "factor": 3600, "maxDuration": longest}}}

    flow = namespace.submit(graph("capped growing", capped=backoff("1s"), growing=backoff("1h")))
    for attempt in (1, 2):
        flow.fail("growing", attempt)
        flow.fail("capped", attempt)
    flow.job("capped", 3)
    time.sleep(2)
    flow.assert_ran("capped capped capped growing growing")


def test_a_backoff_survives_a_restart(namespace, operator, operators):
    flow = namespace.submit(graph("long short", short={"retryPolicy": {"backoff": {"duration": "4s"}}}),
                            retryPolicy={"limit": 1, "backoff": {"duration": "5m"}})
    flow.fail("short")
    flow.fail("long")
    flow.wait_for_states(long="Waiting")
    operators.kill(operator)
    operators.start()
    flow.assert_ran("long short short")


def test_stop_skips_waiting_steps_and_tracks_running_ones(namespace):
    flow = namespace.submit(graph("bad busy next:busy"))
    flow.run("busy")
    flow.fail("bad")
    flow.wait_for_phase("Failed")
    flow.wait_for_states(bad="Failed", busy="Running", next="Skipped")
    flow.finish("busy")
    flow.wait_for_states(busy="Succeeded", next="Skipped")
    flow.assert_ran("bad busy")


def test_cancel_also_deletes_running_jobs(namespace):
    flow = namespace.submit(graph("bad busy"), failurePolicy={"action": "Cancel"})
    flow.run("busy")
    flow.fail("bad")
    flow.wait_until_deleted("busy")
    flow.wait_for_states(bad="Failed", busy="Cancelled")
    flow.wait_for_phase("Failed")
    assert flow.is_untouched("bad")


def test_continue_first_runs_what_does_not_depend_on_the_failure(namespace):
    flow = namespace.submit(graph("bad lost:bad good next:good"), failurePolicy={"action": "Continue"})
    flow.run("good")
    flow.fail("bad")
    flow.wait_for_states(bad="Failed", lost="Skipped", next="Waiting")
    assert flow.phase() == "Running"
    flow.finish("good next")
    flow.wait_for_phase("Failed")
    flow.assert_ran("bad good next")


def test_the_first_rule_that_matches_target_and_reason_wins(namespace):
    rules = [{"name": "otherReason", "onReasons": ["DeadlineExceeded"], "action": "Fail"},
             {"targets": ["optional"], "action": "Ignore"},
             {"targets": ["flaky"], "onReasons": ["Terminated"], "action": "Retry"},
             {"action": "Fail"}]
    flow = namespace.submit(graph("optional flaky:optional last:flaky"), retryPolicy=QUICK_RETRY,
                            failurePolicy={"rules": rules})
    flow.fail("optional")
    flow.set_job_phase("flaky", "Terminated")
    flow.finish("flaky", attempt=2)
    flow.fail("last")
    flow.wait_for_phase("Failed")
    flow.assert_ran("optional flaky flaky last")


def test_an_ignored_failure_lets_the_flow_succeed(namespace):
    flow = namespace.submit(graph("a"), failurePolicy={"rules": [{"action": "Ignore"}]})
    flow.fail("a")
    flow.wait_for_phase("Succeed")
    assert flow.steps()["a"]["state"] == "Succeeded"


def test_retry_uncounted_leaves_the_limit_untouched(namespace):
    rules = [{"onReasons": ["JobDeleted"], "action": "RetryUncounted"}]
    flow = namespace.submit(graph("a"), retryPolicy=QUICK_RETRY, failurePolicy={"rules": rules})
    for attempt in (1, 2):
        flow.run("a", attempt)
        flow.wait_for_step("a", state="Running", attempt=attempt)
        namespace.api.delete(namespace.path(VOLCANO_JOB, name_of(flow.job("a", attempt))))
    flow.fail("a", 3)
    flow.fail("a", 4)
    flow.wait_for_phase("Failed")
    flow.assert_ran("a a a a")


def test_a_running_job_deleted_by_hand_fails_its_step(namespace):
    flow = namespace.submit(graph("a"))
    flow.run("a")
    flow.wait_for_states(a="Running")
    namespace.api.delete(namespace.path(VOLCANO_JOB, "flow-a"))
    flow.wait_for_step("a", state="Failed", reason="JobDeleted")
    flow.assert_ran("a")


def test_an_aborted_job_is_waited_for(namespace):
    flow = namespace.submit(graph("a"), retryPolicy=QUICK_RETRY)
    flow.set_job_phase("a", "Aborted")
    flow.wait_for_status(unKnowJobs=["flow-a"])
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a")
