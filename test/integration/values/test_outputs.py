"""Values that steps hand on, and conditions on them."""

import pytest

from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import CHANGED, QUICK_RETRY, env_of, graph, waits
from integration.support.flow import Flow
from integration.support.namespace import Namespace

OUTPUT = "$(steps.a.outputs.x)"
GIVES = {"outputs": ["x"]}
TAKES = {"env": {"X": OUTPUT}}


def finish_with(namespace: Namespace, flow: Flow, message: str, attempt: int = 1) -> None:
    namespace.give_outputs(flow.job("a", attempt), message)
    flow.finish("a", attempt)


def test_a_rerun_hands_on_its_new_value_and_only_steps_with_outputs_cost_a_list(namespace, operator):
    audit = Audit(namespace.plane)
    flow = namespace.submit(graph("a b", a=GIVES, b=TAKES))
    finish_with(namespace, flow, "x=$(HOME)")
    assert env_of(flow.job("b"))["X"] == "$$(HOME)"
    flow.finish("b")
    flow.wait_for_phase("Succeed")
    of_late_jobs = "fieldSelector=status.phase%21%3DSucceeded&"
    assert sum(f"{namespace.name}/pods" in each and of_late_jobs not in each for each in audit.requests()) == 1
    flow.edit(graph("a b", a={**GIVES, **CHANGED}, b=TAKES))
    finish_with(namespace, flow, '{"x": 2}', attempt=2)
    assert env_of(flow.job("b", 2))["X"] == "2"


def test_nothing_starts_and_no_job_goes_before_the_outputs_are_stored(namespace, proxy, operators):
    refusals = proxy.refuse(r"^PATCH .*/jobflows/.*/status", [503])
    first = operators.start(port=proxy.port)
    flow = namespace.submit(graph("a b", a={**GIVES, "patch": {"jobSpec": {"ttlSecondsAfterFinished": 0}}}, b=TAKES))
    finish_with(namespace, flow, "x=1")
    until(lambda: refusals.struck, "a status to be refused")
    flow.assert_ran("a")
    assert flow.is_untouched("a")
    operators.kill(first)
    operators.start()
    assert env_of(flow.job("b"))["X"] == "1"
    flow.wait_until_deleted("a")


def test_a_missing_output_is_retried_and_once_ignored_only_a_default_stands_for_it(namespace, operator):
    steps = graph("a b bare judged", a=GIVES, b={"env": {"X": "$(steps.a.outputs.x:-none)"}}, bare=TAKES,
                  judged={"if": [{"value": OUTPUT, "operator": "Gt", "values": [1]}]})
    flow = namespace.submit(steps, retryPolicy={**QUICK_RETRY, "limit": 5}, failurePolicy={"action": "Continue"})
    finish_with(namespace, flow, "y=1")
    flow.job("a", 2)
    flow.edit(failurePolicy={"rules": [{"onReasons": ["OutputMissing"], "action": "Ignore"}]})
    flow.wait_for_condition("Planned")
    flow.finish("a", attempt=2)
    assert env_of(flow.job("b"))["X"] == "none"
    assert "$(steps.a.outputs.x:-TEXT)" in flow.wait_for_step("bare", state="Failed", reason="InvalidValue")["message"]
    flow.wait_for_step("judged", state="Skipped", reason="ConditionNotMet")
    assert flow.attempts("bare") == []


@pytest.mark.parametrize("step", [
    {"if": [{"value": OUTPUT, "operator": "Gt", "values": [1]}]},
    {"patch": {"jobSpec": {"minAvailable": OUTPUT}}},
    {"container": {"image": "i", "resources": {"limits": {"memory": OUTPUT}}}},
    {"container": {"image": "i"}, "pod": {"hostname": OUTPUT}},
    {"container": {"image": "i", "command": ["sh", "-c", "cat $(X)"]}, "env": {"X": OUTPUT}},
], ids=["no number", "no count", "no quantity", "no name", "no plain word"])
def test_an_output_that_cannot_be_used_fails_the_step_for_good(namespace, operator, step):
    flow = namespace.submit(graph("a b", a=GIVES, b=step), retryPolicy=QUICK_RETRY)
    finish_with(namespace, flow, "x=A lot")
    flow.wait_for_step("b", state="Failed", reason="InvalidValue", attempt=1)
    flow.wait_for_phase("Failed")
    flow.assert_ran("a")
    flow.edit(graph("a b", a={**GIVES, "rerun": 1}, b=step))
    finish_with(namespace, flow, "x=2", attempt=2)
    flow.assert_ran("a a b")


def test_outputs_for_which_the_flow_has_no_room_fail_the_attempt(namespace, operator):
    flow = namespace.submit(graph("a", a=GIVES), params={"padding": "x" * 1_480_000})
    finish_with(namespace, flow, "x=" + "<" * 4000)
    assert "room" in flow.wait_for_step("a", state="Failed", reason="OutputTooLarge")["message"]


def test_a_false_if_skips_those_that_need_the_step_and_a_handler_sees_the_state(namespace, operator):
    never = {"if": [{"value": OUTPUT, "operator": "NotIn", "values": ["1"]}]}
    handler = {"env": {"STATE": "$(steps.b.state)"}, **waits(when="Finished")}
    flow = namespace.submit(graph("a b c:b h:c", a=GIVES, b=never, h=handler))
    finish_with(namespace, flow, "x=1")
    assert '"1" is among "1"' in flow.wait_for_step("b", state="Skipped", reason="ConditionNotMet")["message"]
    assert env_of(flow.job("h")) == {"STATE": "Skipped"}
    flow.assert_ran("a h")
