"""kubectl jobflow retry."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from integration.support.builders import graph
from integration.support.plugin import Plugin, flow_file


@pytest.mark.parametrize("how", ["--server-side=false", "--server-side"])
def test_applying_the_unchanged_file_neither_undoes_nor_repeats_a_retry(namespace, operator, how):
    steps = graph("a b:a c:b", b={"rerun": 3})
    namespace.define_missing(steps)
    namespace.kubectl("apply", how, "-f", "-", stdin=flow_file(steps))
    flow, plugin = namespace.flow("flow"), Plugin(namespace)
    flow.finish("a")

    # The second retry finds a spec whose `rerun` the apply has lowered again.
    for attempt in (1, 2):
        flow.fail("b", attempt)
        flow.wait_for_step("b", state="Failed", attempt=attempt)
        done = plugin.run("retry", "flow")
        assert done.stdout.endswith("jobflow.flow.volcano.sh/flow retried\n") and done.stderr == ""
        assert flow.status(), "retry returned before the operator had seen it"
        flow.wait_for_step("b", state="Pending", attempt=attempt + 1)
        (plan,) = plugin.json("plan", how, "-f", "-", stdin=flow_file(steps))["flows"]
        assert [step["action"] for step in plan["steps"]] == ["keep", "change", "keep"]
        assert plan["steps"][1]["reason"].endswith("so it does not run again")
        namespace.kubectl("apply", how, "-f", "-", stdin=flow_file(steps))

    flow.finish("b", 3)
    flow.finish("c")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b b b c")


def test_retry_runs_named_steps_with_their_descendants_under_any_update_policy(namespace, operator):
    flow = namespace.submit(graph("a b:a c:b d:c"), updatePolicy="Reject")
    flow.finish("a b")
    flow.wait_for_states(c="Pending")
    plugin = Plugin(namespace)
    assert "has no failed step" in plugin.error("retry", "flow")
    assert 'has no step "x"' in plugin.error("retry", "flow", "b", "x")
    assert "no run to repeat" in plugin.error("retry", "flow", "d")
    for dry_run in ("--dry-run", "--dry-run=server"):
        assert "cancels job flow-c" in plugin.run("retry", "flow", dry_run, "b").stdout
    assert flow.get()["metadata"]["generation"] == 1

    plugin.run("retry", "flow", "b")
    flow.finish("b c", 2)
    flow.assert_ran("a b b c c d")


# The web view names the steps that its preview has chosen.
@pytest.mark.parametrize("cancels_a_job, named", [(False, []), (False, ["waits", "next"]), (True, [])])
def test_retry_takes_up_what_the_flows_timeout_has_skipped(namespace, operator, cancels_a_job, named):
    retries = {"limit": 1, "backoff": {"duration": "1h", "maxDuration": "1h"}}
    flow = namespace.submit(graph("waits next:waits other"), retryPolicy=retries)
    flow.fail("waits")
    flow.wait_for_step("waits", reason="RetryBackoff")
    if not cancels_a_job:
        flow.finish("other")
        flow.wait_for_states(waits="Waiting", next="Waiting", other="Succeeded")
    flow.edit(timeout="1ms")
    flow.wait_for_phase("Failed")
    assert "reopenedAt" not in flow.status()["record"]
    effects = Plugin(namespace).run("retry", "flow", *named).stdout
    assert "unskip  waits" in effects and "unskip  next" in effects
    assert "reopenedAt" in flow.status()["record"]
    assert not any("rerun" in step for step in flow.get()["spec"]["flows"][:2]), "that would refuse their cache"


def test_a_step_that_would_be_skipped_again_does_not_stop_the_retry_of_a_timed_out_flow(namespace, operator):
    gated = {"approval": "Required"}
    wanted = {"if": [{"value": "$(params.deploy)", "operator": "In", "values": ["yes"]}]}
    flow = namespace.submit(graph("deploy other", deploy={**gated, **wanted}, other=gated), params={"deploy": "yes"},
                            timeout="1ms")
    flow.wait_for_states(deploy="Skipped", other="Skipped")
    flow.edit(params={"deploy": "no"})
    flow.wait_for_phase("Failed")
    effects = Plugin(namespace).run("retry", "flow").stdout
    assert "unskip  other" in effects and "deploy" not in effects


def test_a_retry_that_no_operator_answers_fails_and_takes_effect_later(namespace, operators):
    first = operators.start()
    flow = namespace.submit(graph("a"))
    flow.fail("a")
    flow.wait_for_phase("Failed")
    operators.kill(first)
    assert "no operator has answered" in Plugin(namespace).error("retry", "flow", "--timeout=100ms")
    operators.start()
    flow.assert_ran("a a")


def test_retries_of_different_steps_at_one_time_all_take_effect(namespace, operator):
    flow = namespace.submit(graph("a b c d"))
    flow.finish("a b c d")
    flow.wait_for_phase("Succeed")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda step: Plugin(namespace).run("retry", "flow", step), "abcd"))
    flow.assert_ran("a a b b c c d d")
