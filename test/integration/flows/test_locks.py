"""Locks, within a flow and across the flows of a namespace."""

import re
from typing import Any

from cluster.api import JOB_FLOW, POD, STEP_RESULT, Json
from cluster.ports import reserve_port
from cluster.waiting import until
from integration.support.builders import batch_job, graph, name_of, volcano_job
from integration.support.flow import Flow
from integration.support.namespace import Namespace
from integration.support.operators import http_get
from integration.support.plugin import Plugin


def locks(*names: str, limit: int = 1) -> Json:
    return {"locks": [{"name": name, "limit": limit} for name in names]}


def waits(flow: Flow, step: str = "a", words: str = "") -> None:
    def shown() -> bool:
        status = flow.steps().get(step, {})
        return status.get("reason") == "WaitingForLock" and words in status.get("message", "")

    until(shown, f"{step} of {flow.name} to wait for a lock, with {words!r}")
    assert flow.attempts(step) == []


def holder(namespace: Namespace, name: str, fields: Json) -> Flow:
    flow = namespace.submit(graph("a", a=fields), name)
    flow.job("a")
    return flow


def waiter(namespace: Namespace, name: str, fields: Json, words: str = "", **spec: Any) -> Flow:
    flow = namespace.submit(graph("a", a=fields), name, **spec)
    waits(flow, words=words)
    return flow


def test_the_limit_holds_and_the_lowest_counts(namespace, operator):
    first, second = (holder(namespace, name, locks("db", limit=2)) for name in ("first", "second"))
    wide = waiter(namespace, "wide", locks("$(params.lock)", limit=5), "and 1 more", params={"lock": "db"})
    alone = waiter(namespace, "alone", locks("db"))
    first.finish("a")
    wide.job("a")
    second.fail("a")
    waits(alone, words="held by step a of flow wide")
    alone.assert_ran("")
    wide.finish("a")
    alone.job("a")


def test_a_step_takes_all_its_locks_at_once_and_is_not_passed(namespace, operator):
    first = holder(namespace, "first", locks("x"))
    both = waiter(namespace, "both", locks("x", "y"), "held by step a of flow first")
    late = waiter(namespace, "late", locks("y"), "behind a step that has waited longer")
    holder(namespace, "other", locks("z"))
    first.finish("a")
    both.job("a")
    waits(late, words="held by step a of flow both")
    both.edit(graph("a", a=locks("x")))
    both.assert_ran("a")
    both.finish("a")
    late.job("a")


def test_a_step_that_waits_uses_no_slot_and_items_take_turns(namespace, operator):
    first = holder(namespace, "first", locks("x"))
    flow = namespace.submit(graph("a b", a={**locks("x"), "forEach": {"count": 2}}), parallelism=1)
    flow.finish("b")
    flow.assert_ran("b")
    flow.edit(parallelism=5)
    first.finish("a")
    flow.assert_ran("a b")
    flow.finish("a[0] a[1]")
    flow.wait_for_phase("Succeed")


def test_get_shows_an_item_under_the_lock_that_its_value_names(namespace, operator):
    holder(namespace, "first", locks("db-eu"))
    namespace.submit(graph("a", a={**locks("db-$(item.value)"), "forEach": {"items": ["eu"]}}), "sweep")
    until(lambda: ["db-eu", "1", "first/a", "sweep/a[value=eu]"] in map(
        str.split, Plugin(namespace).run("get", "sweep").stdout.splitlines()), "get to show the waiter")


def test_a_step_whose_lock_is_free_keeps_its_slot(namespace, operator):
    # With a template each, step a could give up its slot while the operator has yet to see its template.
    namespace.define("shared")
    shared = {"template": "shared"}
    flow = namespace.submit(graph("a b", a={**shared, **locks("x")}, b=shared), parallelism=1)
    flow.finish("a")
    flow.job("b")
    assert flow.started() == ["a", "b"]


def test_a_deleted_holders_pods_and_the_order_outlast_a_restart(namespace, operators):
    def waiting() -> str:
        return http_get(port, "/metrics")[1].partition("\njobflow_steps_waiting_for_lock ")[2].partition("\n")[0]

    operator = operators.start()
    first = holder(namespace, "first", locks("x"))
    job = first.job("a")
    namespace.create(POD, "slow-to-stop", **job["spec"]["tasks"][0]["template"])
    line = [waiter(namespace, name, locks("x")) for name in ("z", "m", "gone", "b")]
    namespace.api.delete(first.path)
    first.wait_until_deleted("a")
    line[0].assert_ran("")
    until(lambda: re.search("z/a.*m/a.*gone/a.*b/a", Plugin(namespace).run("get", "m").stdout, re.DOTALL),
          "get to show the line in its order")

    operators.kill(operator)
    port = reserve_port()
    operators.start(f"--metrics-port={port}")
    until(lambda: waiting() == "4", "all to be back in line")
    namespace.api.delete(line.pop(2).path)
    until(lambda: waiting() == "3", "the deleted flow to leave the line")
    waits(line[0], words="held by step a of flow first")
    namespace.api.patch(f"{namespace.path(POD, 'slow-to-stop')}/status", {"status": {"phase": "Failed"}})
    for flow in line:
        flow.finish("a")
    until(lambda: waiting() == "0", "the line to be empty")


def test_a_cached_step_takes_no_lock_and_an_edit_or_a_stop_ends_a_wait(namespace, operator):
    cached = {"cache": {"maxAge": "1h"}}
    earlier = holder(namespace, "earlier", cached)
    earlier.finish("a")
    earlier.wait_for_phase("Succeed")
    until(lambda: namespace.items(STEP_RESULT), "the result to be stored")
    first = holder(namespace, "first", locks("x"))
    again = namespace.submit(graph("a", a={**cached, **locks("x")}), "again")
    again.wait_for_phase("Succeed")
    assert again.started() == []

    edited, stopped, held, last = (waiter(namespace, name, locks("x")) for name in ("edited", "stop", "held", "last"))
    edited.edit(graph("a"))
    edited.job("a")
    stopped.edit(stop=True)
    held.edit(suspend=True)
    until(lambda: stopped.status() and held.status(), "the edits to be seen")
    first.finish("a")
    last.finish("a")
    assert stopped.started() == held.started() == []
    held.edit(suspend=False)
    held.job("a")


def test_a_lock_on_a_sub_flow_covers_the_child_and_allows_none_inside(namespace, operator):
    def call(**of_second: Any) -> list[Json]:
        steps = graph("one two:one", one={"job": volcano_job()}, two={"job": volcano_job(), **of_second})
        return [{"name": "call", "flow": {"spec": {"flows": steps}}, **locks("x")}]

    namespace.create(JOB_FLOW, "parent", spec={"flows": call(**locks("y"))})
    child = namespace.flow(name_of(until(
        lambda: [each for each in namespace.items(JOB_FLOW) if "caller" in each["spec"]], "the child")[0]))
    outside = waiter(namespace, "outside", locks("x"), "held by step call of flow parent")
    child.finish("one")
    assert "Step call of flow parent" in child.wait_for_step("two", state="Blocked", reason="NestedLock")["message"]
    namespace.api.patch(namespace.path(JOB_FLOW, "parent"), {"spec": {"flows": call()}})
    child.assert_ran("one two")
    assert outside.started() == []
    child.finish("two")
    outside.job("a")


def test_a_turn_that_was_given_back_just_before_a_crash_is_no_turn_afterwards(namespace, proxy, operators):
    operator = operators.start(port=proxy.port)
    first = holder(namespace, "first", locks("x"))
    refused = waiter(namespace, "refused", {**locks("x"), "job": batch_job()})
    second = waiter(namespace, "second", locks("x"))
    proxy.refuse(r"^POST /apis/batch/v1/", [403])
    first.finish("a")
    second.job("a")
    operators.kill(operator)
    operators.start()
    waits(refused, words="held by step a of flow second")
    second.finish("a")
    refused.job("a")


def test_a_flow_whose_status_cannot_be_stored_does_not_keep_the_lock(namespace, proxy, operators):
    operators.start(port=proxy.port)
    first = holder(namespace, "first", locks("x"))
    stuck, last = (waiter(namespace, name, locks("x")) for name in ("stuck", "last"))
    proxy.refuse(r"^PATCH .*/jobflows/stuck\b", [403])
    first.finish("a")
    last.job("a", seconds=60)
    assert stuck.started() == []
    proxy.heal()
    last.finish("a")
    stuck.job("a", seconds=60)


def test_a_step_whose_creates_keep_failing_lets_the_next_in_line_pass(namespace, proxy, operators):
    operators.start(port=proxy.port)
    first = holder(namespace, "first", locks("x"))
    failing = waiter(namespace, "failing", {**locks("x"), "job": batch_job()})
    last = waiter(namespace, "last", locks("x"))
    proxy.refuse(r"^POST /apis/batch/v1/", [500])
    first.finish("a")
    # After such an answer the job may yet appear, so the lock stays taken for 45 seconds.
    last.job("a", seconds=120)
    proxy.heal()
    last.finish("a")
    failing.job("a")


def test_a_refused_step_stays_blocked_while_it_asks_for_its_lock_again(namespace, proxy, operators):
    operators.start(port=proxy.port)
    refusals = proxy.refuse(r"^POST /apis/batch/v1/", [403])
    flow = namespace.submit(graph("a", a={**locks("x"), "job": batch_job()}))
    flow.wait_for_step("a", state="Blocked")

    def was_refused_twice_more() -> bool:
        assert flow.steps()["a"]["state"] == "Blocked"
        return refusals.struck >= so_far + 2

    so_far = refusals.struck
    until(was_refused_twice_more, "two more tries")
    proxy.heal()
    flow.job("a")
