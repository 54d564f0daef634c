"""Flows and jobs that the operator of 9a13582 wrote, in format 1, taken up by this one."""

import json
import re
import time
from pathlib import Path

import pytest

from cluster.api import JOB_FLOW, Json, Resource
from integration.support.audit import Audit
from integration.support.builders import CHANGED, name_of
from integration.support.flow import Flow
from integration.support.namespace import Namespace

FIXTURES = Path(__file__).parent / "format-1"
# Longer than the operator holds back the status of a small flow.
STATUS_DELAY_SECONDS = 2


def with_new_start_times(status: Json, created: dict[str, Json]) -> Json:
    """A flow's status repeats when each job was created, which a restore cannot keep."""
    for entry in status.get("jobStatusList", []):
        entry["startTimestamp"] = created[entry["name"]]["creationTimestamp"]
        if isinstance(status.get("conditions"), dict):
            status["conditions"][entry["name"]]["createTime"] = entry["startTimestamp"]
    return status


def restore(namespace: Namespace, fixture: str) -> None:
    """Stores each object again, with its generation and status. Owners come before their jobs."""
    text = re.sub(r"test-[0-9a-f]{8}", namespace.name, (FIXTURES / fixture).read_text())
    created: dict[str, Json] = {}
    statuses: dict[str, Json] = {}
    for saved in map(json.loads, text.splitlines()):
        resource = Resource(saved["apiVersion"], saved["kind"])
        path = namespace.path(resource, name_of(saved))
        for owner in saved["metadata"].get("ownerReferences", []):
            owner["uid"] = created[owner["name"]]["uid"]
        edited = saved["metadata"].get("generation", 1) > 1
        first = {**saved, "spec": {**saved["spec"], "flows": []}} if edited else saved
        created[name_of(saved)] = namespace.api.create(namespace.path(resource), first)["metadata"]
        # Under the stock CRD the record is an annotation, which names its flow's uid.
        annotations = {key: value.replace(saved["metadata"]["uid"], created[name_of(saved)]["uid"])
                       for key, value in saved["metadata"].get("annotations", {}).items()}
        namespace.api.patch(path, {"metadata": {"annotations": annotations}, "spec": saved["spec"]})
        if resource == JOB_FLOW:
            statuses[path] = saved["status"]
        else:
            namespace.api.patch(f"{path}/status", {"status": saved.get("status", {})})
    for path, status in statuses.items():
        namespace.api.patch(f"{path}/status", {"status": with_new_start_times(status, created)})


def with_step(flow: Flow, name: str, **fields: object) -> list[Json]:
    return [{**step, **fields} if step["name"] == name else step for step in flow.get()["spec"]["flows"]]


@pytest.mark.parametrize("fixture", [
    pytest.param("own-crd.jsonl", marks=pytest.mark.install("only-volcano-jobs")),
    pytest.param("stock-crd.jsonl", marks=pytest.mark.install("stock")),
])
def test_an_upgrade_writes_nothing_and_the_flow_goes_on_from_its_record(namespace, operators, fixture):
    restore(namespace, fixture)
    audit = Audit(namespace.plane)
    operators.start_ready()
    time.sleep(STATUS_DELAY_SECONDS)
    assert audit.writes_for(namespace.name) == []

    flow = namespace.flow("edited")
    flow.finish("b", attempt=2)
    flow.finish("c")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b b gone c")
    stored = flow.get()
    record = json.loads(stored["metadata"].get("annotations", {}).get("flow.volcano.sh/record", "null"))
    assert (record or stored["status"])["record"]["format"] == 3


@pytest.mark.install("only-volcano-jobs")
def test_edits_after_an_upgrade_rerun_exactly_what_they_change(namespace, operators):
    restore(namespace, "own-crd.jsonl")
    operators.start()
    failed, kept, raced, waiting = map(namespace.flow, ["failed", "kept", "raced", "waiting"])

    failed.edit(with_step(failed, "a", **CHANGED))
    failed.finish("a", attempt=2)
    failed.finish("b")
    failed.wait_for_phase("Succeed")
    failed.assert_ran("a undo a b")

    kept.finish("b")
    kept.wait_for_step("a", state="Succeeded", outdated=True)
    kept.edit(updatePolicy="Rerun")
    kept.finish("a b", attempt=2)
    kept.wait_for_phase("Succeed")
    kept.assert_ran("a b a b")

    raced.edit(parallelism=3)
    raced.wait_for_states(a="Succeeded", b="Cancelled", c="Skipped")
    raced.assert_ran("a")

    namespace.define("absent")
    waiting.wait_for_states(flaky="Waiting", lost="Pending")
    waiting.assert_ran("flaky lost")
