"""Here pods run for real, in a namespace that enforces the restricted Pod Security profile."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache

import pytest

from cluster import binaries
from cluster.api import ARTIFACT_STORE, NAMESPACE
from cluster.bucket_server import BucketServer
from cluster.process_node.launch import Mount, Sandboxed, why_no_sandbox
from cluster.process_node.node import ProcessNode
from integration.files.stores import Stores
from integration.support.namespace import Namespace


class WithSmallVolume(Sandboxed):
    """What a container mounts at /small has room for 1 MiB."""

    def mount_flags(self, mount: Mount) -> list[str]:
        return ["--size", str(1 << 20), "--tmpfs", "/small"] if mount.target == "/small" else super().mount_flags(mount)


@pytest.fixture
def node(namespace: Namespace) -> Iterator[ProcessNode]:
    if obstacle := why_no_sandbox():
        pytest.skip(obstacle)
    namespace.api.patch(NAMESPACE.path(name=namespace.name),
                        {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
    with ProcessNode(namespace.plane, namespace.name, WithSmallVolume) as node:
        yield node


@pytest.fixture(scope="session")
def bucket_server() -> Iterator[Callable[[], BucketServer]]:
    """It starts when a test first asks for it."""
    with ExitStack() as stack:
        def start() -> BucketServer:
            if not all(map(binaries.is_installed, binaries.BUCKET_PACKAGES)):
                pytest.skip("rclone or SeaweedFS is missing: run `make bucket`")
            return stack.enter_context(BucketServer())

        yield cache(start)


@pytest.fixture
def stores(namespace: Namespace, node: ProcessNode, bucket_server: Callable[[], BucketServer]) -> Iterator[Stores]:
    yield Stores(namespace, node, bucket_server)
    # The next test's operator would clean them up.
    namespace.api.delete(namespace.path(ARTIFACT_STORE))
