"""What a flow's status and events tell users and their tools."""

import time

import pytest

from cluster.api import Json
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import graph, patched
from integration.support.flow import Flow, job_path

CONDITIONS = {"Planned", "Complete", "Failed", "Suspended", "Blocked", "Reconciling", "Stalled"}


def true_conditions(flow: Flow) -> set[str]:
    conditions = flow.conditions()
    assert conditions.keys() == CONDITIONS
    assert {each["observedGeneration"] for each in conditions.values()} == {flow.get()["metadata"]["generation"]}
    return {kind for kind, each in conditions.items() if each["status"] == "True"}


def test_volcanos_lists_sort_jobs_by_phase(namespace, operator):
    phases = {"a": "Pending", "b": "Running", "c": "Completed", "d": "Failed", "e": "Terminated", "f": "Aborted"}
    flow = namespace.submit(graph("a b c d e f"), failurePolicy={"action": "Continue"})
    for step, phase in phases.items():
        flow.set_job_phase(step, phase)
    # A job that has no phase yet is among the unknown ones too.
    flow.wait_for_step("f", reason="Aborted")
    flow.wait_for_status(pendingJobs=["flow-a"], runningJobs=["flow-b"], completedJobs=["flow-c"],
                         failedJobs=["flow-d"], terminatedJobs=["flow-e"], unKnowJobs=["flow-f"])
    status = flow.status()
    by_job = {f"flow-{step}": phase for step, phase in phases.items()}
    assert {entry["name"]: entry["state"] for entry in status["jobStatusList"]} == by_job
    assert {job: entry["phase"] for job, entry in status["conditions"].items()} == by_job


def test_the_status_follows_a_flow_to_success(namespace, operator):
    flow = namespace.submit(graph("a b:a"))
    flow.run("a")
    flow.wait_for_step("a", state="Running", job="flow-a", attempt=1)
    assert (flow.phase(), flow.status()["progress"]) == ("Running", "0/2")
    assert true_conditions(flow) == {"Planned", "Reconciling"}
    assert flow.steps()["b"]["state"] == "Waiting"
    assert "completionTime" not in flow.status()

    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    status = flow.status()
    assert (status["progress"], status["observedGeneration"]) == ("2/2", 1)
    assert status["startTime"] <= status["completionTime"]
    assert true_conditions(flow) == {"Planned", "Complete"}


def test_a_suspended_flow_is_reconciling_until_it_has_ended(namespace, operator):
    flow = namespace.submit(graph("a"), suspend=True)
    flow.wait_for_condition("Suspended")
    assert true_conditions(flow) == {"Planned", "Suspended", "Reconciling"}
    flow.edit(suspend=False)
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    flow.edit(suspend=True)
    flow.wait_for_condition("Suspended")
    assert true_conditions(flow) == {"Planned", "Suspended", "Complete"}


def test_a_failure_gives_the_jobs_own_reason_and_an_event(namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.set_job_phase("a", "Failed", state={"phase": "Failed", "reason": "OutOfMemory", "message": "needs 9 GiB"})
    flow.wait_for_phase("Failed")
    assert true_conditions(flow) == {"Planned", "Failed", "Stalled"}
    assert flow.steps()["a"]["reason"] == "JobFailed"
    assert "needs 9 GiB" in flow.steps()["a"]["message"]
    until(lambda: any(event["type"] == "Warning" for event in flow.events()), "a warning")


@pytest.mark.install("native")
def test_kubectl_waits_for_conditions_and_shows_progress(namespace, operator, node):
    namespace.submit(graph("a b:a"))
    namespace.kubectl("wait", "jobflow/flow", "--for=condition=Complete", "--timeout=60s")
    header, row = namespace.kubectl("get", "jf").stdout.splitlines()
    assert header.split() == ["NAME", "PHASE", "PROGRESS", "PLANNED", "AGE"]
    assert row.split()[:4] == ["flow", "Succeed", "2/2", "True"]


def test_kubectl_shows_that_a_flow_is_invalid(namespace, operator):
    namespace.submit(graph("a:a")).wait_for_condition("Planned", "False")
    assert namespace.kubectl("get", "jf", "--no-headers").stdout.split()[3] == "False"


@pytest.mark.parametrize("install", [pytest.param(name, marks=pytest.mark.install(name))
                                     for name in ("native", "volcano", "stock")])
def test_idle_flows_cause_no_writes_even_after_a_restart(install, namespace, operators):
    first = operators.start()
    namespace.submit(graph("a b:a"), "waiting").job("a")
    namespace.submit([], "done").wait_for_phase("Succeed")

    def nothing_written_for_a_while() -> bool:
        audit = Audit(namespace.plane)
        time.sleep(3)
        return not audit.writes_for(namespace.name)

    until(nothing_written_for_a_while, "the writes to stop")
    audit = Audit(namespace.plane)
    operators.kill(first)
    operators.start_ready()
    time.sleep(3)
    assert audit.writes_for(namespace.name) == []


def test_a_flow_of_five_thousand_steps_gets_a_status(namespace, operator):
    namespace.define("shared")
    chain = [{"name": f"s{i}", "template": "shared", "dependsOn": {"targets": [f"s{i - 1}"]}} for i in range(1, 5000)]
    flow = namespace.submit([{"name": "s0", "template": "shared"}, *chain])
    flow.finish("s0 s1")
    flow.wait_for_status(progress="2/5000")
    flow.assert_ran("s0 s1 s2")


def test_a_restart_does_not_write_what_is_true_only_until_a_job_has_been_read(namespace, operators):
    first = operators.start()
    flow = namespace.submit(graph("a"))
    flow.run("a")
    flow.wait_for_states(a="Running")
    assert first.terminate() == 0
    namespace.api.patch(job_path(flow.job("a")), {"metadata": {"labels": None}})
    before = flow.get()["metadata"]["resourceVersion"]
    operators.start_ready()
    time.sleep(2)
    assert flow.get()["metadata"]["resourceVersion"] == before


def test_a_restart_changes_nothing_for_a_flow_that_has_grown_past_the_size_limit(namespace, operators):
    def steps(count: int) -> list[Json]:
        padding = patched(args=["x" * 10_000])
        return [{"name": f"s{number}", "template": "work", **padding} for number in range(count)]

    first = operators.start()
    flow = namespace.submit(steps(145), suspend=True)
    for count in range(144, 0, -1):
        if until(flow.conditions, "a verdict")["Planned"]["status"] == "True":
            break
        flow.edit(steps(count))
    assert count < 144
    namespace.api.patch(flow.path, {"metadata": {"annotations": {"note": "x" * 20_000}}})
    assert first.terminate() == 0
    operators.start_ready()
    time.sleep(2)
    assert flow.conditions()["Planned"]["status"] == "True"
