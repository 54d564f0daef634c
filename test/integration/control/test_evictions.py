"""Pods that are told to stop and exit with 0, under Kubernetes' own Job controller."""

import time
from typing import Any

import pytest

from cluster.api import POD, Resource
from cluster.simulated_node import running_status
from cluster.waiting import PATIENCE, until
from integration.support.builders import IMAGE, QUICK_RETRY, batch_job, graph, name_of, task
from integration.support.flow import job_path
from integration.support.job_pods import PODS_OF_JOBS, JobPod, container
from integration.support.namespace import Namespace

pytestmark = pytest.mark.install("native")
CONTINUE = {"action": "Continue"}
WATCH_PATIENCE_SECONDS = 30


def evict(namespace: Namespace, pod: str) -> None:
    namespace.api.create(f"{namespace.path(POD, pod)}/eviction", Resource("policy/v1", "Eviction").new(pod))


def exit_with_0(namespace: Namespace, pod: str, seconds_ago: int = 0, **more_status: Any) -> None:
    finished = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds_ago))
    status = {"phase": "Succeeded", **container("terminated", exitCode=0, finishedAt=finished), **more_status}
    namespace.api.patch(f"{namespace.path(POD, pod)}/status", {"status": status})


def test_a_pod_that_is_stopped_and_exits_with_0_is_no_success(namespace, operator):
    on_failure = task()
    on_failure["template"]["spec"]["restartPolicy"] = "OnFailure"
    namespace.define("restarts", tasks=[on_failure])
    stopped = ["never", "restarts", "inline", "deleted"]
    steps = graph(" ".join(stopped) + " next:never", inline={"job": batch_job(podReplacementPolicy="Failed")})
    flow = namespace.submit(steps, failurePolicy=CONTINUE)
    assert flow.job("restarts")["spec"]["podReplacementPolicy"] == "Failed"
    pods = {step: JobPod(namespace, flow.job(step)) for step in stopped}
    for pod in pods.values():
        pod.run()
    flow.wait_for_states(**dict.fromkeys(stopped, "Running"))
    for step, pod in pods.items():
        if step == "deleted":
            namespace.api.delete(namespace.path(POD, pod.name))
        else:
            evict(namespace, pod.name)
        exit_with_0(namespace, pod.name, conditions=[])
    for step, pod in pods.items():
        message = flow.wait_for_step(step, state="Failed", reason="Disrupted")["message"]
        assert f"Pod {pod.name} was {'deleted' if step == 'deleted' else 'disrupted'}" in message
    flow.wait_for_states(next="Skipped")


def test_a_job_that_fails_for_its_evicted_pod_says_so(namespace, operator):
    flow = namespace.submit(graph("a", a={"container": {"image": IMAGE}}))
    pod = JobPod(namespace, flow.job("a"))
    pod.run()
    flow.wait_for_states(a="Running")
    evict(namespace, pod.name)
    assert f"Pod {pod.name} was disrupted" in flow.wait_for_step("a", state="Failed")["message"]


def test_a_rule_can_retry_it_and_a_finished_pod_may_be_evicted(namespace, operator):
    rules = [{"onReasons": ["Disrupted"], "action": "RetryUncounted"}]
    namespace.define("a", tasks=[task(replicas=2)])
    flow = namespace.submit(graph("a"), retryPolicy={**QUICK_RETRY, "limit": 0}, failurePolicy={"rules": rules})

    def run_pods(attempt: int) -> list[str]:
        path = f"{namespace.path(POD)}?labelSelector=job-name={name_of(flow.job('a', attempt))}"
        pods = until(lambda: found if len(found := namespace.api.items(path)) == 2 else [], "two pods")
        for pod in pods:
            namespace.api.patch(f"{namespace.path(POD, name_of(pod))}/status", {"status": running_status("127.0.0.1")})
        flow.wait_for_step("a", state="Running", attempt=attempt)
        return [name_of(pod) for pod in pods]

    flow.wait_for_states(a="Pending")
    first, second = run_pods(1)
    evict(namespace, first)
    for pod in (first, second):
        exit_with_0(namespace, pod)
    first, second = run_pods(2)
    exit_with_0(namespace, first, seconds_ago=60)
    evict(namespace, first)
    exit_with_0(namespace, second)
    flow.wait_for_step("a", state="Succeeded", attempt=2)


@pytest.mark.parametrize("has_shown_the_pod", [True, False])
@pytest.mark.parametrize("spec", [{}, {"completionMode": "Indexed", "completions": 1}], ids=["plain", "indexed"])
def test_a_success_waits_for_a_watch_of_pods_that_is_behind(namespace, proxy, operators, spec, has_shown_the_pod):
    operators.start(port=proxy.port)
    until(lambda: any("job-name" in each and "watch=true" in each for each in proxy.requests), "the watch of pods")
    flow = namespace.submit(graph("a b:a c", a={"job": batch_job(podReplacementPolicy="Failed", **spec)}))
    pod = JobPod(namespace, flow.job("a"))
    if not has_shown_the_pod:
        proxy.hold_replies(rf"^GET /api/v1/{PODS_OF_JOBS}")
    pod.run()
    flow.wait_for_states(a="Running")
    proxy.hold_replies(rf"^GET /api/v1/{PODS_OF_JOBS}")
    evict(namespace, pod.name)
    exit_with_0(namespace, pod.name)
    until(lambda: namespace.api.get(job_path(flow.job("a")))["status"].get("completionTime"), "the Job to succeed")
    JobPod(namespace, flow.job("c")).run()
    flow.wait_for_states(a="Running", b="Waiting", c="Running")
    proxy.heal()
    flow.wait_for_step("a", state="Failed", reason="Disrupted")


def test_a_watch_that_stays_silent_fails_only_the_job_whose_evicted_pod_may_have_exited_with_0(namespace, proxy,
                                                                                               operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph("cut replaced witness"), failurePolicy=CONTINUE)
    cut, failed, witness = (JobPod(namespace, flow.job(step)) for step in ("cut", "replaced", "witness"))
    for pod in (cut, failed, witness):
        pod.run()
    flow.wait_for_states(cut="Running", replaced="Running", witness="Running")
    for pod in (cut, failed):
        evict(namespace, pod.name)
    failed.fail(143)
    # This success needs the watch, which has by then shown all of the above.
    exit_with_0(namespace, witness.name)
    flow.wait_for_states(witness="Succeeded")
    proxy.hold_replies(rf"^GET /api/v1/{PODS_OF_JOBS}")

    until(lambda: JobPod(namespace, flow.job("replaced")).name != failed.name, "a new pod")
    replacement = JobPod(namespace, flow.job("replaced"))
    replacement.run()
    for pod in (cut, replacement):
        exit_with_0(namespace, pod.name)
    flow.wait_for_phase("Failed", WATCH_PATIENCE_SECONDS + PATIENCE)
    assert flow.steps()["cut"]["reason"] == "Disrupted"
    assert flow.steps()["replaced"]["state"] == "Succeeded"


def test_a_pod_that_is_left_tells_an_operator_that_was_down(namespace, proxy, operators):
    first = operators.start()
    flow = namespace.submit(graph("a"))
    pod = JobPod(namespace, flow.job("a"))
    pod.run()
    flow.wait_for_states(a="Running")
    operators.kill(first)
    finalizers = namespace.api.get(namespace.path(POD, pod.name))["metadata"]["finalizers"]
    namespace.api.patch(namespace.path(POD, pod.name), {"metadata": {"finalizers": [*finalizers, "example.com/keep"]}})
    evict(namespace, pod.name)
    exit_with_0(namespace, pod.name)
    until(lambda: namespace.api.get(job_path(flow.job("a")))["status"].get("completionTime"), "the Job to succeed")
    proxy.hold_replies(rf"^GET /api/v1/{PODS_OF_JOBS}")
    operators.start(port=proxy.port)
    namespace.submit(graph("a"), "other").wait_for_states(a="Pending")
    assert flow.steps()["a"]["state"] == "Running"
    proxy.heal()
    flow.wait_for_step("a", state="Failed", reason="Disrupted")
