"""A control plane with nothing on it but the operator, and a stand-in for Volcano's job controller."""

import http.client
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cluster.api import CALL_ERRORS, JOB_FLOW, JOB_TEMPLATE, VOLCANO_JOB, Api, Json
from cluster.control_plane import ControlPlane
from cluster.operator_process import operator_kubeconfig, spawn_operator
from cluster.paths import MANIFESTS
from cluster.ports import reserve_port
from cluster.waiting import until
from cluster.webhook import install_with_webhook_on
from integration.support.audit import Audit
from integration.support.builders import name_of, task
from integration.support.flow import volcano_status
from integration.support.installs import VOLCANO_JOB_CRD

NAMESPACE = "default"
LONGEST_SECONDS = 900
QUIET_SECONDS = 5


class KeepAliveApi(Api):
    """A handshake for each call would add to the server's CPU time and to the floor, and so flatter the operator."""

    def __init__(self, api: Api) -> None:
        vars(self).update(vars(api))
        self._idle: queue.SimpleQueue[http.client.HTTPSConnection] = queue.SimpleQueue()

    @contextmanager
    def _borrow_link(self) -> Iterator[http.client.HTTPSConnection]:
        try:
            link = self._idle.get_nowait()
        except queue.Empty:
            link = self._connect()
        yield link
        self._idle.put(link)


class Rig:
    def __init__(self, plane: ControlPlane, webhook: bool) -> None:
        self.plane = plane
        self.api = KeepAliveApi(plane.api)
        self._created: queue.SimpleQueue[str] = queue.SimpleQueue()
        self.created_at: dict[str, float] = {}
        self._flags: list[str] = []
        if webhook:
            port = reserve_port()
            install_with_webhook_on(plane, port)
            self._flags = ["--bind-address=127.0.0.1", f"--webhook-port={port}"]
        else:
            plane.install(MANIFESTS / "default")
        plane.install(VOLCANO_JOB_CRD)
        threading.Thread(target=self._watch_jobs, daemon=True).start()
        self.define("work")
        self.start_operator()

    def _watch_jobs(self) -> None:
        version = "0"
        with suppress(*CALL_ERRORS):
            while True:
                for event in self.api.watch(VOLCANO_JOB.path(NAMESPACE), version, seconds=50):
                    version = event["object"]["metadata"]["resourceVersion"]
                    if event["type"] == "ADDED":
                        self.created_at[name_of(event["object"])] = time.perf_counter()
                        self._created.put(name_of(event["object"]))

    def spawn_operator(self) -> None:
        self.operator = spawn_operator(self.plane, [f"--kubeconfig={operator_kubeconfig(self.plane)}", *self._flags])

    def start_operator(self) -> None:
        self.spawn_operator()
        self.wait_until_quiet()

    def wait_until_quiet(self) -> None:
        """So that work which the operator puts off is counted too."""
        while True:
            audit = Audit(self.plane)
            time.sleep(QUIET_SECONDS)
            self.operator.require_running()
            if all("/leases" in write for write in audit.writes()):
                return

    def define(self, template: str) -> None:
        self.api.create(JOB_TEMPLATE.path(NAMESPACE), JOB_TEMPLATE.new(template, spec={"tasks": [task()]}))

    def submit(self, flow: str, steps: list[Json]) -> None:
        self.api.create(JOB_FLOW.path(NAMESPACE), JOB_FLOW.new(flow, spec={"flows": steps}))

    def next_job(self) -> str:
        return self._created.get(timeout=LONGEST_SECONDS)

    def jobs_not_taken(self) -> int:
        return self._created.qsize()

    def set_phase(self, job: str, phase: str) -> None:
        self.api.patch(f"{VOLCANO_JOB.path(NAMESPACE, job)}/status", volcano_status(phase))

    def wait_for_phase(self, flow: str, phase: str) -> None:
        path = JOB_FLOW.path(NAMESPACE, flow)
        until(lambda: self.api.get(path).get("status", {}).get("state", {}).get("phase") == phase,
              f"{flow} to be {phase}", LONGEST_SECONDS)
