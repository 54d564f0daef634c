"""dependsOn.when and dependsOn.strategy, and the steps that they skip."""

import pytest

from integration.support.builders import CHANGED, graph, waits

pytestmark = pytest.mark.usefixtures("operator")


def test_when_failed_runs_a_handler_and_its_followers_before_the_flow_fails(namespace):
    flow = namespace.submit(graph("a alert:a page:alert", alert=waits(when="Failed")))
    flow.fail("a")
    flow.finish("alert")
    flow.run("page")
    flow.wait_for_states(a="Failed", page="Running")
    assert flow.phase() == "Running"
    flow.finish("page")
    flow.wait_for_phase("Failed")


def test_a_success_skips_a_handler_and_its_followers_and_the_flow_succeeds(namespace):
    flow = namespace.submit(graph("a alert:a page:alert", alert=waits(when="Failed")))
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    flow.wait_for_states(alert="Skipped", page="Skipped")
    flow.assert_ran("a")


@pytest.mark.parametrize("job_phase, flow_phase", [("Completed", "Succeed"), ("Failed", "Failed")])
def test_when_finished_runs_after_either_end(namespace, job_phase, flow_phase):
    flow = namespace.submit(graph("a tidy:a", tidy=waits(when="Finished")))
    flow.run("a")
    flow.assert_ran("a")
    flow.set_job_phase("a", job_phase)
    flow.finish("tidy")
    flow.wait_for_phase(flow_phase)


def test_when_finished_counts_a_step_that_a_failure_skipped(namespace):
    flow = namespace.submit(graph("a b:a tidy:b", tidy=waits(when="Finished")))
    flow.fail("a")
    flow.finish("tidy")
    flow.wait_for_phase("Failed")
    flow.assert_ran("a tidy")


@pytest.mark.parametrize("phase", ["Running", "Completed"])
def test_when_running_holds_once_the_target_runs_or_has_succeeded(namespace, phase):
    flow = namespace.submit(graph("a b:a", b=waits(when="Running")))
    flow.set_job_phase("a", "Pending")
    flow.assert_ran("a")
    flow.set_job_phase("a", phase)
    flow.assert_ran("a b")


def test_strategy_any_starts_once_after_the_first_target(namespace):
    flow = namespace.submit(graph("a b c:a,b", c=waits(strategy="Any")))
    flow.assert_ran("a b")
    flow.finish("b c a")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b c")


def test_a_skipped_step_never_satisfies_any(namespace):
    flow = namespace.submit(graph("a alert:a c:alert", alert=waits(when="Failed"), c=waits(strategy="Any")))
    flow.finish("a")
    flow.wait_for_states(alert="Skipped", c="Skipped")
    flow.assert_ran("a")


def test_a_skipped_step_runs_once_an_edit_lifts_the_cause(namespace):
    handler = waits(when="Failed")
    flow = namespace.submit(graph("a alert:a", alert=handler))
    flow.finish("a")
    flow.wait_for_states(alert="Skipped")
    flow.edit(graph("a alert:a", a=CHANGED, alert=handler))
    flow.fail("a", 2)
    flow.assert_ran("a a alert")
