"""kubectl jobflow plan, case by case. test_plugin_prediction.py holds it to the operator over random edits."""

import json

import pytest

from cluster.api import JOB_FLOW, JOB_TEMPLATE
from cluster.paths import EXAMPLES
from integration.support.builders import CHANGED, graph, patched
from integration.support.plugin import Plugin, flow_file


def test_plan_explains_an_edit_and_changes_nothing(namespace, operator):
    flow = namespace.submit(graph("a b:a c:b"))
    flow.finish("a b")
    flow.wait_for_states(c="Pending")
    edited = flow_file(graph("a b:a c:b d", b=CHANGED), parallelism=2)
    done = Plugin(namespace).run("plan", "-f", "-", stdin=edited)
    assert done.stdout == f"""\
JobFlow {namespace.name}/flow will be updated:

  ~ spec.parallelism: (not set) → 2

    keep   a  Succeeded
  ↻ rerun  b  Succeeded  its patch changed
  ↻ rerun  c  Pending    b reruns; cancels job flow-c
  + add    d

Plan: 1 to add, 2 to rerun, 0 to remove, 1 to keep. Cancels 1 running job.
"""
    assert "Blocked until these JobTemplates exist: d" in done.stderr
    assert flow.get()["metadata"]["generation"] == 1


@pytest.mark.parametrize("how", ["--server-side=false", "--server-side"])
def test_a_file_is_new_until_it_is_applied_and_then_unchanged(namespace, how):
    plugin, arguments = Plugin(namespace), (how, "-f", str(EXAMPLES))

    def actions() -> set[str]:
        done = plugin.run("plan", *arguments, "-o", "json")
        assert done.stderr == ""
        plan = json.loads(done.stdout)
        return {item["action"] for item in plan["flows"] + plan["templates"]}

    assert actions() == {"create"}
    assert namespace.items(JOB_FLOW) == namespace.items(JOB_TEMPLATE) == []
    namespace.kubectl("apply", *arguments)
    assert actions() == {"keep"}


def test_plan_points_at_what_would_be_refused(namespace, operator):
    flow = namespace.submit(graph("a"), updatePolicy="Reject")
    flow.wait_for_states(a="Pending")
    plugin = Plugin(namespace)

    def refusal(file: str) -> str:
        return plugin.error("plan", "-f", "-", stdin=file)

    assert "updatePolicy is Reject" in refusal(flow_file(graph("a", a=CHANGED)))
    assert "STDIN:13: JobFlow flow: spec.flows[0].dependsOn.targets[0]: Not found" in refusal(flow_file(graph("a:x")))
    assert "spec.updatePolicy: Unsupported value" in refusal(flow_file(graph("a"), updatePolicy="Never"))
    assert '"parallelism"' in refusal(flow_file(graph("a"), paralelism=1))
    assert "spec.topologyConstraint" in refusal(flow_file(graph("a"), topologyConstraint={"packDomain": "zone"}))


def test_plan_warns_of_a_misspelt_field_that_the_server_lets_pass(namespace):
    namespace.define("a")
    done = Plugin(namespace).run("plan", "-f", "-", stdin=flow_file(graph("a", a=patched(imgae="busybox"))))
    assert "imgae" in done.stderr and '"image"' in done.stderr
