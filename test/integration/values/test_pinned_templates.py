"""Which version of a JobTemplate the items of a step start from, and which version an approval covers."""

from cluster.api import JOB_TEMPLATE, Json, Resource
from cluster.waiting import until
from integration.support.builders import QUICK_RETRY, container_of, graph, task
from integration.support.flow import Flow
from integration.support.namespace import Namespace
from integration.support.plugin import Plugin

REVISION = Resource("apps/v1", "ControllerRevision")


def sweep(values: str, **fields: object) -> list[Json]:
    return graph("a", a={"forEach": {"items": values.split(), "parallelism": 1}, **fields})


def change_template(namespace: Namespace, script: str) -> None:
    namespace.api.patch(namespace.path(JOB_TEMPLATE, "a"), {"spec": {"tasks": [task(script=script)]}})


def script_of(flow: Flow, item: str, attempt: int = 1) -> str:
    return str(container_of(flow.job(item, attempt))["command"][-1])


def token_of(flow: Flow, other_than: str = "") -> str:
    return str(until(lambda: token if (token := flow.steps().get("a", {}).get("approval")) != other_than else None,
                     "a new token"))


def test_all_items_keep_the_first_version_through_a_restart_a_retry_and_a_longer_list(namespace, operators):
    first = operators.start()
    flow = namespace.submit(sweep("x y"), retryPolicy=QUICK_RETRY)
    flow.run("a[x]")
    change_template(namespace, "new")
    flow.wait_for_step("a", templateChanged=True)
    operators.kill(first)
    operators.start()
    flow.fail("a[x]")
    # The one slot goes to the retry if its backoff is over by then.
    until(lambda: len(flow.attempts("a")) == 2, "the next job")
    for item, attempt in sorted([("a[x]", 2), ("a[y]", 1)], reverse=bool(flow.attempts("a[y]"))):
        flow.finish(item, attempt)
    flow.wait_for_phase("Succeed")
    flow.edit(sweep("x y z"))
    assert [script_of(flow, "a[x]", 2), script_of(flow, "a[y]"), script_of(flow, "a[z]")] == ["true"] * 3
    assert [each["metadata"]["ownerReferences"][0]["uid"] for each in namespace.items(REVISION)] == [flow.uid]
    assert "mixed" not in Plugin(namespace).run("get", "flow").stdout


def test_a_retry_takes_the_newer_version_and_get_marks_the_mix_until_a_rerun(namespace, operator):
    flow = namespace.submit(sweep("x y"))
    flow.finish("a[x]")
    flow.fail("a[y]")
    flow.wait_for_phase("Failed")
    change_template(namespace, "fixed")
    flow.wait_for_step("a", templateChanged=True)
    flow.edit(sweep("x y", retry=1))
    assert script_of(flow, "a[y]", 2) == "fixed"
    flow.finish("a[y]", 2)
    flow.wait_for_phase("Succeed")
    assert "(mixed templates)" in Plugin(namespace).run("get", "flow").stdout
    flow.edit(sweep("x y", retry=1, rerun=1))
    assert script_of(flow, "a[x]", 2) == "fixed"
    flow.wait_for_phase("Running")
    assert "mixed" not in Plugin(namespace).run("get", "flow").stdout


def test_a_template_that_comes_just_after_a_retry_reaches_the_retried_item(namespace, operator):
    flow = namespace.submit(sweep("x y"))
    flow.finish("a[x]")
    flow.fail("a[y]")
    flow.wait_for_phase("Failed")
    flow.edit(sweep("x y", retry=1))
    flow.job("a[y]", 2)
    change_template(namespace, "fixed")
    assert script_of(flow, "a[y]", 3) == "fixed"
    flow.assert_ran("a a a a")


def test_a_version_that_no_item_could_start_from_is_not_kept(namespace, operator):
    namespace.allow_no_jobs()
    flow = namespace.submit(sweep("x"))
    flow.wait_for_condition("Blocked")
    change_template(namespace, "fixed")
    until(lambda: any("fixed" in each["data"]["spec"] for each in namespace.items(REVISION)), "a newer version")
    namespace.allow_jobs()
    assert script_of(flow, "a[x]") == "fixed"


def test_an_approval_covers_the_version_that_the_items_start_from(namespace, operator):
    plugin = Plugin(namespace)
    flow = namespace.submit(sweep("x y", approval="Required"))
    outdated = token_of(flow)
    change_template(namespace, "second")
    token_of(flow, outdated)
    namespace.api.patch(flow.path, {"metadata": {"annotations": {"flow.volcano.sh/approved": outdated}}})
    flow.assert_ran("")
    plugin.run("approve", "flow", "a")
    flow.run("a[x]")
    flow.wait_for_states(a="Running")
    change_template(namespace, "third")
    flow.wait_for_step("a", templateChanged=True)
    flow.finish("a[x]")
    assert script_of(flow, "a[y]") == "second"
    flow.fail("a[y]")
    flow.wait_for_phase("Failed")
    flow.edit(sweep("x y", approval="Required", retry=1))
    flow.assert_ran("a a")
    token_of(flow)
    plugin.run("approve", "flow", "a")
    assert script_of(flow, "a[y]", 2) == "third"
