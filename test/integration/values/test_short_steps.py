"""container, env, pod, labels and workspace, and what a change of a template does."""

import re

import pytest

from cluster.api import JOB_TEMPLATE, STEP_RESULT, ApiError, Json, Resource
from cluster.waiting import until
from integration.support.builders import CHANGED, NEW_IMAGE, container_of, env_of, graph, job_set, name_of, task
from integration.support.flow import Flow
from integration.support.namespace import Namespace

pytestmark = pytest.mark.usefixtures("operator")
CLAIM = Resource("v1", "PersistentVolumeClaim")
WORKSPACE = {"mountPath": "/w",
             "claim": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}


def change_template(namespace: Namespace, name: str, script: str) -> None:
    namespace.api.patch(namespace.path(JOB_TEMPLATE, name), {"spec": {"tasks": [task(script=script)]}})


def test_later_settings_win_and_reach_every_container(namespace):
    secret = {"name": "A", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}
    namespace.define("a", tasks=[task(env=[secret]), task("other")])
    patch = {"tasks": [{"name": "work", "template": {"spec": {"containers": [
        {"name": "main", "env": [{"name": "D", "value": "patch"}]},
        {"name": "late", "image": "i", "command": ["true"]}]}}}]}
    step = {"name": "a", "template": "a", "env": {"C": "step", "D": "step"}, "patch": {"jobSpec": patch},
            "container": {"env": [{"name": "B", "value": "container"}]}, "labels": {"team": "step"},
            "pod": {"initContainers": [{"name": "init", "image": "i"}]}}
    job = namespace.submit([step], env=dict.fromkeys("ABCD", "flow"), labels={"team": "flow", "tier": "flow"}).job("a")
    pods = [each["template"] for each in job["spec"]["tasks"]]
    assert container_of(job)["env"] == [{"name": name, "value": value} for name, value in
                                        zip("ABCD", ["flow", "container", "step", "patch"])]
    for container in (pods[0]["spec"]["containers"][1], pods[1]["spec"]["initContainers"][0]):
        assert {each["name"]: each["value"] for each in container["env"]} == {
            "A": "flow", "B": "flow", "C": "step", "D": "step"}
    for holder in (job, *pods):
        labels = holder["metadata"]["labels"]
        assert {"team": "step", "tier": "flow", "flow.volcano.sh/step": "a"}.items() <= labels.items()


def test_parameters_reach_an_inline_job_set(namespace):
    job = job_set()
    job["spec"]["replicatedJobs"][0]["replicas"] = "$(params.workers)"
    flow = namespace.submit(graph("a", a={"job": job, "env": {"A": "$(flow.name) $(params.list)"}}),
                            params={"workers": "3", "list": [1, "$"]})
    workers = flow.job("a")["spec"]["replicatedJobs"][0]
    assert (workers["replicas"], env_of(workers["template"])) == (3, {"A": 'flow [1,"$$"]'})


def test_the_operator_creates_a_claim_that_the_flow_owns_and_cannot_change(namespace):
    flow = namespace.submit(graph("a"), workspace=WORKSPACE)
    volume = flow.job("a")["spec"]["tasks"][0]["template"]["spec"]["volumes"][0]
    claim = namespace.api.get(namespace.path(CLAIM, volume["persistentVolumeClaim"]["claimName"]))
    assert (name_of(claim), claim["metadata"]["ownerReferences"][0]["uid"]) == ("flow-workspace", flow.uid)
    with pytest.raises(ApiError, match="immutable"):
        flow.edit(workspace={"claim": {"resources": {"requests": {"storage": "2Gi"}}}})


def test_a_strangers_claim_blocks_the_steps_until_it_is_gone(namespace):
    namespace.create(CLAIM, "flow-workspace", spec=WORKSPACE["claim"])
    flow = namespace.submit(graph("a"), workspace=WORKSPACE)
    flow.wait_for_step("a", state="Blocked", reason="WorkspaceTaken")
    flow.assert_ran("")
    namespace.api.patch(namespace.path(CLAIM, "flow-workspace"), {"metadata": {"finalizers": None}})
    namespace.api.delete(namespace.path(CLAIM, "flow-workspace"))
    flow.job("a")


def lose_claim(namespace: Namespace) -> Json:
    """Its controller may put the finalizer back before the delete, and the claim then lingers for a moment."""
    path = namespace.path(CLAIM, "flow-workspace")
    claim = namespace.api.patch(path, {"metadata": {"finalizers": None}})
    namespace.api.delete(path)
    until(lambda: not namespace.api.find(path), "the claim to go")
    return claim


def lose_claim_after_first_step(namespace: Namespace) -> tuple[Flow, Json]:
    flow = namespace.submit(graph("a"), workspace=WORKSPACE)
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    return flow, lose_claim(namespace)


def test_a_lost_claim_is_made_again_only_once_no_finished_step_counts_on_it(namespace):
    flow, _ = lose_claim_after_first_step(namespace)
    flow.edit(graph("a b:a"))
    message = flow.wait_for_step("b", state="Blocked", reason="WorkspaceLost")["message"]
    assert namespace.items(CLAIM) == []
    namespace.kubectl(*re.findall("`kubectl (jobflow retry .*?)`", message)[0].split())
    flow.finish("a", attempt=2)
    flow.assert_ran("a a b")


def test_no_result_is_reused_whose_files_were_on_a_lost_claim(namespace):
    cache = {"cache": {"maxAge": "1h"}}
    flow = namespace.submit(graph("a b:a", a={"outputs": ["x"]}, b=cache), workspace=WORKSPACE)
    namespace.give_outputs(flow.job("a"), "x=1")
    flow.finish("a b")
    until(lambda: namespace.items(STEP_RESULT), "the result")
    lose_claim(namespace)
    flow.edit(graph("a b:a", a={"outputs": ["x"], "rerun": 1}, b=cache))
    namespace.give_outputs(flow.job("a", 2), "x=1")
    flow.finish("a", 2)
    flow.finish("b", 2)
    flow.assert_ran("a b a b")


def test_a_replaced_claim_blocks_the_flow_until_a_user_vouches_for_it(namespace):
    flow, claim = lose_claim_after_first_step(namespace)
    namespace.create(CLAIM, "flow-workspace", spec=WORKSPACE["claim"],
                     metadata={"ownerReferences": claim["metadata"]["ownerReferences"]})
    flow.edit(graph("a b:a"))
    message = flow.wait_for_step("b", state="Blocked", reason="WorkspaceLost")["message"]
    flow.assert_ran("a")
    namespace.kubectl(*re.findall("`kubectl (annotate .*?)`", message)[0].split())
    flow.assert_ran("a b")


@pytest.mark.parametrize("policy", ["KeepStarted", "Reject"])
def test_a_followed_template_marks_kept_runs_outdated_and_fixes_failed_ones(namespace, policy):
    flow = namespace.submit(graph("a b:a c"), templatePolicy="Follow", updatePolicy=policy)
    flow.finish("a b")
    flow.fail("c")
    flow.wait_for_phase("Failed")
    change_template(namespace, "a", "new")
    flow.wait_for_step("a", outdated=True, templateChanged=True)
    flow.wait_for_step("b", outdated=True)
    change_template(namespace, "c", "new")
    flow.finish("c", attempt=2)
    flow.wait_for_condition("Complete")
    flow.assert_ran("a b c c")


def test_switching_to_follow_counts_earlier_changes_and_no_deleted_template(namespace):
    flow = namespace.submit(graph("a b"))
    flow.finish("a b")
    change_template(namespace, "a", "new")
    flow.wait_for_step("a", templateChanged=True)
    namespace.api.delete(namespace.path(JOB_TEMPLATE, "b"))
    flow.edit(templatePolicy="Follow")
    flow.assert_ran("a b a")
    until(lambda: "templateChanged" not in flow.steps().get("a", {"templateChanged": 1}), "the mark to go")


def test_a_rerun_is_replaced_if_its_template_comes_just_after_the_edit(namespace):
    flow = namespace.submit(graph("a b"))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    flow.edit(graph("a b", a=CHANGED))
    flow.job("a", 2)
    for name in "ab":
        change_template(namespace, name, "new")
    container = container_of(flow.job("a", 3))
    assert (container["image"], container["command"][-1]) == (NEW_IMAGE, "new")
    flow.assert_ran("a b a a")
