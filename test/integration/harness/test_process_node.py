"""The node of `make demo` and `make cluster`."""

import json
import os
import socket
import ssl
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode

import pytest

from cluster.api import POD, SECRET
from cluster.paths import ROOT
from cluster.process_node.launch import why_no_sandbox
from cluster.process_node.node import ProcessNode
from cluster.process_node.remote_command import BINARY_FRAME
from integration.support.builders import IMAGE
from integration.support.kubelet_contract import KubeletContract, container, create_pod
from integration.support.pods import log_of, wait_for_container, wait_for_log, wait_for_pod_phase

pytestmark = [pytest.mark.install("native"), pytest.mark.release_only]


def execute(namespace, pod, *command):
    """What arrives on each channel. kubectl speaks only a later protocol."""
    plane = namespace.plane
    token = json.loads(plane.admin_kubeconfig.read_text())["users"][0]["user"]["token"]
    query = urlencode({"command": command, "stdout": 1, "stderr": 1}, doseq=True)
    tls = ssl.create_default_context(cafile=plane.cert_file)
    channels: dict[int, bytes] = defaultdict(bytes)
    with tls.wrap_socket(socket.create_connection(("127.0.0.1", plane.port), 60), server_hostname="127.0.0.1") as link:
        link.sendall("\r\n".join([
            f"GET {namespace.path(POD, pod)}/exec?{query} HTTP/1.1", "Host: 127.0.0.1", "Upgrade: websocket",
            "Connection: Upgrade", f"Authorization: Bearer {token}", f"Sec-WebSocket-Key: {'A' * 22}==",
            "Sec-WebSocket-Version: 13", "Sec-WebSocket-Protocol: v4.channel.k8s.io", "", ""]).encode())
        reply = link.makefile("rb")
        assert b" 101 " in b"".join(iter(reply.readline, b"\r\n"))
        while (head := reply.read(2))[0] == BINARY_FRAME:
            payload = reply.read(head[1] if head[1] < 126 else int.from_bytes(reply.read(2), "big"))
            channels[payload[0]] += payload[1:]
    return channels


class TestSandboxed(KubeletContract):
    @pytest.fixture(autouse=True)
    def node(self, plane, namespace):
        if obstacle := why_no_sandbox():
            pytest.skip(obstacle)
        with ProcessNode(plane, namespace.name) as node:
            yield node

    def test_a_command_sees_neither_the_users_files_nor_their_variables(self, namespace, tmp_path, monkeypatch):
        monkeypatch.setenv("PRIVATE", "set")
        script = f"test -e {tmp_path} || echo hidden; test -w /usr || echo read-only; echo ${{PRIVATE-unset}}"
        create_pod(namespace, container("main", script))
        wait_for_pod_phase(namespace, "pod", "Succeeded")
        assert log_of(namespace, "pod").split() == ["hidden", "read-only", "unset"]

    def test_pods_share_a_claim_and_can_mount_a_secret(self, namespace):
        namespace.create(SECRET, "word", stringData={"key": "sesame"})
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}},
                   {"name": "word", "secret": {"secretName": "word"}}]
        mounts = [{"name": name, "mountPath": f"/{name}"} for name in ("data", "word")]
        for name, script in (("writer", "cp /word/key /data"), ("reader", "cat /data/key")):
            namespace.create(POD, name, spec={"restartPolicy": "Never", "volumes": volumes,
                                              "containers": [container("main", script, volumeMounts=mounts)]})
            wait_for_pod_phase(namespace, name, "Succeeded")
        assert log_of(namespace, "reader") == "sesame"

    def test_a_command_can_be_run_beside_a_container_with_its_mounts(self, namespace):
        mounts = [{"name": "data", "mountPath": "/data"}]
        create_pod(namespace, container("main", "seq 30000 >/data/file; echo up; sleep 600", volumeMounts=mounts),
                   volumes=[{"name": "data", "emptyDir": {}}])
        wait_for_log(namespace, "pod", "up")
        channels = execute(namespace, "pod", "sh", "-c", "cat /data/file; echo why >&2; exit 3")
        assert channels[1].split() == [b"%d" % number for number in range(1, 30001)] and channels[2] == b"why\n"
        assert json.loads(channels[3])["details"]["causes"] == [{"reason": "ExitCode", "message": "3"}]
        assert log_of(namespace, "pod", "--limit-bytes=1") == "u"

    def test_a_container_without_a_command_says_that_images_are_ignored(self, namespace):
        create_pod(namespace, {"name": "main", "image": IMAGE})
        assert "ignores images" in wait_for_container(namespace, "pod", "waiting")["message"]


def test_the_demo_runs_where_no_sandbox_can_start(tmp_path: Path) -> None:
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho no namespaces here; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    demo = subprocess.run([sys.executable, "-B", "-m", "cluster.demo"], cwd=ROOT / "test", text=True, timeout=600,
                          env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}, capture_output=True)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert "No sandbox can start here (no namespaces here)" in demo.stdout
    assert "\ntraining the large model at rate 0.001\n" in demo.stdout
    assert demo.stdout.count("\npublishing the large model, trained at rate 0.001\n") == 2
