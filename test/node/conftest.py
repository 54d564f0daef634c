"""Fixtures. All tests share one cluster and run one at a time; each gets a namespace.

Three checks end every test: no two attempts of a step overlapped, no operator crashed, and RBAC refused it nothing.
"""

import json
from collections.abc import Iterator

import pytest

from cluster.api import JOB_FLOW, NAMESPACE, POD, Resource
from cluster.bucket_server import BucketServer
from cluster.control_plane import ControlPlane
from cluster.operator_process import SYSTEM_NAMESPACE
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.namespace import Namespace
from node.vm.node_cluster import node_cluster, operator_is_ready, operator_pods


@pytest.fixture(scope="session")
def bucket_server() -> BucketServer:
    """Not started: the test that needs it does that. The guest must know its port from the start."""
    return BucketServer()


@pytest.fixture(scope="session")
def shared_plane(bucket_server: BucketServer) -> Iterator[ControlPlane]:
    with node_cluster(bucket_server.port) as plane:
        yield plane


@pytest.fixture
def plane(shared_plane: ControlPlane) -> Iterator[ControlPlane]:
    until(lambda: operator_is_ready(shared_plane.api), "the operator's pods to be ready")
    audit = Audit(shared_plane)
    yield shared_plane
    # pytest shows what is printed only for a test that has failed.
    print(shared_plane.kubectl("logs", f"--namespace={SYSTEM_NAMESPACE}", "--selector=app.kubernetes.io/name",
                               "--prefix", "--tail=50", check=False).stdout)
    assert audit.forbidden() == []
    exit_codes = {container["lastState"]["terminated"]["exitCode"] for pod in operator_pods(shared_plane.api)
                  for container in pod["status"].get("containerStatuses", []) if container["lastState"]}
    # On a starved machine, a replica may rightly be stopped by its liveness probe (0), or lose its lease (1).
    assert exit_codes <= {0, 1}


@pytest.fixture
def namespace(plane: ControlPlane) -> Iterator[Namespace]:
    namespace = Namespace(plane)
    until(lambda: plane.api.find(namespace.path(Resource("v1", "ServiceAccount"), "default")), "a service account")
    yield namespace
    for item in namespace.items(JOB_FLOW) + namespace.items(POD):
        print(f"--- status of {item['metadata']['name']}\n{json.dumps(item.get('status'))[:6000]}")
    print(namespace.kubectl("events").stdout)
    namespace.close()
    plane.api.delete(NAMESPACE.path(name=namespace.name))
    assert namespace.job_log.overlaps == []


@pytest.fixture
def restricted(namespace: Namespace) -> None:
    """The namespace enforces the restricted Pod Security profile, so no container in it runs as root."""
    namespace.api.patch(NAMESPACE.path(name=namespace.name),
                        {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
