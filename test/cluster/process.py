"""A child process that logs to a file and cannot outlive its parent."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from cluster.waiting import PATIENCE


class Process:
    def __init__(self, command: Sequence[str], log_file: Path, env: Mapping[str, str] | None = None) -> None:
        self.log_file = log_file
        with log_file.open("ab") as log:
            # A session of its own keeps Ctrl-C away from the child, so that the parent can stop things in order.
            self._child = subprocess.Popen(["setpriv", "--pdeathsig=KILL", *command], env=env, start_new_session=True,
                                           stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.pid = self._child.pid

    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def memory_kib(self, field: str) -> int:
        """`field` is VmRSS for the present size, or VmHWM for the peak."""
        return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0])

    def cpu_seconds(self) -> float:
        after_name = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        user_ticks, system_ticks = map(int, after_name[11:13])
        return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")

    def running(self) -> bool:
        return self._child.poll() is None

    def require_running(self) -> None:
        if not self.running():
            raise RuntimeError(f"{self.log_file.stem} exited with status {self.wait()}:\n{self.log()[-3000:]}")

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def wait(self) -> int:
        return self._child.wait(PATIENCE)

    def terminate(self) -> int:
        self.send(signal.SIGTERM)
        return self.wait()

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.wait()
