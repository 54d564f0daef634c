"""Results that steps with `cache` store and reuse."""

from datetime import datetime, timedelta, timezone

import pytest

from cluster.api import STEP_RESULT, Json
from cluster.waiting import until
from integration.support.builders import CHANGED, container_of, env_of, graph, name_of, task
from integration.support.plugin import Plugin, flow_file

CACHE: Json = {"cache": {"maxAge": "1h"}}


def wait_for_results(namespace, count):
    until(lambda: len(namespace.items(STEP_RESULT)) == count, f"{count} results")


def run_first(namespace, steps, names, results, **spec):
    flow = namespace.submit(steps, "first", **spec)
    flow.finish(names)
    wait_for_results(namespace, results)
    return flow


def test_undoing_an_edit_runs_nothing_and_the_plugin_says_so(namespace, operator):
    plugin, steps = Plugin(namespace), graph("a b:a c:b", a=CACHE, b=CACHE)
    flow = run_first(namespace, steps, "a b c", 2)
    flow.edit(graph("a b:a c:b", a={**CACHE, **CHANGED}, b=CACHE))
    flow.run("a", 2)
    flow.wait_for_states(a="Running")
    for name in ("first", "new"):
        planned = plugin.json("plan", "-f", "-", stdin=flow_file(steps, name))["flows"][0]["steps"]
        assert [step.get("cached") for step in planned] == [1, 1, None]
    flow.edit(steps)
    flow.job("c", 2)
    flow.wait_for_step("b", state="Succeeded", reason="Cached")
    flow.assert_ran("a a b c c")
    assert "Reused from step b of flow first" in plugin.run("get", "first", "-o", "wide").stdout


def test_another_flow_gets_the_outputs_without_a_slot_and_after_a_restart(namespace, operators):
    first = operators.start()
    cached = {**CACHE, "outputs": ["x"]}
    flow = namespace.submit(graph("a", a=cached), "first")
    namespace.give_outputs(flow.job("a"), "x=7")
    flow.finish("a")
    wait_for_results(namespace, 1)
    operators.kill(first)
    operators.start()
    second = namespace.submit(graph("busy"), "second", parallelism=1)
    second.run("busy")
    second.edit(graph("busy a b", a=cached, b={"env": {"X": "$(steps.a.outputs.x)"}}))
    second.wait_for_step("a", reason="Cached", outputs={"x": "7"})
    second.finish("busy")
    assert env_of(second.job("b"))["X"] == "7"
    assert "first   a" in namespace.kubectl("get", "stepresults").stdout


WORKSPACE: Json = {"mountPath": "/data", "claimName": "data"}


def test_an_undone_edit_runs_again_where_the_step_writes_files(namespace, operator):
    steps = graph("a", a={**CACHE, "env": {"V": "$(params.v)"}})
    flow = run_first(namespace, steps, "a", 1, params={"v": "A"}, workspace=WORKSPACE)
    flow.edit(params={"v": "B"})
    flow.finish("a", 2)
    wait_for_results(namespace, 2)
    flow.wait_for_phase("Succeed")
    undone = flow_file(steps, "first", params={"v": "A"}, workspace=WORKSPACE)
    assert "cached" not in Plugin(namespace).json("plan", "-f", "-", stdin=undone)["flows"][0]["steps"][0]
    flow.edit(params={"v": "A"})
    assert env_of(flow.job("a", 3))["V"] == "A"
    namespace.submit(steps, "second", params={"v": "B"}, workspace=WORKSPACE).job("a")


def test_a_step_that_writes_files_reuses_its_own_latest_result_again_and_again(namespace, operator):
    def steps(rerun):
        return graph("t a:t", t={"outputs": ["x"], "rerun": rerun}, a=CACHE)

    def wait_for_result_of(attempt):
        until(lambda: any(f"/{attempt}/" in result["metadata"]["annotations"]["flow.volcano.sh/last-attempt"]
                          for result in namespace.items(STEP_RESULT)), f"the result of attempt {attempt}")

    flow = namespace.submit(steps(0), workspace=WORKSPACE)
    namespace.give_outputs(flow.job("t"), "x=1")
    flow.finish("t a")
    for attempt in (2, 3):
        wait_for_result_of(attempt - 1)
        flow.edit(steps(attempt))
        namespace.give_outputs(flow.job("t", attempt), "x=1")
        flow.finish("t", attempt)
        flow.wait_for_step("a", reason="Cached", attempt=attempt)


def test_a_read_only_workspace_lets_flows_share_results(namespace, operator):
    read_only = {**WORKSPACE, "readOnly": True}
    first = run_first(namespace, graph("a", a=CACHE), "a", 1, workspace=read_only)
    assert container_of(first.job("a"))["volumeMounts"][0]["readOnly"] is True
    namespace.submit(graph("a", a=CACHE), "second", workspace=read_only).wait_for_step("a", reason="Cached")
    first.edit(workspace={"readOnly": False})
    assert "readOnly" not in container_of(first.job("a", 2))["volumeMounts"][0]


def test_a_raised_rerun_runs_and_replaces_the_result(namespace, operator):
    run_first(namespace, graph("a", a=CACHE), "a", 1)
    flow = namespace.submit(graph("a", a={**CACHE, "rerun": 1}), "second")
    flow.wait_for_step("a", reason="Cached")
    Plugin(namespace).run("retry", "second", "a")
    flow.finish("a")
    until(lambda: [result["spec"]["flow"] for result in namespace.items(STEP_RESULT)] == ["second"], "a new result")


@pytest.mark.parametrize("change", ["template", "target", "deleted", "too old"])
def test_what_must_miss(namespace, operator, change):
    text = "t a:t" if change == "target" else "a"
    first = run_first(namespace, graph(text, a=CACHE), "t a" if change == "target" else "a", 1)
    if change == "template":
        namespace.kubectl("delete", "jobtemplate", "a")
        namespace.define("a", tasks=[task(script="other")])
        first.wait_for_step("a", templateChanged=True)
    if change == "deleted":
        namespace.kubectl("delete", "stepresults", "--all")
    flow = namespace.submit(graph(text, a={"cache": {"maxAge": "1ms"}} if change == "too old" else CACHE), "second")
    if change == "target":
        flow.finish("t")
    flow.job("a")


def test_no_failure_is_stored_even_one_that_is_ignored(namespace, operator):
    flow = namespace.submit(graph("a b:a", a=CACHE, b=CACHE), failurePolicy={"rules": [{"action": "Ignore"}]})
    flow.fail("a")
    flow.finish("b")
    wait_for_results(namespace, 1)
    second = namespace.submit(graph("a b:a", a=CACHE, b=CACHE), "second")
    second.finish("a")
    second.job("b")


def test_each_item_has_its_own_result_and_a_join_depends_on_all(namespace, operator):
    def steps(*values):
        return graph("a b:a", a={**CACHE, "forEach": {"items": list(values)}}, b=CACHE)

    run_first(namespace, steps("x", "y"), "a[x] a[y] b", 3)
    same, more = namespace.submit(steps("y", "x"), "same"), namespace.submit(steps("x", "y", "z"), "more")
    same.wait_for_phase("Succeed")
    more.finish("a[z]")
    more.assert_ran("a b")
    assert same.started() == []


def test_a_result_is_deleted_once_it_has_expired(namespace, operator):
    # A short maxAge could pass before the result is stored or seen, so the test brings the expiry forward.
    form = "%Y-%m-%dT%H:%M:%SZ"
    run_first(namespace, graph("a", a=CACHE), "a", 1)
    (result,) = namespace.items(STEP_RESULT)
    made, expires = (datetime.strptime(result["spec"][field], form) for field in ("time", "expires"))
    assert 3600 <= (expires - made).total_seconds() <= 3601
    soon = datetime.now(timezone.utc) + timedelta(seconds=2)
    namespace.api.patch(namespace.path(STEP_RESULT, name_of(result)), {"spec": {"expires": soon.strftime(form)}})
    wait_for_results(namespace, 0)


def test_a_store_that_fails_costs_only_the_reuse(namespace, proxy, operators):
    refusals = proxy.refuse(r"/stepresults/", [500])
    operators.start(port=proxy.port)
    flow = namespace.submit(graph("a b:a", a=CACHE, b=CACHE))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    assert refusals.struck and namespace.items(STEP_RESULT) == []


def test_no_shipped_role_may_write_results(namespace):
    for role, verb in (("jobflow-view", "get"), ("jobflow-edit", "create")):
        namespace.kubectl("create", "rolebinding", role, f"--clusterrole={role}", f"--user={role}")
        namespace.wait_for_right(role, verb, "jobflows")
        answer = namespace.kubectl("auth", "can-i", "create", "stepresults", f"--as={role}", check=False)
        assert answer.stdout.strip() == "no"
