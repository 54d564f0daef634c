"""One pod: which of its containers should run now, and the status that follows."""

from __future__ import annotations

import shutil
import signal
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from cluster.api import Api, Json
from cluster.pod_listener import random_pod_address
from cluster.process_node.config import ConfigError
from cluster.process_node.container import ContainerRun, now
from cluster.process_node.hosts import write_hosts_file
from cluster.process_node.launch import Launch, Mount, Runner
from cluster.process_node.variables import expand, variables_of
from cluster.process_node.volumes import Volumes

RETRY_SECONDS = 2


@dataclass(frozen=True)
class Runtime:
    """What the pods of a node share."""

    api: Api
    folder: Path
    runner: type[Runner]
    volumes: Volumes
    programs: list[Mount]


@dataclass
class Container:
    spec: Json
    restarts_after: tuple[str, ...]
    run: ContainerRun | None = None
    previous: ContainerRun | None = None
    restarts: int = 0
    config_error: str = ""
    next_try: float = 0

    def wants_to_start(self) -> bool:
        return not self.run or {None: "", 0: "success"}.get(self.run.exit_code(), "failure") in self.restarts_after

    def is_running(self) -> bool:
        return self.run is not None and self.run.exit_code() is None

    def has_succeeded(self) -> bool:
        return self.run is not None and self.run.exit_code() == 0 and not self.wants_to_start()

    def status(self) -> Json:
        reason = "CreateContainerConfigError" if self.config_error else "ContainerCreating"
        state = self.run.state if self.run else {"waiting": {"reason": reason, "message": self.config_error}}
        return {"name": self.spec["name"], "image": self.spec["image"], "imageID": "", "state": state,
                "lastState": self.previous.state if self.previous else {}, "restartCount": self.restarts,
                "ready": "running" in state, "started": "running" in state}


class Pod:
    def __init__(self, runtime: Runtime, pod: Json) -> None:
        self._runtime = runtime
        self._folder = Path(tempfile.mkdtemp(dir=runtime.folder))
        address = random_pod_address()
        self._fixed_status = {"podIP": address, "podIPs": [{"ip": address}], "hostIP": "127.0.0.1", "startTime": now()}
        self._pod: Json = {**pod, "status": self._fixed_status}
        self._kill_at: float | None = None
        policy = pod["spec"]["restartPolicy"]
        on_failure = () if policy == "Never" else ("failure",)
        self._init = [Container(spec, on_failure) for spec in pod["spec"].get("initContainers", [])]
        self._main = [Container(spec, ("failure", "success") if policy == "Always" else on_failure)
                      for spec in pod["spec"]["containers"]]
        self.containers = {container.spec["name"]: container for container in self._init + self._main}

    def advance(self) -> None:
        for container in self._due():
            if container.wants_to_start() and time.monotonic() >= container.next_try:
                container.next_try = time.monotonic() + RETRY_SECONDS
                try:
                    self._start(container)
                except (ConfigError, OSError, ValueError) as error:
                    container.config_error = str(error)

    def stop(self, grace_seconds: int) -> None:
        """Call it until the pod has ended."""
        if self._kill_at is None:
            self._kill_at = time.monotonic() + grace_seconds
            self._send(signal.SIGTERM)
        elif time.monotonic() >= self._kill_at:
            self._send(signal.SIGKILL)

    def remove(self) -> None:
        for container in self.containers.values():
            if container.run:
                container.run.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def status(self) -> Json:
        # The phase first: a container that ends in between then shows in a pod that still runs, not the reverse.
        phase = self._phase()
        ready = "True" if all(container.is_running() for container in self._main) else "False"
        return {**self._fixed_status, "phase": phase, "conditions": [{"type": "Ready", "status": ready}],
                "initContainerStatuses": [container.status() for container in self._init],
                "containerStatuses": [container.status() for container in self._main]}

    def _due(self) -> list[Container]:
        """The init container whose turn it is, or else all the others."""
        return [container for container in self._init if not container.has_succeeded()][:1] or self._main

    def _phase(self) -> str:
        stopping = self._kill_at is not None
        if any(container.is_running() or (container.wants_to_start() and not stopping) for container in self._due()):
            return "Running" if all(container.run for container in self._main) else "Pending"
        if all(container.has_succeeded() for container in self._main):
            return "Succeeded"
        # An init container may have succeeded since the first look.
        return "Failed" if stopping or not any(container.wants_to_start() for container in self._due()) else "Pending"

    def _send(self, number: signal.Signals) -> None:
        for container in self.containers.values():
            if container.run:
                container.run.send(number)

    def _start(self, container: Container) -> None:
        runtime, pod, spec = self._runtime, self._pod, container.spec
        if "command" not in spec:
            raise ConfigError("this node ignores images, so a container needs a command")
        if "restartPolicy" in spec:
            raise ConfigError("this node does not support sidecars, or a container's own restartPolicy")
        variables = variables_of(runtime.api, pod, spec)
        mounts = runtime.volumes.mounts_of(pod, spec, self._folder)
        hostname = pod["spec"].get("hostname", pod["metadata"]["name"])[:63]
        scratch = Path(tempfile.mkdtemp(dir=self._folder))
        hosts = write_hosts_file(runtime.api, pod, hostname, scratch / "hosts")
        launch = Launch([expand(word, variables) for word in spec["command"] + spec.get("args", [])],
                        {"HOSTNAME": hostname, **variables}, hostname, spec.get("workingDir", "/"),
                        [*mounts, hosts, *runtime.programs], scratch)
        run = ContainerRun(spec, launch, runtime.runner, len(self.containers))
        container.restarts += container.run is not None
        container.previous, container.run = container.run, run
