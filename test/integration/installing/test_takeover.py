"""Flows that Volcano's controller began. The tests leave jobs and a status as that controller does."""

import pytest

from cluster.api import VOLCANO_JOB
from integration.support.builders import CHANGED, graph, volcano_job
from integration.support.flow import Flow
from integration.support.namespace import Namespace


@pytest.fixture(autouse=True, params=[pytest.param(name, marks=pytest.mark.install(name))
                                      for name in ("volcano", "stock")])
def on_both_crds() -> None:
    pass


def create_job_as_volcano(namespace: Namespace, flow: Flow, step: str, phase: str) -> None:
    marks = {"volcano.sh/createdByJobFlow": f"{namespace.name}.{flow.name}",
             "volcano.sh/createdByJobTemplate": f"{namespace.name}.{step}"}
    owner = {"apiVersion": "flow.volcano.sh/v1alpha1", "kind": "JobFlow", "name": flow.name, "uid": flow.uid,
             "controller": True, "blockOwnerDeletion": True}
    namespace.create(VOLCANO_JOB, f"{flow.name}-{step}", spec=volcano_job()["spec"],
                     metadata={"labels": marks, "annotations": marks, "ownerReferences": [owner]})
    flow.set_job_phase(step, phase)


def set_status_as_volcano(namespace: Namespace, flow: Flow, phase: str, **job_lists: list[str]) -> None:
    namespace.api.patch(f"{flow.path}/status", {"status": {"state": {"phase": phase}, **job_lists}})


def test_a_flow_in_progress_goes_on_and_nothing_runs_twice(namespace, operators):
    flow = namespace.submit(graph("a b:a c:b d:c"))
    create_job_as_volcano(namespace, flow, "b", "Completed")
    create_job_as_volcano(namespace, flow, "c", "Running")
    set_status_as_volcano(namespace, flow, "Running", completedJobs=["flow-a", "flow-b"], runningJobs=["flow-c"])
    operators.start_ready()
    flow.assert_ran("b c")
    flow.finish("c d")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("b c d")


def test_a_finished_flow_whose_jobs_are_gone_stays_finished(namespace, operators):
    flow = namespace.submit(graph("a b:a"), jobRetainPolicy="delete")
    set_status_as_volcano(namespace, flow, "Succeed")
    operators.start_ready()
    namespace.submit([], "later").wait_for_phase("Succeed")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("")
    assert flow.phase() == "Succeed"


def test_an_adopted_failure_can_be_repaired_by_an_edit(namespace, operators):
    flow = namespace.submit(graph("a b:a"))
    create_job_as_volcano(namespace, flow, "a", "Completed")
    create_job_as_volcano(namespace, flow, "b", "Failed")
    set_status_as_volcano(namespace, flow, "Failed")
    operators.start()
    flow.wait_for_status(completedJobs=["flow-a"], failedJobs=["flow-b"])
    flow.edit(graph("a b:a", b=CHANGED))
    flow.finish("b", attempt=2)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b b")
