"""One run of a container: its process, its log, and its state as the kubelet reports it."""

import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from cluster.api import Json
from cluster.process_node.launch import Launch, Mount, Runner

# The kubelet's limits. A pod's containers share the second evenly.
MESSAGE_BYTES = 4096
POD_MESSAGE_BYTES = 12 * 1024
FALLBACK_LINES = 80
FALLBACK_BYTES = 2048


def now(fraction: str = "") -> str:
    return datetime.now(timezone.utc).strftime(f"%Y-%m-%dT%H:%M:%S{fraction}Z")


class ContainerRun:
    def __init__(self, spec: Json, launch: Launch, runner: type[Runner], containers_in_pod: int) -> None:
        self.state: Json = {"running": {"startedAt": now()}}
        self._spec = spec
        self._message_limit = POD_MESSAGE_BYTES // containers_in_pod
        self._log_file = launch.scratch / "log"
        self._message_file = launch.scratch / "termination-log"
        self._log_file.touch()
        self._message_file.touch()
        message = Mount(self._message_file, spec["terminationMessagePath"])
        self._launch = replace(launch, mounts=[*launch.mounts, message])
        self._runner = runner(self._launch)
        self._thread = threading.Thread(target=self._wait, daemon=True)
        self._thread.start()

    def exit_code(self) -> int | None:
        return self.state.get("terminated", {}).get("exitCode")

    def send(self, number: signal.Signals) -> None:
        if self.exit_code() is None:
            self._runner.send(number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self._thread.join()

    def execute(self, command: list[str]) -> Runner:
        """The command has the container's mounts and variables, but sees neither its processes nor its other files."""
        scratch = Path(tempfile.mkdtemp(dir=self._launch.scratch))
        return type(self._runner)(replace(self._launch, command=command, scratch=scratch, merges_outputs=False))

    def log(self, tail: int | None = None, follow: bool = False, timestamps: bool = False) -> Iterator[bytes]:
        with self._log_file.open("rb") as file:
            lines = file.readlines()
            lines = lines if tail is None else lines[max(len(lines) - tail, 0):]
            while True:
                yield from (line if timestamps else line.partition(b" ")[2] for line in lines)
                if not follow:
                    return
                follow = self.exit_code() is None
                time.sleep(0.05)
                lines = file.readlines()

    def _copy_output(self) -> None:
        assert self._runner.child.stdout
        with self._runner.child.stdout as output, self._log_file.open("ab", buffering=0) as log:
            for line in output:
                log.write(f"{now('.%f000')} ".encode() + line)

    def _wait(self) -> None:
        copier = threading.Thread(target=self._copy_output, daemon=True)
        copier.start()
        status = self._runner.child.wait()
        self._runner.send(signal.SIGKILL)
        copier.join()
        code = status if status >= 0 else 128 - status
        if self._runner.has_started():
            end = {"exitCode": code, "reason": "Error" if code else "Completed", "message": self._message(code)}
        else:
            end = {"exitCode": 128, "reason": "StartError", "message": b"".join(self.log()).decode(errors="replace")}
        self.state = {"terminated": {**self.state["running"], "finishedAt": now(), **end}}

    def _message(self, exit_code: int) -> str:
        message = self._message_file.read_bytes()[-MESSAGE_BYTES:]
        if not message and exit_code and self._spec["terminationMessagePolicy"] == "FallbackToLogsOnError":
            message = b"".join(self.log(tail=FALLBACK_LINES))[-FALLBACK_BYTES:]
        return message[:self._message_limit].decode(errors="replace")
