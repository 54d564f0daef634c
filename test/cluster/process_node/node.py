"""Takes pods from the API server, and reports how they fare."""

from __future__ import annotations

import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from cluster.api import CALL_ERRORS, NODE, POD, Json
from cluster.control_plane import ControlPlane
from cluster.process_node.kubelet_server import KubeletServer
from cluster.process_node.launch import Runner, Sandboxed
from cluster.process_node.pod import Container, Pod, Runtime
from cluster.process_node.programs import program_mounts
from cluster.process_node.volumes import Volumes
from cluster.simulated_node import register_node

NODE_NAME = "process-node"
ENDED = ("Succeeded", "Failed")


class ProcessNode:
    """A context manager. It takes every pod of `namespace`, or of the cluster, without a scheduler."""

    def __init__(self, plane: ControlPlane, namespace: str | None = None, runner: type[Runner] = Sandboxed) -> None:
        self._plane = plane
        self._api = plane.api
        self._namespace = namespace
        self._runner = runner
        self._pods: dict[str, Pod] = {}
        self._uids: dict[tuple[str, str], str] = {}
        self._reported: dict[str, Json] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def __enter__(self) -> ProcessNode:
        folder = Path(tempfile.mkdtemp(prefix="jobflow-node-"))
        self.volumes = Volumes(self._api, folder / "claims")
        self._runtime = Runtime(self._api, folder, self._runner, self.volumes, program_mounts(folder))
        self._server = KubeletServer(self._plane, self._find_container)
        register_node(self._api, NODE_NAME, {})
        self._api.patch(f"{NODE.path(name=NODE_NAME)}/status", {"status": {
            "conditions": [{"type": "Ready", "status": "True", "message": "runs commands, and ignores images"}],
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self._server.server_port}}}})
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self._server.close()
        shutil.rmtree(self._runtime.folder, ignore_errors=True)
        self._api.delete(NODE.path(name=NODE_NAME))

    def _find_container(self, namespace: str, name: str, container: str) -> Container | None:
        pod = self._pods.get(self._uids.get((namespace, name), ""))
        return pod.containers.get(container) if pod else None

    def _work(self) -> None:
        while not self._stopping.wait(0.2):
            with suppress(*CALL_ERRORS):
                pods = self._api.items(POD.path(self._namespace))
                self._uids = {(pod["metadata"]["namespace"], pod["metadata"]["name"]): pod["metadata"]["uid"]
                              for pod in pods}
                self._remove(self._pods.keys() - self._uids.values())
                for pod in pods:
                    # A pod can vanish between the list and the write. The next round puts things right.
                    with suppress(*CALL_ERRORS):
                        self._sync(pod)
                self.volumes.remove_deleted_claims(self._namespace)
        self._remove(set(self._pods))

    def _remove(self, uids: set[str]) -> None:
        for uid in uids:
            self._pods.pop(uid).remove()
            self._reported.pop(uid, None)

    def _sync(self, stored: Json) -> None:
        metadata, uid = stored["metadata"], stored["metadata"]["uid"]
        path = POD.path(metadata["namespace"], metadata["name"])
        if "nodeName" not in stored["spec"]:
            self._api.create(f"{path}/binding", {"metadata": {"name": metadata["name"]}, "target": {"name": NODE_NAME}})
            stored["spec"]["nodeName"] = NODE_NAME
        if stored["status"]["phase"] in ENDED:
            if metadata.get("deletionGracePeriodSeconds"):
                self._api.delete(path, gracePeriodSeconds=0, preconditions={"uid": uid})
            return

        if uid not in self._pods:
            self._pods[uid] = Pod(self._runtime, stored)
        pod = self._pods[uid]
        if "deletionTimestamp" in metadata:
            pod.stop(metadata["deletionGracePeriodSeconds"])
        else:
            pod.advance()
        status = {**pod.status(), "observedGeneration": metadata.get("generation")}
        if status != self._reported.get(uid):
            self._api.patch(f"{path}/status", {"metadata": {"uid": uid}, "status": status})
            self._reported[uid] = status
