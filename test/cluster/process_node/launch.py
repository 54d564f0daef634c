"""What a container is to run, and the two ways of running it."""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Protocol

PATH = "/usr/local/bin:/usr/bin:/bin"
# Read-only, these are all that the sandbox shows of the machine.
SYSTEM_PATHS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
APPLETS = "/busybox"
MORE_PROGRAMS = "/opt/bin"
# Where the operator's pods look for these.
HELPER = "/jobflow-helper"
INSTALLED_HELPER = "/jobflow/bin/helper"
SCRIPT_FOLDER = "/jobflow/script"


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    read_only: bool = False


@dataclass(frozen=True)
class Launch:
    command: list[str]
    variables: dict[str, str]
    hostname: str
    working_dir: str
    mounts: list[Mount]
    scratch: Path
    merges_outputs: bool = True


class Runner(Protocol):
    child: subprocess.Popen[bytes]

    def __init__(self, launch: Launch) -> None: ...

    def send(self, number: signal.Signals) -> None:
        """Signals the container's main process."""

    def has_started(self) -> bool:
        """Once the child has ended: whether the command was found and began."""


def _spawn(command: list[str], variables: dict[str, str], folder: Path, merges_outputs: bool,
           *files: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen([shutil.which("setpriv") or "setpriv", "--pdeathsig=KILL", *command], env=variables,
                            cwd=folder, pass_fds=files, start_new_session=True, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT if merges_outputs else subprocess.PIPE)


class Sandboxed:
    """Under bubblewrap, as process 1 and on a root folder in memory. The network is the machine's."""

    def __init__(self, launch: Launch) -> None:
        self._report = launch.scratch / "bwrap.json"
        flags = ["--unshare-all", "--share-net", "--cap-drop", "ALL", "--as-pid-1", "--die-with-parent",
                 "--hostname", launch.hostname, "--proc", "/proc", "--dev", "/dev", "--dir", "/tmp"]
        for path in SYSTEM_PATHS:
            flags += ["--ro-bind-try", path, path]
        for mount in sorted(launch.mounts, key=lambda mount: PurePath(mount.target)):
            flags += self.mount_flags(mount)
        for name, value in {"PATH": f"{PATH}:{MORE_PROGRAMS}:{APPLETS}", "HOME": "/tmp", **launch.variables}.items():
            flags += ["--setenv", name, value]
        with self._report.open("w") as report:
            flags += ["--dir", launch.working_dir, "--chdir", launch.working_dir,
                      "--json-status-fd", str(report.fileno())]
            self.child = _spawn([shutil.which("bwrap") or "bwrap", *flags, "--", *launch.command], {}, launch.scratch,
                                launch.merges_outputs, report.fileno())

    def mount_flags(self, mount: Mount) -> list[str]:
        return ["--ro-bind" if mount.read_only else "--bind", str(mount.source), mount.target]

    def _reported(self, key: str) -> int | None:
        lines = [json.loads(line) for line in self._report.read_text().splitlines(True) if line.endswith("\n")]
        return next((line[key] for line in lines if key in line), None)

    def send(self, number: signal.Signals) -> None:
        if self.child.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self._reported("child-pid") or self.child.pid, number)

    def has_started(self) -> bool:
        return self._reported("exit-code") is not None or self.child.returncode < 0


class Unconfined:
    """With all the user's rights, so only for the project's own commands.

    Nothing can be mounted. Instead, each path of a mount in the command, the variables and the script is replaced by
    the path that it has outside.
    """

    def __init__(self, launch: Launch) -> None:
        sources = {mount.target: str(mount.source) for mount in launch.mounts}
        targets = "|".join(map(re.escape, sorted(sources, key=len, reverse=True)))

        def outside(text: str) -> str:
            return re.sub(rf"(?<![\w/.])({targets})(?![\w.-])", lambda found: sources[found[1]], text)

        if SCRIPT_FOLDER in sources:
            sources[SCRIPT_FOLDER] = str(shutil.copytree(sources[SCRIPT_FOLDER], launch.scratch / "script"))
            for script in (launch.scratch / "script").iterdir():
                script.chmod(0o755)
                script.write_text(outside(script.read_text()))
        command = launch.command
        if command[0] in (HELPER, INSTALLED_HELPER):
            # The helper is told the path of the termination message only where that is not the usual one.
            command = [*command[:2], "--message", "/dev/termination-log", *command[2:]]
        command = [outside(word) for word in command]
        variables = {"PATH": f"{PATH}:{outside(APPLETS)}", "HOME": str(launch.scratch),
                     **{name: outside(value) for name, value in launch.variables.items()}}
        self._found = shutil.which(command[0], path=variables["PATH"]) is not None
        folder = launch.scratch if launch.working_dir == "/" else Path(outside(launch.working_dir))
        self.child = _spawn(command, variables, folder, launch.merges_outputs)

    def send(self, number: signal.Signals) -> None:
        # To the whole group, since no namespace ends the other processes with the first.
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, number)

    def has_started(self) -> bool:
        return self._found


def why_no_sandbox() -> str | None:
    """Many containers and some distributions forbid the namespaces that bubblewrap needs."""
    with tempfile.TemporaryDirectory() as scratch:
        child = Sandboxed(Launch(["true"], {}, "trial", "/", [], Path(scratch))).child
        output = child.communicate()[0].decode(errors="replace").strip()
    return (output or f"bwrap exited with {child.returncode}") if child.returncode else None
