"""Two replicas and one Lease."""

import signal
from collections.abc import Iterator

import pytest

from cluster.api import LEASE, Json
from cluster.control_plane import ControlPlane
from cluster.operator_process import OPERATOR_NAME, SYSTEM_NAMESPACE
from cluster.process import Process
from cluster.waiting import until
from integration.support.builders import graph
from integration.support.operators import Operators

LEASE_PATH = LEASE.path(SYSTEM_NAMESPACE, OPERATOR_NAME)


@pytest.fixture(autouse=True)
def no_lease_left_over(plane: ControlPlane) -> Iterator[None]:
    yield
    plane.api.delete(LEASE.path(SYSTEM_NAMESPACE))


def lease(plane: ControlPlane) -> Json:
    return dict((plane.api.find(LEASE_PATH) or {}).get("spec", {}))


def start_leader(plane: ControlPlane, operators: Operators, port: int | None = None) -> Process:
    leader = operators.start("--leader-elect", port=port)
    until(lambda: lease(plane).get("holderIdentity"), "a leader")
    return leader


def wait_for_renewals(plane: ControlPlane, count: int) -> None:
    for _ in range(count):
        last = lease(plane)["renewTime"]
        until(lambda: lease(plane)["renewTime"] != last, "a renewal")


def test_the_standby_writes_nothing_and_takes_over_from_a_killed_leader(plane, namespace, proxy, operators):
    leader = start_leader(plane, operators)
    first = lease(plane)
    operators.start_ready("--leader-elect", port=proxy.port)
    flow = namespace.submit(graph("a b:a c:b"))
    flow.finish("a")
    flow.job("b")
    assert [request for request in proxy.requests if not request.startswith("GET")] == []
    assert any("jobflows" in request for request in proxy.requests)

    operators.kill(leader)
    flow.finish("b c")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b c")
    assert lease(plane)["holderIdentity"] != first["holderIdentity"]
    assert lease(plane)["leaseTransitions"] == first.get("leaseTransitions", 0) + 1


def test_a_leader_frozen_past_its_lease_exits_without_acting(plane, namespace, operators):
    leader = start_leader(plane, operators)
    operators.start_ready("--leader-elect")
    flow = namespace.submit(graph("a b:a c:b"), jobRetainPolicy="delete")
    flow.wait_for_states(a="Pending")

    leader.send(signal.SIGSTOP)
    flow.finish("a b c")
    # With the jobs gone, nothing would stop the old leader from creating b a second time.
    flow.wait_until_deleted("b")
    flow.wait_for_phase("Succeed")
    leader.send(signal.SIGCONT)
    assert operators.wait_for_exit(leader) > 0
    flow.assert_ran("a b c")
    assert flow.phase() == "Succeed"


def test_a_leader_that_cannot_renew_exits_and_starts_nothing_once_replaced(plane, namespace, proxy, operators):
    leader = start_leader(plane, operators, proxy.port)
    first = lease(plane)["holderIdentity"]
    operators.start_ready("--leader-elect")
    proxy.refuse("/leases", [503])
    until(lambda: lease(plane).get("holderIdentity") not in (first, "", None), "a new leader")

    flow = namespace.submit(graph("a"))
    flow.assert_ran("a")
    assert operators.wait_for_exit(leader) > 0
    assert [request for request in proxy.requests if namespace.name in request] == []


def test_sigterm_flushes_the_status_and_releases_the_lease(plane, namespace, operators):
    leader = start_leader(plane, operators)
    flow = namespace.submit(graph("a b:a"))
    flow.wait_for_states(a="Pending")
    flow.finish("a")
    flow.job("b")
    assert leader.terminate() == 0
    assert flow.steps()["a"]["state"] == "Succeeded"
    assert not lease(plane).get("holderIdentity")


def test_a_standby_that_stops_leaves_the_lease_alone(plane, operators):
    start_leader(plane, operators)
    holder = lease(plane)["holderIdentity"]
    standby = operators.start("--leader-elect")
    until(lambda: "standing by" in standby.log(), "the standby to see the lease")
    assert standby.terminate() == 0
    assert lease(plane)["holderIdentity"] == holder


def test_requests_that_wait_in_line_do_not_delay_the_renewal(plane, namespace, operators):
    leader = operators.start_ready("--leader-elect", "--kube-api-qps=0.001", "--kube-api-burst=15")
    namespace.define("shared")
    flow = namespace.submit([{"name": f"s{number}", "template": "shared"} for number in range(40)])
    until(flow.started, "the burst")
    wait_for_renewals(plane, 6)
    assert len(flow.started()) < 40
    operators.kill(leader)


def test_a_leader_keeps_its_lease_when_the_reply_to_a_renewal_is_lost(plane, proxy, operators):
    start_leader(plane, operators, proxy.port)
    first = lease(plane)
    loss = proxy.lose_replies("^PUT .*/leases/", times=1)
    until(lambda: loss.struck, "a reply to be lost")
    wait_for_renewals(plane, 3)
    assert {**lease(plane), "renewTime": ""} == {**first, "renewTime": ""}


def test_the_lease_goes_into_the_namespace_that_the_flag_names(plane, namespace, operators):
    operators.start("--leader-elect", f"--leader-elect-namespace={namespace.name}", kubeconfig=plane.admin_kubeconfig)
    (held,) = until(lambda: namespace.items(LEASE), "a lease")
    assert (held["metadata"]["name"], held["spec"]["leaseDurationSeconds"]) == (OPERATOR_NAME, 15)
    assert lease(plane) == {}
