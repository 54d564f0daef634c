"""The shipped Deployment, running from the image that `make image` builds."""

import json

from cluster.api import JOB_FLOW, LEASE, NAMESPACE, POD
from cluster.control_plane import ControlPlane
from cluster.operator_process import OPERATOR_NAME, SYSTEM_NAMESPACE
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import batch_job, graph, name_of
from integration.support.pods import pod_of, wait_for_log
from node.gate import WAIT_FOR_GATE, open_gate
from node.vm.node_cluster import operator_is_ready, operator_pods


def leader(plane: ControlPlane) -> str | None:
    holder = plane.api.get(LEASE.path(SYSTEM_NAMESPACE, OPERATOR_NAME))["spec"].get("holderIdentity", "")
    return next((name for name in map(name_of, operator_pods(plane.api)) if holder.startswith(name)), None)


def test_it_runs_restricted_and_as_its_own_service_account(plane):
    labels = plane.api.get(NAMESPACE.path(name=SYSTEM_NAMESPACE))["metadata"]["labels"]
    assert labels["pod-security.kubernetes.io/enforce"] == "restricted"
    assert [pod["spec"]["serviceAccountName"] for pod in operator_pods(plane.api)] == [OPERATOR_NAME] * 2
    audit = Audit(plane)
    until(lambda: any("/leases/" in write for write in audit.writes()), "that account to renew the lease")


def test_the_webhook_refuses_a_cycle(namespace):
    flow = JOB_FLOW.new("flow", spec={"flows": graph("a:b b:a")})
    assert "forms a cycle: a -> b -> a" in namespace.kubectl("apply", "--filename=-", stdin=json.dumps(flow),
                                                             check=False).stderr
    assert namespace.items(JOB_FLOW) == []


def test_no_step_repeats_when_the_leaders_pod_is_deleted(plane, namespace):
    quick, held = {"job": batch_job()}, {"job": batch_job(f"echo up; {WAIT_FOR_GATE}")}
    flow = namespace.submit(graph("a b:a c:b", a=quick, b=held, c=quick))
    pod = pod_of(namespace, flow.job("b"))
    wait_for_log(namespace, pod, "up")

    first = leader(plane)
    assert first
    plane.api.delete(POD.path(SYSTEM_NAMESPACE, first))
    until(lambda: leader(plane) not in (first, None), "another pod to lead")
    open_gate(namespace, pod)

    flow.wait_for_phase("Succeed")
    until(lambda: operator_is_ready(plane.api), "a new standby")
    flow.assert_ran("a b c")
    assert len(namespace.items(POD)) == 3
