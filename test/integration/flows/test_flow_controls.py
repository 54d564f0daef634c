"""suspend, parallelism, ttlSecondsAfterFinished and managedBy."""

import pytest

from cluster.waiting import until
from integration.support.builders import CHANGED, graph, waits

pytestmark = pytest.mark.usefixtures("operator")
# The operator may see a flow before the last of its templates, and would then give that step's slot to another.
SHARED = {"template": "shared"}


def test_a_suspended_flow_starts_nothing_and_tracks_its_jobs(namespace):
    flow = namespace.submit(graph("a b:a"))
    flow.run("a")
    flow.edit(suspend=True)
    flow.wait_for_condition("Suspended")
    flow.finish("a")
    flow.wait_for_states(a="Succeeded")
    flow.assert_ran("a")
    flow.edit(suspend=False)
    flow.wait_for_condition("Suspended", "False")
    flow.assert_ran("a b")


def test_a_suspended_flow_cancels_nothing_until_it_resumes(namespace):
    flow = namespace.submit(graph("changed removed"))
    flow.run("changed removed")
    flow.edit(graph("changed", changed=CHANGED), suspend=True)
    flow.wait_for_condition("Suspended")
    flow.assert_ran("changed removed")
    assert flow.is_untouched("changed") and flow.is_untouched("removed")
    flow.edit(suspend=False)
    flow.wait_until_deleted("removed")
    flow.assert_ran("changed changed removed")


def test_parallelism_limits_live_jobs_and_can_be_raised(namespace):
    namespace.define("shared")
    flow = namespace.submit(graph("a b c d e", **dict.fromkeys("abcde", SHARED)), parallelism=2)
    flow.assert_ran("a b")
    flow.finish("a")
    flow.assert_ran("a b c")
    flow.edit(parallelism=4)
    flow.assert_ran("a b c d e")


def test_a_step_that_waits_for_a_running_target_is_exempt_from_parallelism(namespace):
    namespace.define("shared")
    steps = graph("server client:server other", server=SHARED, client={**SHARED, **waits(when="Running")}, other=SHARED)
    flow = namespace.submit(steps, parallelism=1)
    flow.run("server")
    flow.assert_ran("server client")


def test_the_ttl_deletes_an_ended_flow_once_no_job_is_live(namespace):
    flow = namespace.submit(graph("bad busy"), ttlSecondsAfterFinished=0)
    flow.run("busy")
    flow.fail("bad")
    flow.wait_for_phase("Failed")
    flow.assert_ran("bad busy")
    assert namespace.api.find(flow.path)
    flow.finish("busy")
    until(lambda: not namespace.api.find(flow.path), "the flow to be deleted")
    flow.wait_until_deleted("busy")


@pytest.mark.parametrize("metadata", [{"labels": {"kustomize.toolkit.fluxcd.io/name": "apps"}},
                                      {"annotations": {"argocd.argoproj.io/tracking-id": "apps"}}])
def test_only_the_jobs_expire_in_a_flow_that_a_gitops_tool_would_create_again(namespace, metadata):
    flow = namespace.submit(graph("a b:a"), metadata=metadata, ttlSecondsAfterFinished=0)
    flow.finish("a")
    flow.fail("b")
    flow.wait_until_deleted("a")
    flow.wait_until_deleted("b")
    flow.assert_ran("a b")
    assert flow.phase() == "Failed"
    flow.edit(graph("a b:a", b={"rerun": 1}))
    flow.run("b", 2)
    flow.wait_for_states(a="Succeeded", b="Running")


def test_a_shortened_ttl_takes_effect(namespace):
    flow = namespace.submit(graph("a"), ttlSecondsAfterFinished=3600)
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a")
    flow.edit(ttlSecondsAfterFinished=2)
    until(lambda: not namespace.api.find(flow.path), "the flow to be deleted")


def test_only_flows_managed_by_this_operator_are_touched(namespace):
    theirs = namespace.submit(graph("a"), "theirs", managedBy="example.com/other")
    ours = namespace.submit(graph("a"), "ours", managedBy="flow.volcano.sh/operator")
    ours.wait_for_states(a="Pending")
    theirs.assert_ran("")
    assert theirs.get()["status"] == {"observedGeneration": -1}
