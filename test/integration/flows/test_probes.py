"""dependsOn.probe. The pods' addresses are loopback listeners of the test's own."""

import socket
from collections.abc import Iterator
from contextlib import closing

import pytest

from cluster.api import POD
from cluster.pod_listener import PodListener, random_pod_address
from cluster.simulated_node import running_status
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import batch_job, graph, name_of, waits
from integration.support.flow import Flow
from integration.support.namespace import Namespace

pytestmark = pytest.mark.usefixtures("operator")
# Of bare pods and of the pods of Jobs. The operator makes them as it starts, so a test may or may not see them.
FIRST_LISTS_OF_PODS = {
    "list /api/v1/pods?labelSelector=flow.volcano.sh%2Fpod&limit=500",
    "list /api/v1/pods?labelSelector=flow.volcano.sh%2Fstep%2Cbatch.kubernetes.io%2Fjob-name"
    "&fieldSelector=status.phase%21%3DPending&limit=500"}


@pytest.fixture
def listener() -> Iterator[PodListener]:
    with closing(PodListener(random_pod_address())) as listener:
        yield listener


def submit_probing(namespace: Namespace, name: str = "flow", **probe: object) -> Flow:
    return namespace.submit(graph("server client:server", client=waits(probe=probe)), name)


def run_server(namespace: Namespace, flow: Flow, address: str) -> None:
    namespace.run_pod(flow.job("server"), address)
    flow.set_job_phase("server", "Running", taskStatusCount={"work": {"phase": {"Running": 1}}})


def test_a_task_status_probe_waits_for_the_phase_of_its_task(namespace):
    flow = submit_probing(namespace, taskStatusList=[{"taskName": "work", "phase": "Running"}])
    flow.set_job_phase("server", "Running", taskStatusCount={"work": {"phase": {"Pending": 1}}})
    flow.assert_ran("server")
    flow.set_job_phase("server", "Running", taskStatusCount={"work": {"phase": {"Pending": None, "Running": 1}}})
    flow.assert_ran("server client")


def test_an_http_probe_sends_its_path_and_header_until_it_gets_a_success(namespace, listener):
    listener.status = 503
    flow = submit_probing(namespace, httpGetList=[{"taskName": "work", "port": listener.port, "path": "/ready",
                                                   "httpHeader": {"name": "X-Probe", "value": "yes"}}])
    run_server(namespace, flow, listener.address)
    path, headers = until(lambda: listener.requests, "a probe")[0]
    assert (path, headers["X-Probe"]) == ("/ready", "yes")
    flow.assert_ran("server")
    listener.status = 200
    flow.assert_ran("server client")


def test_an_http_probe_follows_no_redirect(namespace, listener):
    listener.status = 302
    listener.reply_headers = {"Location": f"http://{listener.address}:{listener.port}/elsewhere"}
    flow = submit_probing(namespace, httpGetList=[{"taskName": "work", "port": listener.port, "path": "/ready"}])
    run_server(namespace, flow, listener.address)
    until(lambda: len(listener.requests) > 1 or flow.attempts("client"), "the redirect to be dealt with")
    assert {path for path, _ in listener.requests} == {"/ready"}


def test_a_tcp_probe_waits_until_the_port_accepts(namespace):
    with socket.socket() as server:
        server.bind((random_pod_address(), 0))
        address, port = server.getsockname()
        flow = submit_probing(namespace, tcpSocketList=[{"taskName": "work", "port": port}])
        run_server(namespace, flow, address)
        flow.wait_for_states(server="Running")
        flow.assert_ran("server")
        server.listen()
        flow.assert_ran("server client")


def test_a_target_that_never_answers_holds_up_only_its_own_step(namespace, listener):
    with socket.create_server((random_pod_address(), 0)) as mute:
        address, port = mute.getsockname()
        stuck = submit_probing(namespace, "stuck", httpGetList=[{"taskName": "work", "port": port}])
        run_server(namespace, stuck, address)
        fine = submit_probing(namespace, "fine", httpGetList=[{"taskName": "work", "port": listener.port}])
        run_server(namespace, fine, listener.address)
        fine.assert_ran("server client")
        stuck.assert_ran("server")


def test_a_probe_holds_once_its_target_has_succeeded(namespace, listener):
    flow = submit_probing(namespace, tcpSocketList=[{"taskName": "work", "port": listener.port}])
    flow.finish("server")
    flow.assert_ran("server client")


def test_a_network_probe_reaches_the_pod_of_a_batch_job(namespace, listener):
    probe = {"httpGetList": [{"port": listener.port}]}
    flow = namespace.submit(graph("server client:server", server={"job": batch_job()}, client=waits(probe=probe)))
    pod = until(lambda: namespace.items(POD), "the server's pod")[0]
    namespace.api.patch(f"{namespace.path(POD, name_of(pod))}/status", {"status": running_status(listener.address)})
    flow.assert_ran("server client")


def test_pods_are_watched_for_probes_only_once_a_flow_has_one(namespace, listener):
    def lists_for_probes() -> list[str]:
        """The operator also lists the pods of late jobs, by their phase."""
        return [request for request in audit.requests()
                if request.startswith("list") and f"/{namespace.name}/pods" in request and "phase" not in request]

    audit = Audit(namespace.plane)
    plain = namespace.submit(graph("a b:a"), "plain")
    plain.run("a")
    plain.wait_for_states(a="Running")
    plain.finish("a b")
    plain.wait_for_phase("Succeed")
    assert lists_for_probes() == []
    assert {request for request in audit.requests() if request.startswith("list /api/v1/pods")} <= FIRST_LISTS_OF_PODS
    run_server(namespace, submit_probing(namespace, tcpSocketList=[{"port": listener.port}]), listener.address)
    until(lists_for_probes, "a list of the pods to probe")
