"""updatePolicy KeepStarted and Reject, and the two edits that rerun under every policy."""

import pytest

from integration.support.builders import CHANGED, NEW_IMAGE, QUICK_RETRY, container_of, graph

pytestmark = pytest.mark.usefixtures("operator")
every_policy = pytest.mark.parametrize("policy", ["Rerun", "KeepStarted", "Reject"])


def test_keep_started_marks_stale_runs_until_the_policy_becomes_rerun(namespace):
    flow = namespace.submit(graph("a b:a"), updatePolicy="KeepStarted")
    flow.run("a")
    flow.edit(graph("a b:a", a=CHANGED, b=CHANGED))
    flow.wait_for_step("a", state="Running", outdated=True)
    flow.finish("a b")
    assert container_of(flow.job("b"))["image"] == NEW_IMAGE
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b")

    flow.edit(updatePolicy="Rerun")
    flow.finish("a b", attempt=2)
    flow.wait_for_phase("Succeed")
    assert not flow.steps()["a"].get("outdated")
    flow.assert_ran("a b a b")


@pytest.mark.parametrize("edit", [graph("busy next", busy=CHANGED), graph("next")], ids=["rerun", "cancel"])
def test_reject_treats_a_harmful_edit_that_got_past_admission_as_invalid(namespace, edit):
    flow = namespace.submit(graph("busy"), updatePolicy="Reject")
    flow.run("busy")
    flow.wait_for_states(busy="Running")
    flow.edit(edit)
    assert "busy" in flow.wait_for_condition("Planned", "False")["message"]
    flow.assert_ran("busy")
    assert flow.is_untouched("busy")

    flow.edit(graph("busy next"))
    flow.wait_for_condition("Planned")
    flow.assert_ran("busy next")


@every_policy
def test_changing_a_failed_step_resumes_the_flow_with_fresh_retries(namespace, policy):
    flow = namespace.submit(graph("a b:a c:b"), updatePolicy=policy, retryPolicy=QUICK_RETRY)
    flow.finish("a")
    flow.fail("b")
    flow.fail("b", 2)
    flow.wait_for_phase("Failed")
    flow.edit(graph("a b:a c:b", b=CHANGED))
    flow.fail("b", 3)
    flow.finish("b", attempt=4)
    flow.finish("c")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b b b b c")


@every_policy
def test_raising_rerun_runs_a_step_and_its_descendants_again(namespace, policy):
    flow = namespace.submit(graph("a b:a c:b"), updatePolicy=policy)
    flow.finish("a b c")
    flow.wait_for_phase("Succeed")
    flow.edit(graph("a b:a c:b", b={"rerun": 1}))
    flow.finish("b c", attempt=2)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b c b c")


def test_only_a_new_highest_rerun_counts(namespace):
    flow = namespace.submit(graph("a", a={"rerun": 2}))
    flow.finish("a")
    for rerun in (1, None, 2):
        flow.edit(graph("a", a={"rerun": rerun}))
        flow.wait_for_phase("Succeed")
    flow.assert_ran("a")
    flow.edit(graph("a", a={"rerun": 3}))
    flow.assert_ran("a a")
