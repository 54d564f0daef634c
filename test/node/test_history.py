"""What is saved of a log before its pod goes."""

import pytest

from integration.files.steps import script
from integration.support.plugin import Plugin
from node.step_pods import pod_that_is_up, wait_until_gone

SAVED_LINES = 200


@pytest.mark.parametrize("run_as", ["Job", "Pod"])
def test_the_last_lines_of_a_container_that_timed_out_outlive_its_pod(namespace, run_as):
    step = script("slow", "seq 300; echo up; sleep 3600", pod={"terminationGracePeriodSeconds": 1}, timeout="1h")
    flow = namespace.submit([step], runAs=run_as)
    pod_that_is_up(namespace, "slow")
    # On a slow machine, a timeout that was short from the start could pass before the container has printed.
    flow.edit([{**step, "timeout": "1s"}])
    flow.wait_for_step("slow", state="Failed", reason="TimedOut", attempt=1)
    wait_until_gone(namespace, "slow")

    shown = Plugin(namespace).run("logs", "flow", "slow")
    assert shown.stdout.splitlines() == [*map(str, range(1, 301)), "up"][-SAVED_LINES:]
    assert "the saved end" in shown.stderr
