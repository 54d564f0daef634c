"""Runs kubectl-jobflow in a test's namespace, as a script or a person at a terminal would."""

import json
import os
import pty
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cluster.api import JOB_FLOW, Json
from cluster.paths import BIN
from cluster.process import Process
from cluster.waiting import PATIENCE
from integration.support.namespace import Namespace


def flow_file(steps: list[Json], name: str = "flow", **spec: Any) -> str:
    return json.dumps(JOB_FLOW.new(name, spec={"flows": steps, **spec}), indent=1)


class Plugin:
    def __init__(self, namespace: Namespace, kubeconfig: Path | None = None) -> None:
        self._namespace = namespace
        self._command = [str(BIN / "kubectl-jobflow"), "-n", namespace.name,
                         f"--kubeconfig={kubeconfig or namespace.plane.admin_kubeconfig}"]

    def run(self, *args: str, stdin: str = "", status: int | None = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([*self._command, *args], input=stdin, text=True, capture_output=True, timeout=PATIENCE,
                              check=False)
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def json(self, *args: str, stdin: str = "", status: int | None = 0) -> Json:
        return json.loads(self.run(*args, "-o", "json", stdin=stdin, status=status).stdout)

    def error(self, *args: str, stdin: str = "") -> str:
        return self.run(*args, stdin=stdin, status=1).stderr

    @contextmanager
    def started(self, *args: str) -> Iterator[Process]:
        """For a command that goes on while the test acts. Its output is the process's log."""
        process = Process([*self._command, *args], self._namespace.plane.folder / f"{self._namespace.name}.log")
        try:
            yield process
        finally:
            process.kill()
            process.log_file.unlink()

    def on_terminal(self, *args: str, **environment: str) -> str:
        screen, terminal = pty.openpty()
        shown = b""
        with subprocess.Popen([*self._command, *args], stdout=terminal, stderr=terminal,
                              env={"TERM": "xterm", **environment}):
            os.close(terminal)
            # Linux reports the end of a terminal's output as an error.
            with suppress(OSError):
                while piece := os.read(screen, 65536):
                    shown += piece
        os.close(screen)
        return shown.decode()
