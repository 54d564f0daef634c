"""What artifacts and the helper cost. Pods run for real, on the light node; buckets are timed without pods."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmark.rig import NAMESPACE, Rig
from benchmark.tenants import Figures
from cluster import binaries
from cluster.api import JOB_FLOW, Json
from cluster.bucket_server import BUCKET, BucketServer
from cluster.paths import BIN
from cluster.process_node.node import ProcessNode
from integration.files.steps import OUT, data_of, script
from integration.support.audit import Audit

ROUNDS = 7
MIB = 1 << 20
HELPER = str(BIN / "jobflow-helper")


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def _medians(rounds: Sequence[tuple[float, float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds)]


@contextmanager
def _running_pods(rig: Rig) -> Iterator[ProcessNode]:
    rig.plane.start_controller_manager()
    with ProcessNode(rig.plane, NAMESPACE) as node:
        yield node


def handover(rig: Rig, size: int = 1024) -> Figures:
    """From the end of a command that has written `size` MiB to the start of the one that reads them."""
    def hand_on(name: str, kib: int) -> float:
        clock = 'echo "time=$(date +%s.%N)" >"$JOBFLOW_OUTPUTS"'
        rig.submit(name, [script("write", f"head -c {kib}K /dev/zero >/out/file; {clock}", artifacts=OUT,
                                 outputs=["time"]),
                          script("read", f"{clock}; [ $(stat -c %s /in/file) = {kib * 1024} ]",
                                 inputs=data_of("write"), outputs=["time"])])
        rig.wait_for_phase(name, "Succeed")
        steps = rig.api.get(JOB_FLOW.path(NAMESPACE, name))["status"]["steps"]
        rig.api.delete(JOB_FLOW.path(NAMESPACE, name))
        times = {step["name"]: float(step["outputs"]["time"]) for step in steps}
        return times["read"] - times["write"]

    with _running_pods(rig):
        rounds = [(hand_on(f"small-{number}", 1), hand_on(f"large-{number}", size * 1024))
                  for number in range(ROUNDS)]
    small, large = _medians(rounds)
    return {"seconds for 1 KiB": small, f"seconds for {size} MiB": large, "ratio": large / small}


def artifact_requests(rig: Rig, size: int = 20) -> Figures:
    """A chain that passes artifacts, against one that passes nothing. A flow of one step shows what is paid once."""
    def requests(name: str, steps: int, link: Callable[[str], Json], **fields: Json) -> int:
        audit = Audit(rig.plane)
        rig.submit(name, [script(f"s{number}", "true", **fields, **(link(f"s{number - 1}") if number else {}))
                          for number in range(steps)])
        rig.wait_for_phase(name, "Succeed")
        rig.wait_until_quiet()
        return len([request for request in audit.requests() if f"/namespaces/{NAMESPACE}/" in request])

    with _running_pods(rig):
        plain = [requests(f"plain-{steps}", steps, lambda last: {"dependsOn": {"targets": [last]}})
                 for steps in (1, 1 + size)]
        files = [requests(f"files-{steps}", steps, lambda last: {"inputs": data_of(last)}, artifacts=OUT)
                 for steps in (1, 1 + size)]
    return {"requests for one plain step": plain[0], "requests for one step with artifacts": files[0],
            "requests per further plain step": (plain[1] - plain[0]) / size,
            "requests per further step with artifacts": (files[1] - files[0]) / size}


def _helper_round_trip(server: BucketServer, source: Path, scratch: Path, place: str) -> None:
    """Does what the helper's containers do for a step that writes the folder, and for one that reads it."""
    def helper(verb: str, *words: str | Path) -> None:
        subprocess.run([HELPER, verb, "--sole-pod", "--message", scratch / "message", "--signals", scratch,
                        "--endpoint", server.endpoint, *words], check=True,
                       env={**server.keys, "PATH": f"{Path(binaries.find('rclone')).parent}:/usr/bin:/bin"})

    helper("fetch", "--artifact", "", place, "", "--")
    helper("run", "--artifact", "", "", source, "--", "true")
    helper("upload", "--artifact", "", place, source, "--")
    helper("fetch", "--input", "write", place, scratch / "copy", "--")


def _round_trip_by_hand(server: BucketServer, source: Path, scratch: Path, place: str) -> None:
    remote = place.replace("s3://", ":s3:")
    server.rclone("copy", str(source), remote)
    server.rclone("copy", remote, str(scratch / "copy"))


def _through_bucket(sizes: Sequence[int]) -> Figures:
    """Up and down again, with one file of each size. The two ways take turns at going first."""
    ways = [_helper_round_trip, _round_trip_by_hand]
    times: list[list[float]] = [[], []]
    with BucketServer() as server, tempfile.TemporaryDirectory() as folder:
        source, scratch = Path(folder, "source"), Path(folder, "scratch")
        source.mkdir()
        for number, size in enumerate(sizes):
            with (source / str(number)).open("wb") as file:
                file.writelines(os.urandom(min(MIB, size - done)) for done in range(0, size, MIB))
        # The first upload to a new server is much slower, whoever makes it.
        server.rclone("copy", str(source), f":s3:{BUCKET}/warm-up")
        for number, way in enumerate((0, 1, 1, 0)):
            scratch.mkdir()
            times[way].append(_seconds(ways[way], server, source, scratch, f"s3://{BUCKET}/flow/attempt/{number}"))
            if sorted(path.stat().st_size for path in (scratch / "copy").iterdir()) != sorted(sizes):
                raise RuntimeError("the files did not come back")
            shutil.rmtree(scratch)
    by_helper, by_hand = map(statistics.fmean, times)
    return {"seconds through the helper": by_helper, "seconds by hand": by_hand, "ratio": by_helper / by_hand}


def bucket_large(_rig: Rig, size: int = 1024) -> Figures:
    return _through_bucket([size * MIB])


def bucket_small(_rig: Rig, size: int = 10_000) -> Figures:
    return _through_bucket([1024] * size)


def helper_overhead(_rig: Rig, size: int = 200) -> Figures:
    """For a command whose standard output is an output. The memory is the peak after 1 GiB has passed through."""
    def run(*command: str) -> str:
        return subprocess.run(command, check=True, text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr

    with tempfile.NamedTemporaryFile() as message:
        helper = [HELPER, "run", "--message", message.name, "--message-limit", "4096", "--output", "text",
                  "/dev/stdout", "--"]

        def helped() -> None:
            message.truncate(0)
            run(*helper, "echo", "text")

        rounds = [(_seconds(run, "echo", "text"), _seconds(helped)) for _ in range(size)]
        peak = run(*helper, "sh", "-c", "head -c 1G /dev/zero; grep VmHWM /proc/$PPID/status >&2").split()[1]
    alone, with_helper = _medians(rounds)
    return {"ms added to a command": (with_helper - alone) * 1000, "peak MiB": int(peak) / 1024,
            "MiB on disk": os.path.getsize(HELPER) / MIB}
