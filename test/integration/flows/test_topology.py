"""topologyConstraint, placed by the real kube-scheduler on two zones of two racks each."""

from collections.abc import Iterator

import pytest

from cluster.api import NODE, POD, Json
from cluster.simulated_node import register_node
from cluster.waiting import until
from integration.support.builders import graph, job_set, task, volcano_job
from integration.support.namespace import Namespace

ZONE, RACK = "topology.kubernetes.io/zone", "example.com/rack"
LEVELS = f"--topology-levels=zone={ZONE},rack={RACK}"
NODES = [f"{zone}-{rack}-{host}" for zone in ("east", "west") for rack in (1, 2) for host in (1, 2)]
ONE_CPU = {"requests": {"cpu": "1"}}


def packed(domain: str) -> Json:
    return {"topologyConstraint": {"packDomain": domain}}


@pytest.fixture
def scheduler(namespace: Namespace) -> Iterator[None]:
    for name in NODES:
        register_node(namespace.api, name, {ZONE: name.split("-")[0], RACK: name.rpartition("-")[0]}, cpus=4)
    process = namespace.plane.start_scheduler()
    yield
    process.kill()
    for name in NODES:
        namespace.api.delete(NODE.path(name=name))


def placed_nodes(namespace: Namespace, job: str, count: int) -> list[str]:
    def nodes() -> list[str]:
        pods = namespace.api.items(f"{namespace.path(POD)}?labelSelector=batch.kubernetes.io/job-name={job}")
        return [pod["spec"]["nodeName"] for pod in pods if "nodeName" in pod["spec"]]

    until(lambda: len(nodes()) == count, f"{count} pods of {job} to be placed", seconds=90)
    return nodes()


@pytest.mark.install("native")
def test_a_flow_stays_in_one_zone_and_a_step_in_one_rack(namespace, operators, scheduler):
    operators.start(LEVELS)
    namespace.define("four", tasks=[task(replicas=4, resources=ONE_CPU)])
    four = {"template": "four"}
    namespace.submit(graph("wide tight", wide=four, tight={**four, **packed("rack")}), **packed("zone"))
    wide, tight = (placed_nodes(namespace, f"flow-{step}", 4) for step in ("wide", "tight"))
    assert len({node.split("-")[0] for node in wide + tight}) == 1
    assert len({node.rpartition("-")[0] for node in tight}) == 1

    # Left to itself the scheduler spreads pods, so the packing above was the constraint's doing.
    namespace.define("many", tasks=[task(replicas=20, resources=ONE_CPU)])
    namespace.submit(graph("many"), "free")
    assert len({node.split("-")[0] for node in placed_nodes(namespace, "free-many", 20)}) == 2


def test_volcano_jobs_and_job_sets_get_an_affinity_that_selects_their_own_pods(namespace, operators):
    operators.start(LEVELS)
    flow = namespace.submit(graph("a b", a={"job": volcano_job()}, b={"job": job_set()}), **packed("zone"))
    pods = [flow.job("a")["spec"]["tasks"][0]["template"],
            flow.job("b")["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]]
    for pod in pods:
        (term,) = pod["spec"]["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        assert term["topologyKey"] == ZONE
        assert all(term["labelSelector"]["matchLabels"].items() <= each["metadata"]["labels"].items() for each in pods)


def test_a_step_may_not_be_packed_more_broadly_than_its_flow(namespace, operators):
    operators.start(LEVELS)
    flow = namespace.submit(graph("a", a=packed("zone")), **packed("rack"))
    assert "spec.flows[0].topologyConstraint" in flow.wait_for_condition("Planned", "False")["message"]
    flow.assert_ran("")
