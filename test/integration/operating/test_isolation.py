"""One tenant's load does not hold up another. These compare the order of things; the benchmark has the times."""

import os
import re
import socket
import time
from collections.abc import Iterator

import pytest

from cluster.api import VOLCANO_JOB, Json
from cluster.control_plane import ControlPlane
from cluster.pod_listener import random_pod_address
from cluster.process import Process
from cluster.waiting import until
from integration.support.builders import batch_job, graph, volcano_job, waits
from integration.support.flow import job_path, volcano_status
from integration.support.namespace import Namespace

STEPS = [{"name": f"s{number}", "template": "work"} for number in range(10)]


@pytest.fixture
def neighbour(plane: ControlPlane) -> Iterator[Namespace]:
    neighbour = Namespace(plane)
    neighbour.define("work")
    yield neighbour
    neighbour.close()


def creates_in(namespace: Namespace) -> str:
    return rf"^POST .*/namespaces/{namespace.name}/jobs"


def open_files(process: Process) -> int:
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def test_a_namespace_whose_quota_is_full_is_asked_rarely_and_recovers(namespace, neighbour, proxy, operators):
    neighbour.allow_no_jobs()
    flows = [neighbour.submit(STEPS, f"f{number}") for number in range(20)]
    operators.start(port=proxy.port)
    for flow in flows:
        flow.wait_for_states(**{step["name"]: "Blocked" for step in STEPS})
    creates = [request for request in proxy.requests if re.search(creates_in(neighbour), request)]
    assert len(creates) < len(flows) * len(STEPS) / 2
    namespace.submit(graph("a")).job("a")

    neighbour.allow_jobs()
    until(lambda: len(neighbour.job_log.created()) == len(flows) * len(STEPS), "every job")


def test_creates_that_hang_in_one_namespace_hold_up_no_other(namespace, neighbour, proxy, operators):
    proxy.hold_replies(creates_in(neighbour))
    operators.start(port=proxy.port)
    flows = [neighbour.submit(STEPS, f"f{number}") for number in range(20)]
    flow = namespace.submit(graph("a b:a"))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    flows[-1].wait_for_condition("Planned")
    assert len(neighbour.job_log.created()) <= 24
    proxy.heal()


def test_a_cancellation_does_not_wait_behind_creates(neighbour, proxy, operators):
    operators.start(port=proxy.port)
    flow = neighbour.submit(graph("gone kept"))
    flow.wait_for_states(gone="Pending", kept="Pending")
    proxy.hold_replies(creates_in(neighbour))
    for number in range(20):
        neighbour.submit(STEPS, f"f{number}")
    flow.edit(graph("kept"))
    flow.wait_until_deleted("gone")
    assert len(neighbour.job_log.created()) <= 2 + 24
    proxy.heal()


def test_the_probes_of_one_flow_hold_few_sockets(namespace, operators):
    operator = operators.start()
    with socket.create_server((random_pod_address(), 0), backlog=1000) as mute:
        address, port = mute.getsockname()
        clients = {f"c{number}": waits(probe={"httpGetList": [{"port": port, "path": f"/{number}"}]})
                   for number in range(100)}
        flow = namespace.submit(graph(" ".join(["server", *(f"{name}:server" for name in clients)]), **clients))
        flow.wait_for_states(server="Pending")
        before = open_files(operator)
        namespace.run_pod(flow.job("server"), address)
        flow.run("server")
        with mute.accept()[0]:
            until(lambda: open_files(operator) - before >= 16, "the probes' sockets")
            time.sleep(0.5)
            # The 16 probes, and some more connections to the API server.
            assert open_files(operator) - before < 30
        with socket.create_server((random_pod_address(), 0)) as server:
            address, port = server.getsockname()
            other = namespace.submit(graph("server c0:server", c0=waits(probe={"tcpSocketList": [{"port": port}]})),
                                     "other")
            namespace.run_pod(other.job("server"), address)
            other.run("server")
            other.job("c0")


def test_a_job_copied_to_another_namespace_does_not_count(namespace, neighbour, operators):
    first = operators.start()
    flow = namespace.submit(graph("a b:a"))
    job = flow.job("a")
    assert first.terminate() == 0
    # The finalizer keeps the garbage collector from taking the copy first.
    metadata = {key: job["metadata"][key] for key in ("labels", "annotations", "ownerReferences")}
    copy = neighbour.create(VOLCANO_JOB, "flow-a", metadata={**metadata, "finalizers": ["example.com/keep"]},
                            spec=job["spec"])
    neighbour.api.patch(f"{job_path(copy)}/status", volcano_status("Completed"))
    operators.start_ready()
    flow.wait_for_states(a="Pending")
    flow.assert_ran("a")


def test_steps_that_are_always_refused_leave_the_others_their_turn(namespace, operator):
    never: Json = {"job": batch_job(activeDeadlineSeconds=-1)}
    namespace.create(VOLCANO_JOB, "flow-last", spec=volcano_job()["spec"])
    flow = namespace.submit([*({"name": f"s{number}", **never} for number in range(30)), {"name": "last"}])
    flow.wait_for_step("last", reason="NameTaken")
    namespace.api.delete(namespace.path(VOLCANO_JOB, "flow-last"))
    flow.job("last")
