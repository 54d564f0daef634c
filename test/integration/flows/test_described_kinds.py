"""Jobs of the kinds that JobKinds describe. The tests play their controllers."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest

from cluster.api import JOB_KIND, POD, ApiError, Json, Resource
from cluster.paths import CHART
from cluster.waiting import until
from integration.support.builders import QUICK_RETRY, graph, name_of, pod_template
from integration.support.flow import QUIET_SECONDS, Flow, job_path
from integration.support.job_pods import container
from integration.support.namespace import Namespace

KIND_FILES = CHART / "files" / "kinds"
CRD = Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition")
PYTORCH = Resource("kubeflow.org/v1", "PyTorchJob")
PYTORCH_KIND = JOB_KIND.path(name="pytorchjobs.kubeflow.org")
TEMPLATE: Json = {"template": pod_template()}


def conditions(*types: str, **fields: str) -> Json:
    """Only the last is still true."""
    return {"conditions": [{"type": each, "status": str(each == types[-1]), "reason": f"Job{each}", "message": "why",
                            **fields} for each in types]}


def ray(deployment: str, job: str) -> Json:
    return {"jobDeploymentStatus": deployment, "jobStatus": job, "message": "why"}


def spark(state: str) -> Json:
    return {"applicationState": {"state": state, "errorMessage": "why"}}


@dataclass
class Sample:
    resource: Resource
    spec: Json
    templates: int
    longest_name: int
    runs: Json
    goes_on: list[Json]
    succeeds: Json
    fails: list[Json]
    pod_label: str = ""  # that its controller sets, where a pod may come from no template
    keeps_ttl: bool = False


def kubeflow(resource: Resource, field: str, first: str) -> Sample:
    spec = {field: {first: TEMPLATE, "Worker": TEMPLATE}, "runPolicy": {"ttlSecondsAfterFinished": 600}}
    return Sample(resource, spec, 2, 51, conditions("Created", "Running"), [conditions("Running", "Restarting")],
                  conditions("Running", "Succeeded"), [conditions("Running", "Failed")])


SAMPLES = {
    "pytorchjob": kubeflow(PYTORCH, "pytorchReplicaSpecs", "Master"),
    "tfjob": kubeflow(Resource("kubeflow.org/v1", "TFJob"), "tfReplicaSpecs", "Chief"),
    "mpijob": kubeflow(Resource("kubeflow.org/v2beta1", "MPIJob"), "mpiReplicaSpecs", "Launcher"),
    "trainjob": Sample(Resource("trainer.kubeflow.org/v1alpha1", "TrainJob"), {"runtimeRef": {"name": "torch"}}, 0, 33,
                       {"jobsStatus": [{"name": "node", "active": 1}]}, [], conditions("Complete"),
                       [conditions("Failed")], "jobset.sigs.k8s.io/jobset-name"),
    "rayjob": Sample(Resource("ray.io/v1", "RayJob"),
                     {"rayClusterSpec": {"headGroupSpec": TEMPLATE, "workerGroupSpecs": [TEMPLATE, TEMPLATE]},
                      "submitterPodTemplate": pod_template(), "shutdownAfterJobFinishes": True,
                      "ttlSecondsAfterFinished": 600}, 4, 47, ray("Running", "RUNNING"), [ray("Retrying", "FAILED")],
                     ray("Complete", "SUCCEEDED"),
                     [ray("Failed", "FAILED"), ray("Complete", "STOPPED"), ray("ValidationFailed", "")],
                     keeps_ttl=True),
    "sparkapplication": Sample(Resource("sparkoperator.k8s.io/v1beta2", "SparkApplication"),
                               {"driver": TEMPLATE, "executor": TEMPLATE, "timeToLiveSeconds": 600}, 2, 56,
                               spark("RUNNING"), [spark("FAILING"), spark("SUBMISSION_FAILED")], spark("COMPLETED"),
                               [spark("FAILED")], "sparkoperator.k8s.io/app-name")}


def job_of(sample: Sample = SAMPLES["pytorchjob"], **spec: Any) -> Json:
    return {"job": {"apiVersion": sample.resource.api_version, "kind": sample.resource.kind,
                    "spec": {**sample.spec, **spec}}}


def templates_in(value: Any) -> list[Json]:
    if isinstance(value, dict) and "containers" in value.get("spec", {}):
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [template for each in inner for template in templates_in(each)]


def report(namespace: Namespace, job: Json, status: Json) -> None:
    namespace.api.patch(f"{job_path(job)}/status", {"status": status})


def start_pod(namespace: Namespace, job: Json, pod_label: str = "") -> str:
    """It has no owner, as if it belonged to the job through another object. Returns the path of its status."""
    metadata = {"labels": {pod_label: name_of(job)}} if pod_label else templates_in(job)[0]["metadata"]
    pod = namespace.create(POD, name_of(job), metadata=metadata, **pod_template())
    return f"{namespace.path(POD, name_of(pod))}/status"


@pytest.fixture
def shipped(namespace: Namespace) -> Iterator[None]:
    namespace.kubectl("apply", "--filename", KIND_FILES)
    for sample in SAMPLES.values():
        namespace.job_log.follow(sample.resource)
    yield
    namespace.api.delete(JOB_KIND.path())


def test_each_shipped_description_reads_what_its_controller_writes(namespace, shipped, operator):
    assert SAMPLES.keys() == {file.stem for file in KIND_FILES.iterdir()}
    flows: list[tuple[Sample, Flow, str]] = []
    for name, sample in SAMPLES.items():
        fields = {**job_of(sample), **({"env": {"A": "1"}} if sample.templates else {})}
        longest = "s" * (sample.longest_name - len(name) - 1)
        steps = [{"name": longest, **fields}, {"name": f"{longest}s", **fields, "retryPolicy": QUICK_RETRY},
                 *({"name": f"bad{number}", **fields} for number in range(len(sample.fails)))]
        flows.append((sample, namespace.submit(steps, name, failurePolicy={"action": "Continue"}), longest))

    pods = []
    for sample, flow, good in flows:
        job, retried = flow.job(good), flow.job(f"{good}s")
        assert len(name_of(job)) == sample.longest_name >= len(name_of(retried))
        assert [each["spec"]["containers"][0]["env"] for each in templates_in(job)] == [
            [{"name": "A", "value": "1"}]] * sample.templates
        assert (": 600" in str(job["spec"])) == sample.keeps_ttl
        report(namespace, job, sample.runs)
        flow.wait_for_states(**{good: "Running"})
        for status in (*sample.goes_on, sample.succeeds):
            report(namespace, job, status)
            time.sleep(0.1)
        for number, status in enumerate(sample.fails):
            report(namespace, flow.job(f"bad{number}"), status)
        pods.append(start_pod(namespace, retried, sample.pod_label))
        report(namespace, retried, sample.fails[0])
    for sample, flow, good in flows:
        flow.wait_for_states(**{good: "Succeeded"})
        for number in range(len(sample.fails)):
            assert "why" in flow.wait_for_step(f"bad{number}", state="Failed")["message"]

    time.sleep(QUIET_SECONDS)
    for pod, (_, flow, good) in zip(pods, flows):
        assert len(flow.attempts(f"{good}s")) == 1
        namespace.api.patch(pod, {"status": {"phase": "Failed"}})
    for _, flow, good in flows:
        flow.job(f"{good}s", 2)


def test_only_the_result_template_runs_the_script_and_gives_outputs(namespace, shipped, operator):
    own = {"script": "echo hello", "outputs": ["loss"]}
    flow = namespace.submit(graph(
        "a b:a workers", a={**job_of(), **own}, b={**job_of(), "env": {"LOSS": "$(steps.a.outputs.loss)"}},
        workers={**job_of(pytorchReplicaSpecs={"Worker": TEMPLATE}), **own}))
    job = flow.job("a")
    master, worker = (str(each) for each in templates_in(job))
    assert all(text in master and text not in worker for text in ("echo hello", "JOBFLOW_OUTPUTS"))
    ended = container("terminated", exitCode=0, message="loss=0.25")
    namespace.api.patch(start_pod(namespace, job), {"status": {"phase": "Succeeded", **ended}})
    report(namespace, job, conditions("Succeeded"))
    assert templates_in(flow.job("b"))[1]["spec"]["containers"][0]["env"] == [{"name": "LOSS", "value": "0.25"}]
    assert "pytorchReplicaSpecs.Master.template" in flow.wait_for_step("workers", state="Blocked")["message"]


def test_a_replacement_waits_for_the_old_pods_and_those_that_linger_lose_their_job(namespace, shipped, operator):
    def steps(**spec: Any) -> list[Json]:
        return graph("a tidy expiring", a=job_of(runPolicy={}, **spec), tidy=job_of(runPolicy={}), expiring=job_of())

    flow = namespace.submit(steps())
    pod = start_pod(namespace, flow.job("a"))
    flow.edit(steps(nprocPerNode="2"))
    flow.wait_until_deleted("a")
    flow.assert_ran("a tidy expiring")
    namespace.api.patch(pod, {"status": {"phase": "Failed"}})

    start_pod(namespace, flow.job("a", 2))
    for job in (flow.job("tidy"), flow.job("expiring"), flow.job("a", 2)):
        report(namespace, job, conditions("Succeeded", lastTransitionTime="2020-01-01T00:00:00Z"))
    flow.wait_until_deleted("a", 2)
    flow.wait_until_deleted("expiring")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a a tidy expiring")
    assert flow.is_untouched("tidy")


def test_a_lock_is_held_by_pods_that_come_from_no_template(namespace, shipped, operators):
    sample, operator = SAMPLES["trainjob"], operators.start()
    steps = graph("a", a={**job_of(sample), "locks": [{"name": "x"}]})
    first = namespace.submit(steps, "first")
    pod = start_pod(namespace, first.job("a"), sample.pod_label)
    operators.kill(operator)
    second = namespace.submit(graph("a", a={"locks": [{"name": "x"}]}), "second")
    operators.start()
    second.wait_for_step("a", reason="WaitingForLock")
    report(namespace, first.job("a"), sample.fails[0])
    first.wait_for_phase("Failed")
    second.assert_ran("")
    namespace.api.patch(pod, {"status": {"phase": "Failed"}})
    second.job("a")


def test_live_jobs_outlast_a_change_and_the_deletion_of_their_description(namespace, shipped, operators):
    def ready() -> str:
        return str(namespace.api.get(PYTORCH_KIND).get("status", {}).get("conditions", [{}])[0].get("reason"))

    operator = operators.start()
    flow = namespace.submit(graph("a b c d:b", a={**job_of(), "locks": [{"name": "x"}]},
                                  **dict.fromkeys("bcd", job_of())))
    report(namespace, flow.job("a"), conditions("Done"))
    namespace.api.patch(PYTORCH_KIND, {"spec": {"succeeded": [{"condition": "Done"}]}})
    flow.wait_for_states(a="Succeeded")
    namespace.api.patch(PYTORCH_KIND, {"spec": {"apiVersion": "kubeflow.org/v9"}})
    until(lambda: ready() == "KindNotServed", "the JobKind to say that its version is not served")
    namespace.api.delete(PYTORCH_KIND)
    report(namespace, flow.job("b"), conditions("Done"))
    flow.wait_for_step("d", state="Blocked", reason="KindNotDescribed")

    operators.kill(operator)
    operators.start()
    flow.wait_for_step("c", reason="KindNotDescribed")
    namespace.submit(graph("a", a={"locks": [{"name": "x"}]}), "next").job("a")
    assert all("deletionTimestamp" not in namespace.api.get(job_path(flow.job(step)))["metadata"] for step in "ab")
    report(namespace, flow.job("c"), conditions("Succeeded"))
    namespace.kubectl("apply", "--filename", KIND_FILES / "pytorchjob.yaml")
    report(namespace, flow.job("d"), conditions("Succeeded"))
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b c d")


def test_a_kind_is_watched_only_while_a_flow_uses_it(namespace, shipped, operators):
    def watches() -> int:
        text = namespace.plane.kubectl("get", "--raw", "/metrics").stdout
        series = r'^apiserver_longrunning_requests\{.*resource="tfjobs",scope="cluster".*verb="WATCH".*\} (\d+)$'
        return sum(map(int, re.findall(series, text, re.MULTILINE)))

    operators.start_ready()
    of_others = watches()
    flow = namespace.submit(graph("a", a=job_of(SAMPLES["tfjob"])))
    flow.job("a")
    until(lambda: watches() == of_others + 1, "the watch to open")
    namespace.api.delete(flow.path)
    until(lambda: watches() == of_others, "the watch to close")


def describe(namespace: Namespace, resource: Resource, name: str = "", **fields: Any) -> str:
    name = name or f"{resource.kind.lower()}s.{resource.api_version.partition('/')[0]}"
    spec = {"apiVersion": resource.api_version, "kind": resource.kind, "succeeded": [{"condition": "Done"}],
            "failed": [{"condition": "Failed"}], **fields}
    namespace.api.create(JOB_KIND.path(), JOB_KIND.new(name, spec=spec))
    return JOB_KIND.path(name=name)


def test_a_bad_description_is_refused_by_field(namespace):
    bad: Json = {"spec.podTemplates[0]": {"podTemplates": ["spec.roles[*].template"]}, "metadata.name": {"name": "a.b"},
                 "spec.resultTemplate": {"resultTemplate": "status.x"}, "spec.apiVersion": {"apiVersion": "batch/v1"},
                 "spec.failed[0]": {"failed": [{"field": "status.phase"}]}}
    for path, fields in bad.items():
        with pytest.raises(ApiError, match=re.escape(path)):
            describe(namespace, PYTORCH, **fields)


@pytest.mark.private_plane
@pytest.mark.install("native")
def test_a_step_waits_for_its_kind_to_be_described_served_and_permitted(namespace, operators):
    run, role = Resource("example.com/v1", "Run"), Resource("rbac.authorization.k8s.io/v1", "ClusterRole")

    def blocked(step: str, reason: str) -> str:
        return str(flow.wait_for_step(step, state="Blocked", reason=reason)["message"])

    def permit(*verbs: str) -> None:
        rules = [{"apiGroups": ["example.com"], "resources": ["runs"], "verbs": verbs}] if verbs else None
        namespace.api.patch(role.path(name="runs"), {"rules": rules})
        review = {"spec": {"user": "anyone", "groups": ["system:serviceaccounts"],
                           "resourceAttributes": {"group": "example.com", "resource": "runs", "verb": "list"}}}
        reviews = Resource("authorization.k8s.io/v1", "SubjectAccessReview").path()
        until(lambda: namespace.api.create(reviews, review)["status"]["allowed"] == bool(verbs), "RBAC to follow")

    namespace.api.create(role.path(), role.new("runs"))
    namespace.kubectl("create", "clusterrolebinding", "runs", "--clusterrole=runs", "--group=system:serviceaccounts")
    operator = operators.start()
    flow = namespace.submit([{"name": name, "job": {"apiVersion": each.api_version, "kind": each.kind, "spec": {}}}
                             for name, each in {"a": run, "wide": role}.items()])
    assert "JobKind runs.example.com" in blocked("a", "KindNotDescribed")
    describe(namespace, run)
    of_cluster = describe(namespace, role)
    assert "install its CRD" in blocked("a", "KindNotServed")
    assert "spec.kind" in blocked("wide", "InvalidJobKind")
    namespace.api.create(CRD.path(), CRD.new("runs.example.com", spec={
        **namespace.api.get(CRD.path(name="jobflowtemplates.flow.volcano.sh"))["spec"], "group": "example.com",
        "names": {"kind": "Run", "plural": "runs"}, "versions": [{
            "name": "v1", "served": True, "storage": True,
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]}))
    assert "on runs.example.com" in blocked("a", "KindNotPermitted")
    shown = until(lambda: namespace.api.get(of_cluster).get("status", {}).get("conditions"), "the JobKind's status")
    assert "not namespaced" in shown[0]["message"]
    namespace.job_log.follow(run)
    permit("*")
    flow.wait_for_states(a="Running")

    operators.kill(operator)
    permit()
    operators.start()
    flow.edit(flow.get()["spec"]["flows"][:1])
    flow.wait_for_states(a="Pending")
    namespace.api.patch(job_path(flow.job("a")), {"status": conditions("Done")})
    permit("*")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a")
