"""What a container is to run, and the two ways of running it."""

from __future__ import annotations

import json
import os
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


class Runner(Protocol):
    child: subprocess.Popen[bytes]

    def __init__(self, launch: Launch) -> None: ...

    def send(self, number: signal.Signals) -> None:
        """Signals the container's main process."""

    def has_started(self) -> bool:
        """Once the child has ended: whether the command was found and began."""


def _spawn(command: list[str], variables: dict[str, str], folder: Path, *files: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen([shutil.which("setpriv") or "setpriv", "--pdeathsig=KILL", *command], env=variables,
                            cwd=folder, pass_fds=files, start_new_session=True, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def link_busybox_applets(folder: Path) -> Mount:
    """They come last in PATH, so that a command written for the busybox image finds its programs."""
    folder.mkdir()
    if busybox := shutil.which("busybox", path=PATH):
        for applet in subprocess.check_output([busybox, "--list"], text=True).split():
            (folder / applet).symlink_to(busybox)
    return Mount(folder, APPLETS, read_only=True)


class Sandboxed:
    """Under bubblewrap, as process 1 and on a root folder in memory. The network is the machine's."""

    def __init__(self, launch: Launch) -> None:
        self._report = launch.scratch / "bwrap.json"
        flags = ["--unshare-all", "--share-net", "--cap-drop", "ALL", "--as-pid-1", "--die-with-parent",
                 "--hostname", launch.hostname, "--proc", "/proc", "--dev", "/dev", "--dir", "/tmp"]
        for path in SYSTEM_PATHS:
            flags += ["--ro-bind-try", path, path]
        for mount in sorted(launch.mounts, key=lambda mount: PurePath(mount.target)):
            flags += ["--ro-bind" if mount.read_only else "--bind", str(mount.source), mount.target]
        for name, value in {"PATH": f"{PATH}:{APPLETS}", "HOME": "/tmp", **launch.variables}.items():
            flags += ["--setenv", name, value]
        with self._report.open("w") as report:
            flags += ["--dir", launch.working_dir, "--chdir", launch.working_dir,
                      "--json-status-fd", str(report.fileno())]
            self.child = _spawn([shutil.which("bwrap") or "bwrap", *flags, "--", *launch.command], {}, launch.scratch,
                                report.fileno())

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

    Nothing can be mounted. Instead, a variable that holds a path below a mount gets the path that it has outside.
    """

    def __init__(self, launch: Launch) -> None:
        def outside(path: str) -> str:
            return next((str(mount.source / PurePath(path).relative_to(mount.target)) for mount in launch.mounts
                         if PurePath(path).is_relative_to(mount.target)), path)

        variables = {"PATH": f"{PATH}:{outside(APPLETS)}", "HOME": str(launch.scratch),
                     **{name: outside(value) for name, value in launch.variables.items()}}
        self._found = shutil.which(launch.command[0], path=variables["PATH"]) is not None
        folder = launch.scratch if launch.working_dir == "/" else Path(outside(launch.working_dir))
        self.child = _spawn(launch.command, variables, folder)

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
