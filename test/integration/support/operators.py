"""Starts operators for a test, and checks at its end that none of them crashed."""

import http.client
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from cluster.control_plane import ControlPlane
from cluster.operator_process import operator_kubeconfig, spawn_operator
from cluster.paths import BIN
from cluster.ports import reserve_port
from cluster.process import Process
from cluster.waiting import until

SANITIZER_REPORTS = ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", "runtime error:")


def http_get(port: int, path: str) -> tuple[int, str]:
    """The status and body from a loopback port; status 0 if nothing listens there."""
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as link:
            link.request("GET", path)
            reply = link.getresponse()
            return reply.status, reply.read().decode()
    except ConnectionError:
        return 0, ""


def _has_started(process: Process) -> bool:
    """No program can handle a signal before its main function."""
    caught = re.findall(r"SigCgt:\s+(\w+)", Path(f"/proc/{process.pid}/status").read_text())[0]
    return bool(int(caught, 16) >> (signal.SIGTERM - 1) & 1) or not process.running()


class Operators:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._started: list[Process] = []
        self._ended_on_purpose: list[Process] = []

    def start(self, *flags: str, port: int | None = None, kubeconfig: Path | None = None) -> Process:
        """Runs under the shipped service account, through the proxy on `port` if one is given."""
        kubeconfig = kubeconfig or operator_kubeconfig(self._plane, port)
        return self.start_command([str(BIN / "operator")], f"--kubeconfig={kubeconfig}", *flags)

    def start_ready(self, *flags: str, port: int | None = None) -> Process:
        """Like `start`, but returns only once the operator's caches have synced."""
        health = reserve_port()
        process = self.start("--bind-address=127.0.0.1", f"--health-port={health}", *flags, port=port)

        def ready() -> bool:
            process.require_running()
            return http_get(health, "/readyz")[0] == 200

        until(ready, "the operator to be ready")
        return process

    def start_command(self, command: Sequence[str], *flags: str, env: Mapping[str, str] | None = None) -> Process:
        process = spawn_operator(self._plane, flags, command, env)
        self._started.append(process)
        until(lambda: _has_started(process), "the operator to reach its main function")
        return process

    def kill(self, process: Process) -> None:
        process.require_running()
        self._ended_on_purpose.append(process)
        process.kill()

    def wait_for_exit(self, process: Process) -> int:
        self._ended_on_purpose.append(process)
        return process.wait()

    def stop_all(self) -> None:
        """SIGTERM must end each operator with status 0, which also lets LeakSanitizer speak."""
        try:
            statuses = [process.terminate() for process in self._started if process not in self._ended_on_purpose]
        finally:
            for process in self._started:
                process.kill()
                print(f"--- log of operator {process.pid}\n{process.log()[-20000:]}")
        assert not any(statuses), f"operators exited with {statuses}"
        assert not any(report in process.log() for process in self._started for report in SANITIZER_REPORTS)
