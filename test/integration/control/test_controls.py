"""stop, timeouts, finally and approval, through the real server and restarts."""

import time

from cluster.waiting import until
from integration.support.builders import env_of, graph
from integration.support.job_pods import JobPod, container
from integration.support.plugin import Plugin

NEWS = "$(flow.outcome): $(flow.failedSteps)"
TELL = {"finally": True, "env": {"NEWS": NEWS}}
ON_FAILURE = {"finally": True, "if": [{"value": "$(flow.outcome)", "operator": "NotIn", "values": ["Succeeded"]}]}


def test_finally_steps_are_told_each_outcome(namespace, operator):
    steps = graph("a b tell page", tell=TELL, page=ON_FAILURE)
    flow = namespace.submit(steps, failurePolicy={"action": "Continue"})
    plugin = Plugin(namespace)
    flow.job("a")
    flow.job("b")
    plugin.run("stop", "flow")
    assert env_of(flow.job("tell"))["NEWS"] == "Stopped: "
    flow.finish("tell page")
    assert flow.wait_for_condition("Failed")["reason"] == "Stopped"
    assert "is stopped" in plugin.error("retry", "flow", "a")

    plugin.run("resume", "flow")
    flow.fail("b", 2)
    flow.fail("a", 2)
    assert env_of(flow.job("tell", 2))["NEWS"] == "Failed: a,b"
    flow.finish("tell page", 2)
    assert flow.wait_for_condition("Failed")["reason"] == "StepFailed"

    plugin.run("retry", "flow")
    flow.finish("a b", 3)
    assert env_of(flow.job("tell", 3))["NEWS"] == "Succeeded: "
    flow.finish("tell", 3)
    flow.wait_for_phase("Succeed")
    flow.wait_for_states(page="Skipped")


def test_a_flow_times_out_and_goes_on_once_that_is_raised(namespace, operator):
    flow = namespace.submit(graph("a tell", tell=TELL))
    flow.job("a")
    flow.edit(timeout="2s")
    assert env_of(flow.job("tell"))["NEWS"] == "TimedOut: "
    flow.finish("tell")
    assert flow.wait_for_condition("Failed")["reason"] == "TimedOut"
    flow.edit(timeout="1h")
    flow.finish("a tell", 2)
    flow.wait_for_phase("Succeed")


def test_a_timeout_that_is_added_later_counts_from_before_a_restart(namespace, operators):
    first = operators.start()
    flow = namespace.submit(graph("a"))
    flow.run("a")
    flow.wait_for_states(a="Running")
    operators.kill(first)
    time.sleep(3)
    flow.edit(graph("a", a={"timeout": "3s"}))
    operators.start()
    until(flow.status, "the first status of the edit")
    assert flow.steps()["a"]["reason"] == "TimedOut"
    flow.wait_until_deleted("a")


def test_a_pending_timeout_keeps_the_cause_for_readers_and_rules(namespace, operator):
    rules = [{"onReasons": ["InvalidImageName"], "action": "Fail"}]
    flow = namespace.submit(graph("a"), retryPolicy={"limit": 3}, failurePolicy={"rules": rules})
    JobPod(namespace, flow.job("a")).report(**container("waiting", reason="InvalidImageName", message="no capitals"))
    flow.wait_for_step("a", reason="InvalidImageName")
    flow.edit(graph("a", a={"pendingTimeout": "1s"}))
    assert "no capitals" in flow.wait_for_step("a", state="Failed", reason="PendingTimedOut")["message"]


def test_approve_gives_the_tokens_of_the_steps_that_wait(namespace, proxy, operators):
    first = operators.start()
    gated = {"approval": "Required"}
    flow = namespace.submit(graph("a b c d:a", a=gated, b=gated, c=gated, d=gated))
    plugin = Plugin(namespace)
    until(lambda: len([each for each in flow.events() if each["reason"] == "WaitingForApproval"]) == 3, "three Events")
    operators.kill(first)
    # The audit log may yet get the last write of the first operator.
    operators.start_ready(port=proxy.port)
    time.sleep(2)
    assert [each for each in proxy.requests if not each.startswith("GET") and namespace.name in each] == []

    assert "does not wait for approval" in plugin.error("approve", "flow", "a", "d")
    assert "kubectl jobflow approve flow a" in plugin.run("get", "flow").stdout
    plugin.run("approve", "flow", "a")
    flow.assert_ran("a")
    flow.wait_for_states(a="Pending")
    assert plugin.run("approve", "flow").stdout.count("approved") == 2
    flow.assert_ran("a b c")
    flow.wait_for_states(b="Pending", c="Pending")
    assert "no step" in plugin.error("approve", "flow")
