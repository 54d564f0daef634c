"""A flow that nobody edits: order, jobs, templates and patches."""

import pytest

from cluster.api import JOB_FLOW, JOB_TEMPLATE, VOLCANO_JOB
from cluster.waiting import until
from integration.support.builders import IMAGE, container_of, graph, name_of, patched, task

pytestmark = pytest.mark.usefixtures("operator")


def test_steps_start_only_after_all_their_targets(namespace):
    flow = namespace.submit(graph("d:b,c b:a c:a a"))
    flow.assert_ran("a")
    flow.finish("a b")
    flow.assert_ran("a b c")
    flow.finish("c d")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b c d")
    assert all(flow.is_untouched(step) for step in "abcd")


def test_a_flow_without_steps_succeeds(namespace):
    flow = namespace.submit([])
    flow.wait_for_phase("Succeed")
    assert flow.conditions()["Complete"]["status"] == "True"


def test_a_job_carries_its_owner_and_volcanos_marks(namespace):
    flow = namespace.submit(graph("a"))
    metadata = flow.job("a")["metadata"]
    assert metadata["name"] == "flow-a"
    assert [(owner["uid"], owner["controller"]) for owner in metadata["ownerReferences"]] == [(flow.uid, True)]
    marks = {"volcano.sh/createdByJobFlow": f"{namespace.name}.flow",
             "volcano.sh/createdByJobTemplate": f"{namespace.name}.a"}
    assert marks.items() <= metadata["annotations"].items()
    assert {**marks, "flow.volcano.sh/step": "a"}.items() <= metadata["labels"].items()
    assert "finalizers" not in metadata and "finalizers" not in flow.get()["metadata"]


def test_steps_and_flows_share_a_template_without_sharing_patches(namespace):
    namespace.define("shared")
    shared = {"template": "shared"}
    one = namespace.submit(graph("a b", a={**shared, **patched(image="other")}, b=shared), "one")
    assert [container_of(one.job(step))["image"] for step in "ab"] == ["other", IMAGE]
    two = namespace.submit(graph("a", a=shared), "two")
    assert container_of(two.job("a"))["image"] == IMAGE

    def listed_jobs() -> list[str]:
        template = namespace.api.get(namespace.path(JOB_TEMPLATE, "shared"))
        return sorted(template.get("status", {}).get("jobDependsOnList", []))

    until(lambda: listed_jobs() == ["one-a", "one-b", "two-a"], "the template to list its jobs")


def test_a_patch_merges_named_lists_and_replaces_others(namespace):
    work = task(replicas=2, args=["x", "y"], env=[{"name": "KEPT", "value": "1"}, {"name": "SET", "value": "1"}],
                volumeMounts=[{"name": "data", "mountPath": "/in"}, {"name": "data", "mountPath": "/out"}])
    namespace.define("a", tasks=[task("first"), work], queue="research", maxRetry=7)
    patch = patched(args=["z"], env=[{"name": "SET", "value": "2"}, {"name": "ADDED", "value": "3"}],
                    volumeMounts=[{"name": "data", "mountPath": "/out", "subPath": "run"}])
    spec = namespace.submit(graph("a", a=patch)).job("a")["spec"]

    assert (spec["queue"], spec["maxRetry"]) == ("research", 7)
    assert [(each["name"], each["replicas"]) for each in spec["tasks"]] == [("first", 1), ("work", 2)]
    container = spec["tasks"][1]["template"]["spec"]["containers"][0]
    assert (container["image"], container["args"]) == (IMAGE, ["z"])
    assert {each["name"]: each["value"] for each in container["env"]} == {"KEPT": "1", "SET": "2", "ADDED": "3"}
    sub_paths = {each["mountPath"]: each.get("subPath") for each in container["volumeMounts"]}
    assert sub_paths == {"/in": None, "/out": "run"}


def test_job_retain_policy_delete_removes_jobs_only_after_success(namespace):
    flow = namespace.submit(graph("a b:a"), jobRetainPolicy="delete")
    flow.finish("a")
    flow.wait_for_states(a="Succeeded", b="Pending")
    assert flow.is_untouched("a")
    flow.finish("b")
    until(lambda: not namespace.items(VOLCANO_JOB), "the jobs to be deleted")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b")


def test_job_retain_policy_delete_keeps_the_jobs_of_a_failed_flow(namespace):
    flow = namespace.submit(graph("a"), jobRetainPolicy="delete")
    flow.fail("a")
    flow.wait_for_phase("Failed")
    flow.assert_ran("a")
    assert flow.is_untouched("a")


def test_a_jobs_own_ttl_is_held_back_and_applied_after_its_result_is_recorded(namespace):
    namespace.define("a", ttlSecondsAfterFinished=0)
    flow = namespace.submit(graph("a b:a"))
    assert "ttlSecondsAfterFinished" not in flow.job("a")["spec"]
    flow.finish("a")
    flow.wait_until_deleted("a")
    assert flow.steps()["a"]["state"] == "Succeeded"
    flow.assert_ran("a b")


def test_a_finished_step_whose_job_is_deleted_stays_finished(namespace):
    flow = namespace.submit(graph("a b:a"))
    flow.finish("a")
    flow.wait_for_states(a="Succeeded")
    namespace.api.delete(namespace.path(VOLCANO_JOB, "flow-a"))
    flow.finish("b")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b")


def test_a_flow_created_again_under_its_name_starts_afresh(namespace):
    old = namespace.submit(graph("a b:a"))
    old.finish("a")
    old.wait_for_states(a="Succeeded", b="Pending")
    namespace.api.delete(old.path)
    new = namespace.submit(graph("a b:a"))
    assert name_of(new.job("a")) == "flow-a"
    new.assert_ran("a")


def test_a_flow_that_is_being_deleted_starts_nothing(namespace):
    flow = namespace.submit(graph("a b:a"), metadata={"finalizers": ["example.com/hold"]})
    flow.wait_for_states(a="Pending")
    namespace.api.delete(flow.path)
    # Flows share a watch, so once a later one has started, the operator has seen the deletion.
    namespace.submit(graph("a"), "later").job("a")
    flow.finish("a")
    flow.assert_ran("a")
    namespace.api.patch(namespace.path(JOB_FLOW, "flow"), {"metadata": {"finalizers": None}})
