"""A node that runs no containers: it only moves pods through their phases.

It reads the first container's command as a script. `sleep N` is how long the pod runs, and `exit N` is how it ends.
A container that declares a port is a server: it gets a loopback address that answers there, and runs until deleted.
"""

from __future__ import annotations

import math
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from cluster.api import CALL_ERRORS, NODE, POD, Api, Json
from cluster.pod_listener import PodListener, random_pod_address

NODE_NAME = "simulated-node"
SIMULATED_LABEL = "flow.volcano.sh/simulated"


def register_node(api: Api, name: str, labels: dict[str, str], cpus: int = 64) -> None:
    capacity = {"cpu": str(cpus), "memory": "256Gi", "pods": "1000"}
    status = {"capacity": capacity, "allocatable": capacity, "nodeInfo": {"kubeletVersion": "simulated"},
              "conditions": [{"type": "Ready", "status": "True", "message": "simulated: no container runs here"}]}
    labels = {SIMULATED_LABEL: "true", "kubernetes.io/hostname": name, **labels}
    api.create(NODE.path(), NODE.new(name, metadata={"labels": labels}, status=status))


def running_status(address: str | None = None) -> Json:
    addresses = {"podIP": address, "podIPs": [{"ip": address}]} if address else {}
    return {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}], **addresses}


def _ended_status(succeeded: bool) -> Json:
    return {"phase": "Succeeded" if succeeded else "Failed", "conditions": [{"type": "Ready", "status": "False"}]}


@dataclass
class _Run:
    ends_at: float
    succeeds: bool
    listener: PodListener | None


class SimulatedNode:
    """A context manager. It takes every pod of `namespace`, or of the cluster, without a scheduler."""

    def __init__(self, api: Api, namespace: str | None = None, speed: float = 1) -> None:
        self._api = api
        self._namespace = namespace
        self._speed = speed
        self._runs: dict[str, _Run] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def __enter__(self) -> SimulatedNode:
        register_node(self._api, NODE_NAME, {})
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self._forget(set(self._runs))
        self._api.delete(NODE.path(name=NODE_NAME))

    def _work(self) -> None:
        while not self._stopping.wait(0.2):
            # A pod can vanish between the list and the write. The next round puts things right.
            with suppress(*CALL_ERRORS):
                pods = self._api.items(POD.path(self._namespace))
                self._forget(set(self._runs) - {pod["metadata"]["uid"] for pod in pods})
                for pod in pods:
                    self._advance(pod)

    def _advance(self, pod: Json) -> None:
        metadata, phase = pod["metadata"], pod["status"]["phase"]
        path = POD.path(metadata["namespace"], metadata["name"])
        if "deletionTimestamp" in metadata:
            if phase in ("Pending", "Running"):
                self._api.patch(f"{path}/status", {"status": _ended_status(succeeded=False)})
            self._api.delete(path, gracePeriodSeconds=0)
        elif phase == "Pending":
            if "nodeName" not in pod["spec"]:
                self._api.create(f"{path}/binding", {"metadata": {"name": metadata["name"]},
                                                     "target": {"name": NODE_NAME}})
            listener = self._run_of(pod).listener
            self._api.patch(f"{path}/status", {"status": running_status(listener.address if listener else None)})
        elif phase == "Running" and time.monotonic() >= (run := self._run_of(pod)).ends_at:
            self._api.patch(f"{path}/status", {"status": _ended_status(run.succeeds)})

    def _run_of(self, pod: Json) -> _Run:
        uid = pod["metadata"]["uid"]
        if uid not in self._runs:
            self._runs[uid] = self._begin(pod["spec"]["containers"][0])
        return self._runs[uid]

    def _begin(self, container: Json) -> _Run:
        if ports := container.get("ports"):
            try:
                return _Run(math.inf, True, PodListener(random_pod_address(), ports[0]["containerPort"]))
            except OSError:
                # The port is privileged or taken. Without an address, no probe can reach whatever holds it.
                return _Run(math.inf, True, None)
        script = " ".join(container.get("command", []) + container.get("args", []))
        sleep = re.search(r"\bsleep (\d+)", script)
        seconds = int(sleep[1]) if sleep else 1
        return _Run(time.monotonic() + seconds / self._speed, not re.search(r"\bexit [1-9]", script), None)

    def _forget(self, uids: set[str]) -> None:
        for uid in uids:
            if listener := self._runs.pop(uid).listener:
                listener.close()
