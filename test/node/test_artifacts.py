"""Files that pass between pods which are not root."""

import pytest

from cluster.bucket_server import BUCKET
from integration.files.steps import OUT, RESTRICTED, cause_of, data_of, ended, place_of, says, script, text_of
from integration.support.flow import Flow
from integration.support.namespace import Namespace
from integration.support.plugin import Plugin
from node.stores import offer_bucket, offer_volume

pytestmark = pytest.mark.usefixtures("restricted")


def hand_on_a_file(namespace: Namespace) -> Flow:
    """From one user to another, though the first makes it for itself alone."""
    other_user = {"securityContext": {**RESTRICTED, "runAsUser": 2000}}
    flow = namespace.submit([
        script("write", "umask 077; mkdir /out/deep; echo from $(id -u) >/out/deep/file", artifacts=OUT),
        says("read", "echo $(cat /in/deep/file) to $(id -u); touch /in/more 2>&1 || true", container=other_user,
             inputs=data_of("write"))])
    assert ended(flow, "write")["state"] == "Succeeded"
    assert text_of(flow, "read").splitlines() == ["from 1000 to 2000", "touch: /in/more: Read-only file system"]
    return flow


def test_a_file_passes_on_a_volume_that_root_owns_and_cp_fetches_it(namespace, tmp_path):
    offer_volume(namespace, "handed-on")
    hand_on_a_file(namespace)
    Plugin(namespace).run("cp", "flow", "write:data", str(tmp_path / "copy"))
    assert (tmp_path / "copy/deep/file").read_text() == "from 1000\n"


def test_such_a_volume_is_named_if_it_ignores_the_pods_group(namespace):
    offer_volume(namespace, "unwritable", "hostPath")
    flow = namespace.submit([script("write", "true", artifacts=OUT)])
    cause = cause_of(flow, "write")
    assert cause.startswith("ArtifactStoreNotWritable") and "Permission denied" in cause


def test_a_file_passes_through_a_bucket(namespace, bucket_server):
    with bucket_server:
        offer_bucket(namespace, bucket_server)
        place = place_of(hand_on_a_file(namespace), "write")
        assert "files/deep/file" in bucket_server.objects(place.removeprefix(f"s3://{BUCKET}/"))
