"""Steps that cannot start: each says why, holds up nothing else, and recovers by itself."""

import pytest

from cluster.api import JOB_TEMPLATE, NAMESPACE, VOLCANO_JOB
from cluster.waiting import until
from integration.support.builders import batch_job, graph, job_set, name_of, task, volcano_job
from integration.support.flow import job_path, volcano_status

pytestmark = pytest.mark.usefixtures("operator")


def test_a_missing_template(namespace):
    flow = namespace.submit(graph("a b", a={"template": "tardy"}))
    flow.wait_for_step("a", state="Blocked", reason="TemplateNotFound")
    assert "tardy" in flow.wait_for_condition("Blocked")["message"]
    until(lambda: any("tardy" in event["note"] for event in flow.events()), "an event about the block")
    flow.assert_ran("b")
    namespace.define("tardy")
    flow.assert_ran("a b")
    flow.wait_for_condition("Blocked", "False")


def test_a_name_held_by_a_stranger(namespace):
    stranger = namespace.create(VOLCANO_JOB, "flow-a", spec=volcano_job()["spec"])
    namespace.api.patch(f"{job_path(stranger)}/status", volcano_status("Completed"))
    flow = namespace.submit(graph("a b:a"))
    flow.wait_for_step("a", state="Blocked", reason="NameTaken")
    assert "flow-a" in flow.wait_for_condition("Blocked")["message"]
    flow.assert_ran("")
    namespace.api.delete(job_path(stranger))
    assert name_of(flow.job("a")) == "flow-a"


def test_a_name_held_by_another_flow(namespace):
    first = namespace.submit(graph("b-c"), "a")
    first.finish("b-c")
    second = namespace.submit(graph("c"), "a-b")
    second.wait_for_step("c", state="Blocked", reason="NameTaken")
    namespace.api.delete(first.path)
    second.assert_ran("c")


def test_a_create_refused_by_quota(namespace):
    namespace.allow_no_jobs()
    flow = namespace.submit(graph("a"))
    flow.wait_for_step("a", state="Blocked", reason="CreateRefused")
    assert "quota" in flow.wait_for_condition("Blocked")["message"]
    namespace.allow_jobs()
    assert name_of(flow.job("a")) == "flow-a"
    flow.wait_for_condition("Blocked", "False")


def test_a_create_refused_as_invalid(namespace):
    flow = namespace.submit(graph("a", a={"job": batch_job(activeDeadlineSeconds=-1)}))
    assert "activeDeadlineSeconds" in flow.wait_for_step("a", state="Blocked", reason="CreateRefused")["message"]
    flow.edit(graph("a", a={"job": batch_job()}))
    flow.assert_ran("a")


def test_a_create_refused_by_a_terminating_namespace(namespace):
    flow = namespace.submit(graph("a b:a"))
    flow.wait_for_states(a="Pending")
    # The tests run no namespace controller, so the flow stays while its namespace terminates.
    namespace.api.delete(NAMESPACE.path(name=namespace.name))
    until(lambda: "being terminated" in namespace.kubectl("create", "configmap", "trial", "--dry-run=server",
                                                          check=False).stderr, "the server to refuse creates")
    flow.finish("a")
    assert "terminat" in flow.wait_for_step("b", state="Blocked", reason="CreateRefused")["message"]


@pytest.mark.install("native")
def test_a_kind_that_the_cluster_does_not_serve(namespace):
    flow = namespace.submit(graph("a b", a={"job": job_set()}))
    assert "JobSet" in flow.wait_for_step("a", state="Blocked", reason="KindNotServed")["message"]
    flow.assert_ran("b")


@pytest.mark.install("native")
def test_a_template_that_no_batch_job_can_hold(namespace):
    namespace.define("a", tasks=[task("leader"), task("worker")])
    flow = namespace.submit(graph("a"))
    assert "task" in flow.wait_for_step("a", state="Blocked", reason="CannotConvert")["message"]
    namespace.api.patch(namespace.path(JOB_TEMPLATE, "a"), {"spec": {"tasks": [task()]}})
    flow.assert_ran("a")


def test_no_job_is_made_without_a_field_or_a_task_that_was_written(namespace, operator):
    namespace.define("pair", tasks=[task("one"), task("two")])
    flow = namespace.submit(graph("misspelt pair", misspelt={"container": {"image": "i", "arg": ["--dry-run"]}},
                                  pair={"patch": {"jobSpec": {"tasks": [{"replicas": 2}]}}}))
    assert "containers[0].arg" in flow.wait_for_step("misspelt", state="Blocked")["message"]
    until(lambda: "each needs a name" in flow.wait_for_step("pair", state="Blocked")["message"], "the cause")
    assert flow.started() == []
