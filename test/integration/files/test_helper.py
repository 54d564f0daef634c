"""The helper's program on its own, as process 1 of a sandbox."""

import json
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from cluster.paths import BIN
from cluster.process_node.launch import HELPER, Launch, Mount, Sandboxed, why_no_sandbox

pytestmark = [pytest.mark.release_only, pytest.mark.skipif(bool(why_no_sandbox()), reason="no sandbox can start")]

PROGRAM = BIN / "jobflow-helper"


class Run:
    """Runs a shell script whose standard output is the step's output."""

    def __init__(self, folder: Path, script: str, before: str = "", shell: str = "sh") -> None:
        self._message = folder / "message"
        self._message.touch()
        mounts = [Mount(PROGRAM, HELPER, read_only=True), Mount(self._message, "/dev/termination-log")]
        helper = [HELPER, "run", "--message-limit", "4096", "--output", "text", "/dev/stdout", "--"]
        command = ["sh", "-c", f'{before}\nexec "$@"', "sh", *helper, shell, "-c", script]
        self.sandbox = Sandboxed(Launch(command, {}, "pod", "/", mounts, folder))

    def next_line(self) -> str:
        assert self.sandbox.child.stdout
        return self.sandbox.child.stdout.readline().decode().strip()

    def end(self) -> tuple[int, str]:
        """The exit code, and the output's value or else what stands in its place."""
        try:
            self.sandbox.child.communicate(timeout=120)
        finally:
            self.sandbox.send(signal.SIGKILL)
        message = self._message.read_text()
        if message.startswith("jobflow-report "):
            *_, state, text = json.loads(message.partition(" ")[2])
            message = text if state == "value" else state
        return self.sandbox.child.returncode, message


def test_it_is_static_and_under_two_mebibytes():
    program = PROGRAM.read_bytes()
    (table,), (size, count) = struct.unpack_from("<Q", program, 32), struct.unpack_from("<HH", program, 54)
    segments = {struct.unpack_from("<I", program, table + size * number)[0] for number in range(count)}
    loaded, needs_interpreter = 1, 3
    assert loaded in segments and needs_interpreter not in segments
    assert len(program) < 2 << 20


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_a_signal_reaches_the_command_which_decides_the_exit_code(tmp_path, name):
    run = Run(tmp_path, f"trap 'exit 42' {name}; echo up; sleep 600 & wait")
    assert run.next_line() == "up"
    run.sandbox.send(signal.Signals[f"SIG{name}"])
    assert run.end() == (42, "")


@pytest.mark.parametrize("script, end", [
    pytest.param("echo half; exit 3", (3, ""), id="exit code"),
    pytest.param("kill -KILL $$", (137, ""), id="killed"),
    pytest.param("echo early; exec >&- 2>&-; sleep 0.2", (0, "early"), id="closed output"),
    pytest.param("sleep 600 & echo done", (0, "done"), id="child left behind"),
    pytest.param("(sleep 0.1; echo late) &", (0, "late"), id="child that passes on the last words"),
    pytest.param("yes >&2 & echo done", (0, "done"), id="child that prints for ever"),
    pytest.param("pid=$(sleep 0.1 >/dev/null & echo $!); while [ -e /proc/$pid ]; do sleep 0.02; done; echo $PPID",
                 (0, "1"), id="orphan is reaped"),
    pytest.param("grep -h '^Sig[BI]' /proc/self/status | tr -d '0\\t\\n'", (0, "SigBlk:SigIgn:"), id="signal mask")])
def test_a_command_ends_as_it_would_alone(tmp_path, script, end):
    assert Run(tmp_path, script).end() == end


def test_a_missing_program_is_named(tmp_path):
    assert Run(tmp_path, "", shell="absent").end() == (128, "cannot run absent: No such file or directory")


def test_gigabytes_of_output_are_passed_on_and_not_kept(tmp_path):
    run = Run(tmp_path, "head -c 2G /dev/zero", before="ulimit -v 65536; exec >/dev/null")
    assert run.end() == (0, "tooLarge")


@pytest.mark.parametrize(("flags", "exit_code"), [([], 0), (["--may-restart"], 1)])
def test_the_upload_fails_with_its_command_only_if_both_may_be_restarted(tmp_path, flags, exit_code):
    for name in ("started", "running"):
        (tmp_path / name).touch()
    upload = subprocess.run([PROGRAM, "upload", "--signals", tmp_path, *flags, "--"], capture_output=True, timeout=60)
    assert (upload.returncode, upload.stderr) == (exit_code, b"")


def test_a_folder_that_a_bucket_will_not_delete_does_not_keep_the_others(tmp_path):
    rclone = tmp_path / "rclone"
    rclone.write_text(f'#!/bin/sh\necho "$2" >> {tmp_path}/purged\ntest "$2" != :s3:b/locked\n')
    rclone.chmod(0o755)
    command = [str(PROGRAM), "sweep", "--folder", "s3://b/locked", "--folder", "s3://b/old", "--"]
    assert subprocess.run(command, env={"PATH": str(tmp_path)}, timeout=60).returncode == 1
    assert (tmp_path / "purged").read_text().split() == [":s3:b/locked", ":s3:b/old"]
