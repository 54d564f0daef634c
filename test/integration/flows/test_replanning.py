"""What each kind of edit does under updatePolicy Rerun."""

import pytest

from cluster.api import JOB_TEMPLATE
from cluster.waiting import until
from integration.support.builders import CHANGED, IMAGE, NEW_IMAGE, container_of, graph, name_of, task, waits
from integration.support.flow import job_path

pytestmark = pytest.mark.usefixtures("operator")


def test_an_added_step_runs_when_its_targets_allow(namespace):
    flow = namespace.submit(graph("a"))
    flow.run("a")
    flow.edit(graph("a free held:a"))
    flow.assert_ran("a free")
    flow.finish("a")
    flow.assert_ran("a free held")


def test_an_added_step_reopens_a_finished_flow_whose_jobs_are_gone(namespace):
    flow = namespace.submit(graph("a"), jobRetainPolicy="delete")
    flow.finish("a")
    flow.wait_until_deleted("a")
    flow.edit(graph("a b:a"))
    flow.run("b")
    flow.wait_for_phase("Running")
    assert "completionTime" not in flow.status()
    flow.finish("b")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b")


@pytest.mark.parametrize("policy", ["Rerun", "KeepStarted"])
def test_a_removed_running_step_loses_its_job(namespace, policy):
    flow = namespace.submit(graph("a b"), updatePolicy=policy)
    flow.run("b")
    flow.finish("a")
    flow.edit(graph("a"))
    flow.wait_until_deleted("b")
    flow.wait_for_phase("Succeed")
    assert flow.status()["progress"] == "1/1"


def test_a_removed_finished_step_stops_counting_and_can_be_put_back(namespace):
    flow = namespace.submit(graph("a b"))
    flow.finish("a")
    flow.wait_for_status(progress="1/2")
    flow.edit(graph("b"))
    flow.wait_for_status(progress="0/1")
    assert not flow.status().get("completedJobs")
    assert flow.is_untouched("a")
    flow.edit(graph("a b"))
    flow.wait_for_status(progress="1/2", completedJobs=["flow-a"])
    flow.assert_ran("a b")


def test_a_renamed_step_is_removed_and_added(namespace):
    namespace.define("shared")
    flow = namespace.submit(graph("old", old={"template": "shared"}))
    flow.run("old")
    flow.edit(graph("new", new={"template": "shared"}))
    flow.wait_until_deleted("old")
    flow.assert_ran("old new")


def test_changes_to_a_step_that_has_not_started_take_effect(namespace):
    flow = namespace.submit(graph("a b c:a"))
    flow.run("a b")
    flow.edit(graph("a b c:a,b", c=CHANGED))
    flow.wait_for_states(c="Waiting")
    flow.finish("a")
    flow.assert_ran("a b")
    flow.finish("b")
    assert container_of(flow.job("c"))["image"] == NEW_IMAGE


def test_a_removed_edge_releases_its_step_and_reruns_nothing(namespace):
    flow = namespace.submit(graph("a b:a c:b"))
    flow.finish("a")
    flow.run("b")
    flow.edit(graph("a b c"))
    flow.wait_for_states(a="Succeeded", b="Running", c="Pending")
    flow.assert_ran("a b c")


def test_an_edge_that_was_implied_reruns_nothing(namespace):
    flow = namespace.submit(graph("a b:a c:b"))
    flow.finish("a b")
    flow.run("c")
    flow.edit(graph("a b:a c:a,b"))
    flow.wait_for_states(c="Running")
    flow.assert_ran("a b c")


def test_bridging_a_removed_step_reruns_nothing(namespace):
    flow = namespace.submit(graph("a b:a c:b"), jobRetainPolicy="delete")
    flow.finish("a b c")
    flow.wait_until_deleted("b")
    flow.edit(graph("a c:a"))
    flow.wait_for_status(progress="2/2")
    flow.assert_ran("a b c")


def test_a_new_prerequisite_reruns_a_started_step_and_its_descendants_in_order(namespace):
    flow = namespace.submit(graph("b c:b"))
    flow.finish("b")
    flow.run("c")
    flow.edit(graph("a b:a c:b"))
    flow.wait_until_deleted("c")
    flow.finish("a")
    flow.finish("b c", attempt=2)
    flow.wait_for_phase("Succeed")
    assert flow.started() == ["b", "c", "a", "b", "c"]


def test_an_edge_between_steps_that_ran_unordered_reruns_the_later_one(namespace):
    flow = namespace.submit(graph("a b"))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    flow.edit(graph("a b:a"))
    flow.assert_ran("a b b")


def test_a_changed_step_reruns_with_its_descendants_and_nothing_else(namespace):
    diamond = "fetch left:fetch right:fetch join:left,right"
    flow = namespace.submit(graph(diamond))
    flow.finish("fetch left right join")
    flow.wait_for_phase("Succeed")
    flow.edit(graph(diamond, left=CHANGED))

    assert container_of(flow.job("left", 2))["image"] == NEW_IMAGE
    assert name_of(flow.job("left", 2)) != "flow-left"
    message = flow.wait_for_condition("Planned")["message"]
    assert "left" in message and "join" in message and "right" not in message
    until(lambda: any("left" in event["note"] for event in flow.events()), "an event about the re-plan")
    flow.assert_ran("fetch left right join left")
    flow.finish("left join", attempt=2)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("fetch left right join left join")


def test_another_template_name_is_a_changed_definition(namespace):
    namespace.define("other", tasks=[task(image=NEW_IMAGE)])
    flow = namespace.submit(graph("a"))
    flow.finish("a")
    flow.edit(graph("a", a={"template": "other"}))
    assert container_of(flow.job("a", 2))["image"] == NEW_IMAGE


def test_a_rerun_waits_until_the_cancelled_job_is_gone(namespace):
    flow = namespace.submit(graph("a"))
    flow.run("a")
    first = job_path(flow.job("a"))
    namespace.api.patch(first, {"metadata": {"finalizers": ["example.com/slow-to-stop"]}})
    flow.edit(graph("a", a=CHANGED))
    until(lambda: not flow.is_untouched("a"), "the job to be cancelled")
    flow.assert_ran("a")
    namespace.api.patch(first, {"metadata": {"finalizers": None}})
    flow.assert_ran("a a")


def test_under_strategy_any_one_valid_target_stops_staleness(namespace):
    either = waits(strategy="Any")
    flow = namespace.submit(graph("a b c:a,b", c=either))
    flow.finish("a c b")
    flow.wait_for_phase("Succeed")
    flow.edit(graph("a b c:a,b", b=CHANGED, c=either))
    flow.finish("b", attempt=2)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b b c")


def test_order_metadata_and_policies_rerun_nothing(namespace):
    flow = namespace.submit(graph("a b:a c:a"))
    flow.finish("a b")
    flow.run("c")
    namespace.api.patch(flow.path, {"metadata": {"labels": {"team": "x"}, "annotations": {"note": "y"}}})
    flow.edit(graph("c:a b:a a", c={"retryPolicy": {"limit": 3}}), parallelism=5, failurePolicy={"action": "Cancel"})
    flow.wait_for_states(a="Succeeded", b="Succeeded", c="Running")
    flow.assert_ran("a b c")


def test_an_edited_template_reaches_only_later_attempts(namespace):
    namespace.define("shared")
    shared = {"template": "shared"}
    flow = namespace.submit(graph("a b:a", a=shared, b=shared))
    flow.run("a")
    namespace.api.patch(namespace.path(JOB_TEMPLATE, "shared"), {"spec": {"tasks": [task(image=NEW_IMAGE)]}})
    # Templates share a watch, so once a later one is in use, the operator has seen the edit.
    namespace.submit(graph("later"), "later").job("later")
    flow.finish("a")
    assert [container_of(flow.job(step))["image"] for step in "ab"] == [IMAGE, NEW_IMAGE]
    flow.assert_ran("a b")


def test_an_invalid_edit_lists_every_error_starts_nothing_and_still_tracks_jobs(namespace):
    flow = namespace.submit(graph("a b:a"))
    flow.run("a")
    flow.edit(graph("a b:a,absent ping:pong pong:ping"))
    message = flow.wait_for_condition("Planned", "False")["message"]
    assert 'spec.flows[1].dependsOn.targets[1]: Not found: "absent"' in message
    assert "ping" in message and "pong" in message
    assert flow.is_untouched("a")

    flow.finish("a")
    flow.wait_for_status(completedJobs=["flow-a"])
    flow.assert_ran("a")
    flow.edit(graph("a b:a"))
    flow.finish("b")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b")


@pytest.mark.parametrize("steps, spec, path", [
    ("a a", {}, "spec.flows[1].name"),
    ("a", {"successPolicy": {"targets": ["absent"]}}, "spec.successPolicy.targets[0]"),
    ("a", {"failurePolicy": {"rules": [{"action": "Fail", "targets": ["absent"]}]}},
     "spec.failurePolicy.rules[0].targets[0]"),
    ("a", {"topologyConstraint": {"packDomain": "rack"}}, "spec.topologyConstraint"),
])
def test_an_invalid_flow_names_the_field_and_runs_nothing(namespace, steps, spec, path):
    flow = namespace.submit(graph(steps), **spec)
    assert path in flow.wait_for_condition("Planned", "False")["message"]
    flow.assert_ran("")


def test_a_patch_that_names_the_default_queue_is_a_change(namespace):
    namespace.define("a", queue="typo")
    flow = namespace.submit(graph("a"))
    flow.fail("a")
    flow.wait_for_phase("Failed")
    flow.edit(graph("a", a={"patch": {"jobSpec": {"queue": "default"}}}))
    assert flow.job("a", 2)["spec"]["queue"] == "default"
