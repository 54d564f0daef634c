"""Steps whose job is a child flow."""

import pytest

from cluster.api import JOB_FLOW, JOB_FLOW_TEMPLATE, POD
from cluster.waiting import until
from integration.support.builders import CHANGED, IMAGE, env_of, graph, name_of
from integration.support.job_log import item_of
from integration.support.plugin import Plugin

pytestmark = pytest.mark.usefixtures("operator")

CONTINUE = {"action": "Continue"}


def calls(namespace, text, spec=None, **fields_by_step):
    """Step fields for `graph`: a sub-flow of these steps."""
    steps = graph(text, **fields_by_step)
    namespace.define_missing(steps)
    return {"flow": {"spec": {"flows": steps, **(spec or {})}}}


def children(namespace, parent):
    owned = [flow for flow in namespace.items(JOB_FLOW)
             if [owner["uid"] for owner in flow["metadata"].get("ownerReferences", [])] == [parent.uid]]
    return sorted(owned, key=lambda flow: (list(item_of(flow).values()), name_of(flow)))


def child(namespace, parent, index=0):
    return namespace.flow(name_of(until(lambda: children(namespace, parent)[index:], "a child flow")[0]))


def test_an_edit_of_a_template_reruns_only_what_is_stale_in_each_child(namespace):
    steps = graph("extract load:extract", load={"env": {"TO": "$(params.region).$(params.format)"}, "outputs": ["n"]})
    namespace.define_missing(steps)
    template = {"requiredParams": ["region"], "params": {"format": "csv"}, "flows": steps,
                "outputs": {"rows": "$(steps.load.outputs.n)"}}
    namespace.create(JOB_FLOW_TEMPLATE, "etl", spec=template)
    call = {"forEach": {"items": ["eu", "us"]}, "flow": {"template": "etl", "params": {"region": "$(item.value)"}}}
    flow = namespace.submit(graph("region report", region=call, report={"env": {"ALL": "$(steps.region.results)"}}),
                            templatePolicy="Follow")
    regions = [child(namespace, flow, 1), child(namespace, flow, 0)]
    for attempt, form in enumerate(("csv", "orc"), 1):
        namespace.api.patch(namespace.path(JOB_FLOW_TEMPLATE, "etl"), {"spec": {"params": {"format": form}}})
        for region in regions:
            region.finish("extract")
            namespace.give_outputs(region.job("load", attempt), f"n={env_of(region.job('load', attempt))['TO']}")
            region.finish("load", attempt)
        assert all(f"{region}.{form}" in env_of(flow.job("report", attempt))["ALL"] for region in ("eu", "us"))
        flow.finish("report", attempt)
        flow.wait_for_phase("Succeed")
    regions[0].assert_ran("extract load load")
    assert len(children(namespace, flow)) == 2


def test_a_failure_is_named_two_levels_up_and_retry_keeps_what_succeeded(namespace):
    inner = calls(namespace, "good bad slow", {"failurePolicy": CONTINUE})
    outer = calls(namespace, "inner", inner=inner)
    flow = namespace.submit(graph("outer", outer=outer))
    leaf = child(namespace, child(namespace, flow))
    leaf.finish("good")
    leaf.fail("bad")
    leaf.wait_for_states(good="Succeeded", bad="Failed")

    flow.edit(graph("outer", outer={**outer, "retry": 1}))
    leaf.fail("bad", 2)
    leaf.finish("slow")
    assert "Step bad failed" in flow.wait_for_step("outer", state="Failed")["message"]
    flow.edit(graph("outer", outer={**outer, "retry": 2}))
    leaf.finish("bad", 3)
    flow.wait_for_phase("Succeed")
    leaf.assert_ran("good bad bad bad slow")


def test_retry_leaves_alone_an_inner_step_that_has_tolerated_a_failed_item(namespace):
    call = calls(namespace, "sweep publish:sweep notify:publish", sweep={"forEach": {"count": 2, "maxFailures": 1}})
    flow = namespace.submit(graph("call", call=call))
    inner = child(namespace, flow)
    inner.fail("sweep[0]")
    inner.finish("sweep[1] publish")
    inner.fail("notify")
    flow.wait_for_phase("Failed")
    assert "has tolerated" in Plugin(namespace).error("retry", "flow", "call/sweep[index=0]")
    flow.edit(graph("call", call={**call, "retry": 1}))
    inner.finish("notify", 2)
    flow.wait_for_phase("Succeed")
    assert len(inner.attempts("publish")) == len(inner.attempts("sweep[0]")) == 1


def test_a_child_changes_its_queue_with_its_parent(namespace):
    queue = "kueue.x-k8s.io/queue-name"
    flow = namespace.submit(graph("call", call=calls(namespace, "a b:a")), metadata={"labels": {queue: "old"}})
    inner = child(namespace, flow)
    inner.job("a")
    flow.edit(suspend=True)
    until(lambda: inner.get()["spec"]["suspend"], "the child to be suspended")
    namespace.api.patch(flow.path, {"metadata": {"labels": {queue: "new"}}})
    flow.edit(suspend=False)
    until(lambda: not inner.get()["spec"]["suspend"], "the child to be resumed")
    inner.finish("a")
    assert inner.job("b")["metadata"]["labels"][queue] == "new"


def test_a_cached_step_inside_runs_again_for_a_raised_rerun_and_for_a_new_run_of_a_target(namespace):
    def run_newest_child(count):
        until(lambda: len(children(namespace, flow)) == count, "the next child")
        (newest,) = (name_of(each) for each in children(namespace, flow) if name_of(each) not in seen)
        seen.add(newest)
        namespace.flow(newest).finish("train")
        flow.wait_for_step("call", state="Succeeded", attempt=count)

    call, seen = calls(namespace, "train", train={"cache": {"maxAge": "1h"}}), set()
    flow = namespace.submit(graph("ingest call:ingest", call=call))
    flow.finish("ingest")
    run_newest_child(1)
    flow.edit(graph("ingest call:ingest", call={**call, "rerun": 1}))
    run_newest_child(2)
    flow.edit(graph("ingest call:ingest", ingest={"rerun": 1}, call={**call, "rerun": 1}))
    flow.finish("ingest", 2)
    run_newest_child(3)


def test_retry_reaches_through_the_most_levels_that_a_tree_may_have(namespace):
    call = calls(namespace, "work")
    for _ in range(3):
        call = calls(namespace, "inner", inner=call)
    leaf = flow = namespace.submit(graph("outer", outer=call))
    for _ in range(4):
        leaf = child(namespace, leaf)
    leaf.fail("work")
    flow.wait_for_phase("Failed")
    flow.edit(graph("outer", outer={**call, "retry": 3}))
    leaf.finish("work", 2)
    flow.wait_for_phase("Succeed")


def test_a_child_cannot_keep_other_work_under_another_update_policy(namespace):
    flow = namespace.submit(graph("call", call=calls(namespace, "work")))
    inner = child(namespace, flow)
    inner.job("work")
    steps = namespace.api.get(inner.path)["spec"]["flows"]
    inner.edit(graph("work", work=CHANGED))
    inner.job("work", 2)
    inner.edit(steps, updatePolicy="KeepStarted")
    inner.finish("work", 2)
    assert "edited by hand" in flow.wait_for_step("call", state="Failed")["message"]


def test_a_child_is_suspended_with_its_parent_and_stopped_for_a_new_target(namespace):
    call = calls(namespace, "work tidy", tidy={"finally": True})
    flow = namespace.submit(graph("deploy", deploy=call))
    first = child(namespace, flow)
    first.run("work")
    for suspend in (True, False):
        flow.edit(suspend=suspend)
        until(lambda: first.get()["spec"]["suspend"] == suspend, f"the child's suspend to be {suspend}")

    flow.edit(graph("check deploy:check", deploy=call))
    first.wait_until_deleted("work")
    flow.finish("check")
    first.run("tidy")
    first.assert_ran("work tidy")
    assert len(children(namespace, flow)) == 1
    first.finish("tidy")
    child(namespace, flow, 1).finish("work tidy")
    flow.wait_for_phase("Succeed")


def test_a_child_that_a_person_edits_or_deletes_never_gives_its_parent_success(namespace):
    call = calls(namespace, "work")
    flow = namespace.submit(graph("deleted edited", deleted=call, edited=call), failurePolicy=CONTINUE)
    edited, deleted = child(namespace, flow, 1), child(namespace, flow, 0)
    lingering = namespace.run_pod(deleted.job("work"))
    namespace.api.patch(lingering, {"metadata": {"finalizers": ["example.com/hold"]}})
    namespace.api.delete(deleted.path)
    edited.job("work")
    edited.edit(graph("work", work=CHANGED))
    edited.finish("work", 2)
    assert "edited by hand" in flow.wait_for_step("edited", state="Failed")["message"]
    flow.wait_for_step("deleted", state="Failed")

    flow.edit(graph("deleted edited", deleted={**call, "retry": 1}, edited={**call, "retry": 1}))
    edited.finish("work", 3)
    flow.wait_for_step("edited", state="Succeeded")
    assert len(children(namespace, flow)) == 1
    namespace.api.patch(lingering, {"metadata": {"finalizers": None}})
    until(lambda: not namespace.items(POD), "the deleted child's pod to go")
    child(namespace, flow, 1)
    child(namespace, flow, 0).finish("work")
    flow.wait_for_phase("Succeed")


def test_what_cannot_be_called_blocks_its_step_and_says_why(namespace):
    def template(name, step, **spec):
        namespace.create(JOB_FLOW_TEMPLATE, name, spec={"flows": [{"name": "only", **step}], **spec})

    template("tidy", {"container": {"image": IMAGE, "command": ["sh", "-c", "rm -r /data/$(params.dir)"]}},
             requiredParams=["dir"])
    template("loop", {"flow": {"template": "loop"}})
    flow = namespace.submit(graph(
        "choose absent lacking unknown words loop", choose={"outputs": ["dir"]}, absent={"flow": {"template": "none"}},
        lacking={"flow": {"template": "tidy"}}, unknown={"flow": {"template": "tidy", "params": {"dir": "a", "x": 1}}},
        words={"flow": {"template": "tidy", "params": {"dir": "$(steps.choose.outputs.dir)"}}},
        loop={"flow": {"template": "loop"}}))
    namespace.give_outputs(flow.job("choose"), "dir=a /")
    flow.finish("choose")
    causes = {"absent": "no JobFlowTemplate none", "lacking": "dir", "unknown": "no parameter", "words": "plain word"}
    until(lambda: all(cause in flow.wait_for_step(step, state="Blocked")["message"] for step, cause in causes.items()),
          f"the causes {causes}")
    until(lambda: "reaches itself" in flow.steps()["loop"].get("message", ""), "the loop to be named")
    assert len(children(namespace, flow)) == 1
