"""Fixtures. Each pytest process keeps one control plane for each install; each test gets a namespace and operators.

Three checks end every test: no two attempts of a step overlapped, no operator crashed, and RBAC refused it nothing.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache

import pytest

from cluster.api import JOB_FLOW
from cluster.control_plane import ControlPlane
from cluster.fault_proxy import FaultProxy
from cluster.process import Process
from cluster.simulated_node import SimulatedNode
from integration.support.audit import Audit
from integration.support.installs import installed_plane
from integration.support.namespace import Namespace
from integration.support.operators import Operators


@pytest.fixture(scope="session")
def shared_plane() -> Iterator[Callable[[str], ControlPlane]]:
    with ExitStack() as stack:
        yield cache(lambda install: stack.enter_context(installed_plane(install)))


@pytest.fixture
def plane(request: pytest.FixtureRequest, shared_plane: Callable[[str], ControlPlane]) -> Iterator[ControlPlane]:
    """Chosen by the markers `install` and `private_plane`."""
    marker = request.node.get_closest_marker("install")
    install = marker.args[0] if marker else "volcano"
    if private := request.node.get_closest_marker("private_plane"):
        # No check of RBAC here: a restarting server refuses everything until it has read its roles.
        with installed_plane(install, private.args) as own:
            yield own
    else:
        audit = Audit(shared_plane(install))
        yield shared_plane(install)
        assert audit.forbidden() == []


@pytest.fixture
def namespace(plane: ControlPlane) -> Iterator[Namespace]:
    namespace = Namespace(plane)
    yield namespace
    # pytest shows this only for a test that has failed.
    for flow in (plane.api.find(namespace.path(JOB_FLOW)) or {}).get("items", [])[:5]:
        print(f"--- status of {flow['metadata']['name']}\n{json.dumps(flow.get('status'))[:6000]}")
    namespace.close()
    assert namespace.job_log.overlaps == []


@pytest.fixture
def operators(plane: ControlPlane) -> Iterator[Operators]:
    """For tests that choose the flags, or that stop and start operators."""
    operators = Operators(plane)
    yield operators
    operators.stop_all()


@pytest.fixture
def operator(operators: Operators) -> Process:
    """One operator for the whole cluster, started with nothing but a kubeconfig."""
    return operators.start()


@pytest.fixture
def proxy(plane: ControlPlane) -> Iterator[FaultProxy]:
    """Name it before `operators`, so that it outlives them."""
    with FaultProxy(plane) as proxy:
        yield proxy


@pytest.fixture
def node(namespace: Namespace) -> Iterator[SimulatedNode]:
    """Runs the pods of batch/v1 Jobs. Without it they stay Pending."""
    with SimulatedNode(namespace.api, namespace.name, speed=10) as node:
        yield node
