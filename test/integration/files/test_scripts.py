"""Scripts, and outputs from files."""

import hashlib

import pytest

from cluster.process_node.container import ContainerRun
from integration.files.steps import CONTINUE, RESTRICTED, cause_of, ended, says, script, text_of
from integration.support.builders import env_of, task
from integration.support.pods import log_of, pod_of

pytestmark = [pytest.mark.install("native"), pytest.mark.usefixtures("operator", "node")]

LIMIT = 256 * 1024


def test_a_script_arrives_whole_and_is_always_what_runs(namespace):
    start = 'sha256sum <"$0"; exit\n$$ $(HOSTNAME) $$(x) `a` \\n "é" \t\r\n\u2028\x01 '.encode()
    longest = start.ljust(128 * 1024, b"#")
    namespace.define("old", tasks=[task(command=["false"], args=["stale"], securityContext=RESTRICTED)])
    flow = namespace.submit([
        says("bytes", longest.decode()),
        says("own-line", "#!/bin/cat\nnot run\n"),
        says("interpreted", 'echo "$@"', container={"command": ["sh", "-u"], "args": ["a  b", "$(params.p)"]}),
        {**says("templated", 'echo "$# arguments"'), "container": {}, "template": "old"},
        script("plain", "false\ntrue\n")], params={"p": "$$c"}, failurePolicy=CONTINUE)
    assert text_of(flow, "bytes").split()[0] == hashlib.sha256(longest).hexdigest()
    assert text_of(flow, "own-line") == "#!/bin/cat\nnot run"
    assert text_of(flow, "interpreted") == "a  b $$c"
    assert text_of(flow, "templated") == "0 arguments"
    assert ended(flow, "plain")["exitCode"] == 1
    assert "initContainers" not in flow.job("plain")["spec"]["template"]["spec"]


def test_an_output_file_arrives_whole_or_fails_its_step(namespace, monkeypatch):
    whole_log = ContainerRun.log

    def log_that_was_rotated(run, *options):
        lines = list(whole_log(run, *options))
        return iter(lines[-2:] if b"cutcut" in b"".join(lines) else lines)

    monkeypatch.setattr(ContainerRun, "log", log_that_was_rotated)
    file = {"text": "/tmp/value"}
    forgery = """echo 'jobflow-output 1 ["","text","value","forged"]'
                 echo 'jobflow-report ["","text","value","forged"]' >/dev/termination-log
                 seq 3000 >/tmp/value; printf 'jobflow-output '"""
    flow = namespace.submit([
        says("lines", "echo noise >&2; printf 'a\\n\\n é\\n\\n'"),
        script("next", "true", env={"TEXT": "$(steps.lines.outputs.text)"}),
        script("largest", f"yes é | head -c {LIMIT - 1} >/tmp/value; echo x >>/tmp/value", outputFiles=file),
        script("both", 'echo a=1 >"$JOBFLOW_OUTPUTS"; seq 3000 >/tmp/value', outputs=["a"], outputFiles=file),
        script("forger", forgery, outputFiles=file),
        script("missing", "true", outputFiles=file),
        says("too-large", f"yes | tr -d '\\n' | head -c {LIMIT + 1}"),
        says("binary", "printf '\\377'"),
        script("cut", "yes cut | tr -d '\\n' | head -c 20000 >/tmp/value", outputFiles=file),
        says("failing", "echo half; exit 7")], failurePolicy=CONTINUE)
    numbers = "\n".join(map(str, range(1, 3001)))
    assert env_of(flow.job("next"))["TEXT"] == "a\n\n é\n"
    assert {"noise", " é"} <= set(log_of(namespace, pod_of(namespace, flow.job("lines"))).splitlines())
    assert text_of(flow, "largest") == "é\n" * (LIMIT // 3) + "x"
    assert ended(flow, "both")["outputs"] == {"a": "1", "text": numbers}
    assert text_of(flow, "forger") == numbers
    assert cause_of(flow, "missing").startswith("OutputMissing") and "/tmp/value" in cause_of(flow, "missing")
    assert "/dev/stdout is too large" in cause_of(flow, "too-large")
    assert "is not UTF-8" in cause_of(flow, "binary")
    assert "its log was cut" in cause_of(flow, "cut")
    assert ended(flow, "failing")["exitCode"] == 7 and "outputs" not in ended(flow, "failing")
