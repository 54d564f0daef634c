"""Why a step waits or has failed, for each kind of job."""

import time

from cluster.api import POD, Json, Resource
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import QUICK_RETRY, batch_job, graph, job_set, name_of, pod_template, volcano_job
from integration.support.flow import Flow
from integration.support.job_pods import PODS_OF_JOBS, JobPod, container, owned_by
from integration.support.namespace import Namespace

KINDS = {"batch": {"job": batch_job()}, "volcano": {"job": volcano_job()}, "set": {"job": job_set()}}
ALL_KINDS = graph("batch volcano set", **KINDS)
CONTINUE: Json = {"action": "Continue"}
CORE_EVENT = Resource("v1", "Event")
WORKLOAD = Resource("kueue.x-k8s.io/v1beta1", "Workload")
POD_GROUP = Resource("scheduling.volcano.sh/v1beta1", "PodGroup")
LATE_SECONDS = 8


def warn(namespace: Namespace, name: str, reason: str, message: str) -> None:
    namespace.create(CORE_EVENT, f"{name}.{reason.lower()}", type="Warning", reason=reason, message=message,
                     involvedObject={"namespace": namespace.name, "name": name})


def events_of(flow: Flow, reason: str) -> list[str]:
    return [event["note"] for event in flow.events() if event["reason"] == reason]


def test_a_pod_that_cannot_start_says_why_once_and_a_restart_writes_nothing(namespace, proxy, operators):
    first = operators.start()
    flow = namespace.submit(ALL_KINDS)
    pods = {step: JobPod(namespace, flow.job(step)) for step in KINDS}
    for pod in pods.values():
        pod.report(conditions=[{"type": "PodScheduled", "status": "False", "message": "0/3 nodes have a GPU"}])
    for step in KINDS:
        assert "0/3 nodes" in flow.wait_for_step(step, state="Pending", reason="Unschedulable")["message"]
    until(lambda: len(events_of(flow, "Unschedulable")) == 3, "an Event for each")

    operators.kill(first)
    # The audit log may yet get the last write of the first operator.
    operators.start(port=proxy.port)
    until(lambda: any("/pods" in request for request in proxy.requests), "the new operator to look")
    time.sleep(4)
    assert [each for each in proxy.requests if not each.startswith("GET") and namespace.name in each] == []

    for pod in pods.values():
        pod.report(conditions=[], **container("waiting", reason="ErrImagePull", message="no such tag"))
    for step in KINDS:
        assert "no such tag" in flow.wait_for_step(step, reason="ImagePullBackOff")["message"]
        pods[step].run()
    for step in KINDS:
        assert "reason" not in flow.wait_for_step(step, state="Running")
    assert len(events_of(flow, "Unschedulable")) == 3


def test_a_quota_of_pods_and_a_missing_volume_are_told_by_their_events(namespace, operator):
    flow = namespace.submit(graph("volcano set", **KINDS))
    mounting = JobPod(namespace, flow.job("volcano"))
    mounting.report(**container("waiting", reason="ContainerCreating"))
    warn(namespace, mounting.name, "FailedMount", 'secret "key" not found')
    warn(namespace, f"{name_of(flow.job('set'))}-workers-0", "FailedCreate", "violates PodSecurity")
    namespace.allow_none("pods", POD, **pod_template())
    flow.edit(ALL_KINDS)

    assert "exceeded quota" in flow.wait_for_step("batch", reason="FailedCreate")["message"]
    assert flow.wait_for_step("set", reason="FailedCreate")["message"] == "violates PodSecurity"
    assert flow.wait_for_step("volcano", reason="FailedMount")["message"] == 'secret "key" not found'
    mounting.report(conditions=[{"type": "PodReadyToStartContainers", "status": "True"}])
    until(lambda: "reason" not in flow.steps()["volcano"], "the reason to go, though its Event stays")


def test_a_volcano_job_that_runs_shows_a_crash_loop(namespace, operator):
    job = volcano_job()
    job["spec"]["tasks"][0]["template"]["spec"]["restartPolicy"] = "OnFailure"
    flow = namespace.submit(graph("a", a={"job": job}))
    pod = JobPod(namespace, flow.job("a"))
    pod.run()
    pod.report(**container("waiting", reason="CrashLoopBackOff", message="back-off 40s"))
    flow.wait_for_step("a", state="Running", reason="CrashLoopBackOff")


def test_a_queue_gives_its_own_words_and_a_job_that_kueue_gave_up_fails(namespace, operator):
    queued = {"job": batch_job(suspend=True)}
    flow = namespace.submit(graph("large paused expired gang", large=queued, paused=queued, expired=queued),
                            failurePolicy=CONTINUE)

    def give(kind: Resource, step: str, spec: Json, **condition: str) -> None:
        namespace.create(kind, step, metadata=owned_by(flow.job(step)), spec=spec,
                         status={"conditions": [{"status": "True", **condition}]})

    give(WORKLOAD, "large", {}, type="QuotaReserved", status="False", message="insufficient quota for cpu")
    give(WORKLOAD, "paused", {"active": False}, type="Evicted", reason="Deactivated")
    give(WORKLOAD, "expired", {"active": False}, type="Evicted", message="exceeding the maximum execution time",
         reason="DeactivatedDueToMaximumExecutionTimeExceeded")
    give(POD_GROUP, "gang", {}, type="Unschedulable", message="4/4 tasks in gang unschedulable")

    assert "execution time" in flow.wait_for_step("expired", state="Failed", reason="Deactivated")["message"]
    flow.wait_until_deleted("expired")
    assert "by hand" in flow.wait_for_step("paused", state="Pending", reason="Deactivated")["message"]
    assert "4/4 tasks" in flow.wait_for_step("gang", reason="Unschedulable")["message"]
    assert "insufficient quota" in flow.wait_for_step("large", reason="Suspended")["message"]


def test_a_failure_names_its_container_and_rules_match_on_that(namespace, operator):
    rules = [{"onReasons": ["OOMKilled"], "onExitCodes": [1], "action": "Ignore"},
             {"onExitCodes": [75], "action": "RetryUncounted"}, {"onReasons": ["OOMKilled"], "action": "Fail"}]
    flow = namespace.submit(ALL_KINDS, retryPolicy=QUICK_RETRY, failurePolicy={**CONTINUE, "rules": rules})
    for step in KINDS:
        JobPod(namespace, flow.job(step)).fail(75)
    for step in KINDS:
        pod = JobPod(namespace, flow.job(step, 2))
        pod.fail(137, "OOMKilled")
        shown = flow.wait_for_step(step, state="Failed", exitCode=137, attempt=2)
        assert f"Container main of pod {pod.name} ended with OOMKilled" in shown["message"]
        assert shown["reason"] == ("BackoffLimitExceeded" if step == "batch" else "JobFailed")
    until(lambda: ["OOMKilled" in note for note in events_of(flow, "StepFailed")] == [True] * 3, "an Event for each")


def test_an_evicted_pod_is_gone_and_still_counts_as_disrupted(namespace, operator):
    rules = [{"onReasons": ["Disrupted"], "action": "RetryUncounted"}]
    audit = Audit(namespace.plane)
    flow = namespace.submit(graph("batch", **KINDS), retryPolicy={**QUICK_RETRY, "limit": 0},
                            failurePolicy={"rules": rules})
    pod = JobPod(namespace, flow.job("batch"))
    pod.run()
    flow.wait_for_states(batch="Running")
    until(lambda: any(f"{namespace.name}/pods" in request for request in audit.requests()), "the pods to be watched")
    namespace.api.create(f"{namespace.path(POD, pod.name)}/eviction", Resource("policy/v1", "Eviction").new(pod.name))
    JobPod(namespace, flow.job("batch", 2)).fail(1)
    flow.wait_for_step("batch", state="Failed", exitCode=1, attempt=2)


def test_a_failure_waits_for_its_cause_only_where_a_rule_needs_that(namespace, proxy, operators):
    proxy.refuse(rf"^GET .*/{PODS_OF_JOBS}", [503])
    operators.start(port=proxy.port)
    plain = namespace.submit(graph("a"), "plain")
    ruled = namespace.submit(graph("a"), "ruled", failurePolicy={"rules": [{"onExitCodes": [3], "action": "Ignore"}]})
    for flow in (ruled, plain):
        JobPod(namespace, flow.job("a")).fail(3)
    plain.wait_for_phase("Failed")
    assert ruled.phase() != "Failed"
    proxy.heal()
    ruled.wait_for_phase("Succeed")


def test_only_late_steps_cost_requests_and_many_cost_no_more_than_one(namespace, operator):
    def looks() -> list[str]:
        return [each for each in audit.requests() if each.startswith("list") and f"/{namespace.name}/" in each]

    audit = Audit(namespace.plane)
    prompt = namespace.submit(graph("a"), "prompt")
    prompt.run("a")
    time.sleep(LATE_SECONDS + 2)
    assert looks() == []
    steps = [{"name": f"s{number}", "template": "a"} for number in range(20)]
    for number in range(5):
        namespace.submit(steps, f"late{number}").job("s19")
    time.sleep(LATE_SECONDS)
    until(lambda: len(looks()) >= 3, "the operator to look")
    assert sorted(look.partition("?")[0].rpartition("/")[2] for look in looks()) == ["events", "podgroups", "pods"]
