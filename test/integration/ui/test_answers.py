"""The page's types, in lib/page/src/answers.ts, against what the server really answers."""

import json
import re
import subprocess

import pytest

from cluster.api import CRON_JOB_FLOW, JOB_TEMPLATE, POD
from cluster.paths import ROOT
from cluster.waiting import until
from integration.support.builders import IMAGE, graph
from integration.support.plugin import flow_file

pytestmark = pytest.mark.release_only

PAGE = ROOT / "lib" / "page"
TYPES = PAGE / "src" / "answers.ts"


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


class Answers:
    def __init__(self, view, namespace):
        self._view, self._namespace, self.seen = view, namespace, []

    def ask(self, route, having="", name="flow", **call):
        """Asks until the answer has that field somewhere."""
        def answered():
            status, answer = self._view.call(route, namespace=self._namespace.name, name=name, **call)
            if status == 200 and {having} - {""} <= keys_in(answer):
                self.seen.append((route, answer))
                return [answer]
            return None

        return until(answered, f"an answer to {route} with {having!r}")[0]


def test_the_page_declares_each_field_that_the_server_sends_and_no_other(start_view, namespace, operator, kubelet,
                                                                         tmp_path):
    cached = {"cache": {"maxAge": "1h"}, "outputs": ["digest"], "env": {"RATE": "$(params.rate)"}}
    steps = graph("good bad sweep gate last", good=cached, sweep={"forEach": {"count": 2}}, last={"finally": True},
                  gate={"approval": "Required"})
    flow = namespace.submit(steps, params={"rate": "1"}, failurePolicy={"action": "Continue"})
    namespace.give_outputs(flow.job("good"), "digest=abc")
    flow.finish("good")
    kubelet.run_pod(flow.job("bad"), "pod", main="long line " * 500_000 + "\n")
    kubelet.report("pod", "Failed", main=3)
    kubelet.exit_containers()
    flow.fail("bad")
    flow.wait_for_states(good="Succeeded", bad="Failed")
    ended = namespace.submit([], "ended", metadata={"labels": {"flow.volcano.sh/schedule": "often"}})
    namespace.submit([], "foreign", managedBy="example.com/other")
    for name, times, suspend in (("often", "@every 1s", False), ("never", "0 0 30 2 *", True)):
        namespace.create(CRON_JOB_FLOW, name, spec={"schedule": times, "suspend": suspend,
                                                    "flowTemplate": {"spec": {}}})
    ended.wait_for_phase("Succeed")

    files = graph("made used", made={"artifacts": {"model": "/out"}},
                  used={"script": "true", "inputs": {"/in": "$(steps.made.artifacts.model)"},
                        "outputFiles": {"text": "/dev/stdout"}})
    with_files = namespace.submit(files, "files")
    with_files.finish("made")

    namespace.define("inner")
    outer = {"name": "outer", "locks": [{"name": "prod"}], "flow": {"spec": {"flows": graph("inner")}}}
    tree = namespace.submit([outer], "tree")
    child = tree.wait_for_step("outer", attempt=1)["job"]
    expired = namespace.submit(graph("a"), "expired", ttlSecondsAfterFinished=0)
    kubelet.run_pod(expired.job("a"), "last", main="words\n")
    expired.fail("a")

    answers = Answers(start_view("--log-url=https://logs.test/$(pod)"), namespace)
    ask = answers.ask
    for route in ("session", "rights", "source", "timeline"):
        ask(route)
    for field in ("lastTime", "problem", "awaitsApproval", "outcome"):
        ask("lists", field)
    namespace.api.delete(namespace.path(CRON_JOB_FLOW))
    ask("flow", "managedBy", "foreign")
    ask("flow", "exitCode")
    ask("flow", "artifacts", "files")
    ask("previewRetry", "replacedArtifacts", "files", action="retry", steps=["made"], uid=with_files.uid, generation=1)
    ask("items", "item", step="sweep")
    ask("step", "item", step="sweep", item="index=0")
    ask("step", "time", step="bad")
    ask("log", "ended", "pod", container="main", lines=10)
    ask("flow", "subFlow", "tree")
    ask("flow", "root", child)
    ask("step", "holders", "tree", step="outer")
    ask("flow", "deletionTime", "expired")
    namespace.api.delete(namespace.path(POD, "last"), gracePeriodSeconds=0)
    assert ask("step", "container", "expired", step="a")["saved"][0]["logUrl"] == "https://logs.test/last"
    ask("saveDraft", id="draft", text="text")
    ask("draft")

    def version():
        return {"uid": flow.uid, "generation": flow.get()["metadata"]["generation"]}

    def edit(route, having, new_steps, **spec):
        return ask(route, having, base=flow_file(steps), text=flow_file(new_steps, **spec), **version())

    shell = {"container": {"image": IMAGE, "command": ["sh", "-c", "echo $(params.rate)"]}}
    edit("preview", "object", steps, paralelism=1)
    ask("preview", "cached", "ended", uid=ended.uid, generation=1, base=flow_file([], "ended"),
        text=flow_file([steps[0], {"name": "new", **shell}], "ended", params={"rate": "1"}))
    namespace.api.patch(namespace.path(JOB_TEMPLATE, "good"), {"spec": {"maxRetry": 9}})
    edit("preview", "templateChanged", steps, parallelism=5)
    edit("edit", "", steps, updatePolicy="KeepStarted", env={"NEW": "work"})
    ask("flow", "outdated")
    ask("history", "effect")
    namespace.api.patch(namespace.path(JOB_TEMPLATE, "sweep"), {"spec": {"maxRetry": 9}})
    ask("items", "templateChanged", step="sweep")
    retry = {"action": "retry", "steps": ["sweep[index=0]"], **version()}
    ask("act", shown=ask("previewRetry", **retry)["shown"], **retry)
    ask("flow", "mixedTemplates")
    ask("act", action="runAgain", id="again", **version())
    ask("outcome", "created", id="again")
    read_only = Answers(start_view("--read-only"), namespace)
    read_only.ask("session")

    # The compiler finds fields that the page lacks, requires in vain, or has with another type.
    seen = answers.seen + read_only.seen
    samples = tmp_path / "samples.ts"
    samples.write_text(f"import type {{ Answers }} from {json.dumps(str(TYPES.with_suffix('')))};\n" + "".join(
        f"({json.dumps(answer, indent=1)}) satisfies Answers['{route}'];\n" for route, answer in seen))
    checked = subprocess.run([PAGE / "node_modules" / ".bin" / "tsc", "--strict", "--noEmit", "--lib", "es5",
                              "--skipLibCheck", samples], capture_output=True, text=True, cwd=tmp_path)
    assert (checked.returncode, checked.stdout) == (0, "")
    # This finds routes and optional fields that the server no longer has. Only a failing watch or log has these two.
    declared = set(re.findall(r"(\w+)\??: ", re.sub(r"//.*", "", TYPES.read_text())))
    assert declared - keys_in([{route: answer} for route, answer in seen]) == {"code", "error"}
