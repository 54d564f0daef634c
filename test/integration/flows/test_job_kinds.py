"""Inline jobs of each kind, templates on a cluster without Volcano, and Kueue's labels."""

import pytest

from cluster.api import BATCH_JOB, POD, Json
from cluster.waiting import until
from integration.support.builders import CHANGED, QUICK_RETRY, batch_job, graph, job_set, task, volcano_job, waits
from integration.support.flow import job_path
from integration.support.namespace import Namespace

pytestmark = pytest.mark.usefixtures("operator")


def set_condition(namespace: Namespace, job: Json, kind: str, **fields: str) -> None:
    """Acts as JobSet's controller."""
    condition = {"type": kind, "status": "True", "reason": kind, "lastTransitionTime": "2026-01-01T00:00:00Z", **fields}
    namespace.api.patch(f"{job_path(job)}/status", {"status": {"conditions": [condition], "terminalState": kind}})


def test_one_flow_mixes_all_three_kinds(namespace, node):
    flow = namespace.submit(graph("a b:a c:b", a={"job": batch_job()}, b={"job": volcano_job()}, c={"job": job_set()}))
    flow.finish("b")
    set_condition(namespace, flow.job("c"), "Completed")
    flow.wait_for_phase("Succeed")
    assert [flow.job(step)["apiVersion"] for step in flow.started()] == [
        "batch/v1", "batch.volcano.sh/v1alpha1", "jobset.x-k8s.io/v1alpha2"]


def test_an_inline_job_keeps_its_labels_and_annotations(namespace):
    job = {**batch_job(), "metadata": {"labels": {"team": "vision"}, "annotations": {"note": "nightly"}}}
    metadata = namespace.submit(graph("a", a={"job": job})).job("a")["metadata"]
    assert (metadata["labels"]["team"], metadata["annotations"]["note"]) == ("vision", "nightly")


def test_an_inline_job_never_leaves_the_flows_namespace(namespace):
    flow = namespace.submit(graph("a", a={"job": {**batch_job(), "metadata": {"namespace": "default"}}}))
    assert flow.job("a")["metadata"]["namespace"] == namespace.name
    assert namespace.api.items(BATCH_JOB.path("default")) == []


def test_other_kinds_are_refused(namespace):
    flow = namespace.submit(graph("a", a={"job": {"apiVersion": "v1", "kind": "Pod", **task()["template"]}}))
    assert "spec.flows[0].job" in flow.wait_for_condition("Planned", "False")["message"]
    assert namespace.items(POD) == []


def test_a_failed_job_set_fails_its_step_with_its_message(namespace):
    flow = namespace.submit(graph("a", a={"job": job_set()}))
    set_condition(namespace, flow.job("a"), "Failed", message="workers ran out of restarts")
    assert "workers ran out of restarts" in flow.wait_for_step("a", state="Failed")["message"]


@pytest.mark.parametrize("job, reason", [
    (batch_job("exit 1"), "BackoffLimitExceeded"),
    (batch_job("sleep 3600", activeDeadlineSeconds=1), "DeadlineExceeded"),
], ids=["exit", "deadline"])
def test_a_batch_job_fails_its_step_with_its_own_reason(namespace, node, job, reason):
    flow = namespace.submit(graph("a", a={"job": job}))
    assert flow.wait_for_step("a", state="Failed")["reason"] == reason


def test_kueues_labels_pass_to_jobs_and_a_held_job_is_pending(namespace):
    labels = {"kueue.x-k8s.io/queue-name": "team-a", "kueue.x-k8s.io/priority-class": "high"}
    flow = namespace.submit(graph("a", a={"job": batch_job(suspend=True)}), metadata={"labels": {**labels, "x": "y"}})
    on_job = flow.job("a")["metadata"]["labels"]
    assert labels.items() <= on_job.items() and "x" not in on_job
    flow.wait_for_step("a", state="Pending", reason="Suspended")


@pytest.mark.install("native")
def test_without_volcano_a_template_becomes_a_batch_job(namespace, node):
    namespace.define("a", tasks=[task(replicas=3)], schedulerName="volcano", queue="research")
    flow = namespace.submit(graph("a"))
    job = flow.job("a")
    assert (job["apiVersion"], job["spec"]["parallelism"], job["spec"]["completions"]) == ("batch/v1", 3, 3)
    assert job["spec"]["template"]["spec"]["schedulerName"] == "default-scheduler"
    flow.wait_for_phase("Succeed")


@pytest.mark.install("native")
def test_a_cancelled_batch_job_takes_its_pods_with_it_before_the_rerun(namespace, node):
    namespace.define("a", tasks=[task(script="sleep 3600")])
    flow = namespace.submit(graph("a"))
    flow.wait_for_states(a="Running")
    old_pod = namespace.items(POD)[0]["metadata"]["name"]
    flow.edit(graph("a", a=CHANGED))
    flow.job("a", 2)
    assert not namespace.api.find(namespace.path(POD, old_pod))


@pytest.mark.install("native")
def test_cleaning_up_batch_jobs_leaves_no_pods(namespace, node):
    flow = namespace.submit(graph("a"), jobRetainPolicy="delete")
    flow.wait_for_phase("Succeed")
    until(lambda: not namespace.items(BATCH_JOB) and not namespace.items(POD), "the job and its pod to go")
    flow.assert_ran("a")


@pytest.mark.install("native")
@pytest.mark.parametrize("spec, pods", [
    ({}, 1),
    ({"maxRetry": 2, "policies": [{"event": "PodFailed", "action": "RestartJob"}]}, 2),
], ids=["no policy", "RestartJob"])
def test_a_converted_template_runs_as_many_failing_pods_as_volcano_would(namespace, node, spec, pods):
    namespace.define("a", tasks=[task(script="exit 1")], **spec)
    namespace.submit(graph("a")).wait_for_phase("Failed")
    assert len(namespace.items(POD)) == pods


@pytest.mark.install("native")
def test_the_api_server_takes_each_form_of_converted_policies(namespace):
    policies = [{"exitCode": 3, "action": "RestartPod"}, {"event": "PodEvicted", "action": "TerminateJob"}]
    namespace.define("all", tasks=[task(replicas=2)], policies=policies)
    namespace.define("some", tasks=[task(replicas=2)], policies=policies, minSuccess=1)
    namespace.submit(graph("all some")).wait_for_states(all="Pending", some="Pending")


@pytest.mark.install("native")
def test_a_single_pod_runs_without_the_svc_plugin_and_its_step_says_so(namespace):
    namespace.define("a", plugins={"svc": []})
    step = namespace.submit(graph("a")).wait_for_step("a", state="Pending", reason="PluginsDropped")
    assert "svc" in step["message"]


def test_a_volcano_job_that_is_terminated_before_it_runs_lets_no_step_start(namespace):
    flow = namespace.submit(graph("a b:a", b=waits(when="Running")))
    flow.set_job_phase("a", "Terminating")
    flow.wait_for_step("a", reason="Terminating")
    flow.set_job_phase("a", "Terminated")
    flow.wait_for_states(a="Failed", b="Skipped")
    flow.assert_ran("a")


def test_a_jobs_status_cannot_make_the_flows_invalid(namespace):
    flow = namespace.submit(graph("a"))
    flow.set_job_phase("a", "Completed", runningDuration="x" * 1_000_000,
                       state={"phase": "Completed", "lastTransitionTime": "9999-12-31T23:59:59-01:00"})
    flow.wait_for_phase("Succeed")
    assert "runningDuration" not in flow.status()["conditions"]["flow-a"]


def test_a_job_that_waits_in_kueue_moves_with_its_flow(namespace):
    old = {"kueue.x-k8s.io/queue-name": "full", "kueue.x-k8s.io/priority-class": "low"}
    new = {"kueue.x-k8s.io/queue-name": "free", "kueue.x-k8s.io/priority-class": "high"}
    steps = graph("queued admitted", queued={"job": batch_job(suspend=True)}, admitted={"job": batch_job()})
    flow = namespace.submit(steps, metadata={"labels": old})
    flow.wait_for_states(queued="Pending", admitted="Pending")
    flow.edit(suspend=True)
    namespace.api.patch(flow.path, {"metadata": {"labels": new}})
    flow.edit(suspend=False)
    until(lambda: new.items() <= flow.live_job("queued")["metadata"]["labels"].items(), "the job to move")
    flow.assert_ran("queued admitted")
    assert old.items() <= flow.live_job("admitted")["metadata"]["labels"].items()


@pytest.mark.parametrize("cause", ["retry", "rerun"])
def test_the_next_attempt_waits_for_the_pods_of_a_job_that_has_failed(namespace, cause):
    flow = namespace.submit(graph("a"), retryPolicy=QUICK_RETRY if cause == "retry" else {})
    pod = namespace.run_pod(flow.job("a"))
    flow.fail("a")
    if cause == "rerun":
        flow.wait_for_phase("Failed")
        flow.edit(graph("a", a=CHANGED))
    until(lambda: "pods" in flow.steps().get("a", {}).get("message", ""), "the step to say what it waits for")
    flow.assert_ran("a")
    namespace.api.patch(f"{pod}/status", {"status": {"phase": "Failed"}})
    flow.assert_ran("a a")


def test_a_step_that_is_put_back_waits_for_the_pods_of_its_deleted_job(namespace):
    flow = namespace.submit(graph("a b"))
    pod = namespace.run_pod(flow.job("a"))
    namespace.api.patch(pod, {"metadata": {"finalizers": ["example.com/hold"]}})
    flow.finish("a")
    flow.wait_for_states(a="Succeeded")
    flow.edit(graph("b"), jobRetainPolicy="delete")
    flow.finish("b")
    flow.wait_until_deleted("a")
    flow.edit(graph("b c"))
    flow.wait_for_states(c="Pending")
    flow.edit(graph("a b c"))
    until(lambda: "pods" in flow.steps().get("a", {}).get("message", ""), "the step to wait for its pod")
    flow.assert_ran("a b c")
    namespace.api.patch(f"{pod}/status", {"status": {"phase": "Failed"}})
    flow.assert_ran("a a b c")
    namespace.api.patch(pod, {"metadata": {"finalizers": None}})


def test_a_removed_step_no_longer_waits_for_its_pods(namespace):
    flow = namespace.submit(graph("a b"), retryPolicy=QUICK_RETRY)
    namespace.run_pod(flow.job("a"))
    flow.fail("a")
    flow.finish("b")
    until(lambda: "pods" in flow.steps().get("a", {}).get("message", ""), "the step to wait for its pod")
    flow.edit(graph("b"))
    flow.wait_for_phase("Succeed")
