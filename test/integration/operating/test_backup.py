"""Backups, and restores under a running operator."""

import json

import pytest

from cluster.api import ARTIFACT_STORE, CRON_JOB_FLOW, JOB_FLOW, JOB_TEMPLATE, STEP_RESULT, VOLCANO_JOB, Json
from cluster.waiting import until
from integration.support.builders import CHANGED, QUICK_RETRY, container_of, env_of, graph, name_of, task
from integration.support.flow import Flow
from integration.support.namespace import Namespace
from integration.support.plugin import Plugin, flow_file


def back_up_and_lose_everything(namespace: Namespace) -> str:
    backup = Plugin(namespace).run("backup").stdout
    for resource in (CRON_JOB_FLOW, JOB_FLOW, JOB_TEMPLATE, STEP_RESULT, ARTIFACT_STORE):
        if namespace.api.answers(namespace.path(resource)):
            namespace.api.delete(namespace.path(resource))
    until(lambda: not namespace.items(VOLCANO_JOB), "the jobs to go with their flows")
    return backup


def restore(namespace: Namespace, backup: str, status: int = 0) -> str:
    done = Plugin(namespace).run("restore", "-f", "-", stdin=backup, status=status)
    return done.stdout + done.stderr


def saved_flow(backup: str) -> Json:
    return next(each for each in json.loads(backup)["items"] if each["kind"] == "JobFlow")


def stored_record(flow: Flow) -> Json:
    stored = flow.get()
    annotation = json.loads(stored["metadata"].get("annotations", {}).get("flow.volcano.sh/record", "null"))
    return dict((annotation or stored["status"])["record"])


def wait_until_it_awaits_its_status(flow: Flow) -> None:
    until(lambda: "WaitingForRestore" in [event["reason"] for event in flow.events()], "the Event")
    flow.assert_ran("")


@pytest.mark.parametrize("_", [pytest.param(name, marks=pytest.mark.install(name)) for name in ("volcano", "stock")])
def test_restored_flows_repeat_no_finished_step_and_take_edits(namespace, operator, _):
    flow = namespace.submit(graph("a"))
    flow.fail("a")
    flow.wait_for_phase("Failed")
    flow.edit(graph("a b:a", a=CHANGED, b={"patch": {"jobSpec": {"minSuccess": 1}}}))
    flow.finish("a", attempt=2)
    flow.fail("b")
    flow.wait_for_status(failedJobs=["flow-b"])
    # On the stock CRD the record is written apart from the status, and may be behind it.
    until(lambda: stored_record(flow)["phase"] == "Failed", "the record to hold the failure")
    backup = back_up_and_lose_everything(namespace)

    assert restore(namespace, backup).count(" restored\n") == 3
    assert restore(namespace, "\ufeff" + backup).count(" is there already\n") == 3
    flow = namespace.flow("flow")
    flow.wait_for_status(failedJobs=["flow-b"])
    flow.assert_ran("")
    flow.edit(graph("a b:a", a=CHANGED, b=CHANGED))
    flow.finish("b")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("b")


def test_a_store_is_restored_before_its_flows_and_artifacts_keep_their_places(namespace, operator):
    old = namespace.create(ARTIFACT_STORE, "default", spec={"bucket": {"url": "s3://models"}})
    flow = namespace.submit(graph("a", a={"artifacts": {"model": "/out"}, "cache": {"maxAge": "1h"}}))
    flow.finish("a")
    made = until(lambda: namespace.items(STEP_RESULT), "the result")[0]["spec"]["artifacts"]
    flow.wait_for_step("a", artifacts=made)
    backup = back_up_and_lose_everything(namespace)

    kinds = [line.split()[0] for line in restore(namespace, backup).splitlines()]
    assert kinds == ["JobTemplate", "ArtifactStore", "StepResult", "JobFlow"]
    assert namespace.items(ARTIFACT_STORE)[0]["spec"] == old["spec"] and old["metadata"]["uid"] in made["model"]
    assert namespace.items(STEP_RESULT)[0]["spec"]["artifacts"] == made
    namespace.flow("flow").wait_for_step("a", artifacts=made)
    assert "with another claim or bucket" in restore(namespace, backup.replace("s3://models", "s3://other"), status=1)


def test_a_live_step_is_retried_and_the_flows_uid_stays_what_its_steps_have_used(namespace, operator):
    flow = namespace.submit(graph("a b:a"), retryPolicy=QUICK_RETRY, env={"FOLDER": "$(flow.uid)"})
    first_uid = flow.uid
    flow.finish("a")
    flow.run("b")
    flow.wait_for_states(a="Succeeded", b="Running")
    restore(namespace, back_up_and_lose_everything(namespace))
    flow = namespace.flow("flow")
    flow.edit(graph("a b:a c:b"))
    assert env_of(flow.job("b"))["FOLDER"] == first_uid != flow.uid
    flow.finish("b c")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("b c")

    restore(namespace, back_up_and_lose_everything(namespace))
    flow = namespace.flow("flow")
    flow.edit(graph("a b:a c:b d"))
    assert env_of(flow.job("d"))["FOLDER"] == first_uid
    flow.assert_ran("d")


def test_an_edit_that_the_operator_had_yet_to_see_takes_effect(namespace, operators):
    first = operators.start()
    flow = namespace.submit(graph("a b"))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    operators.kill(first)
    flow.edit(graph("a b", b=CHANGED))
    restore(namespace, back_up_and_lose_everything(namespace))
    operators.start()
    namespace.flow("flow").assert_ran("b")


def test_a_schedule_gets_its_flows_back_and_results_are_reused(namespace, operator):
    steps = graph("a b:a", a={"cache": {"maxAge": "1h"}}, b={"approval": "Required"})
    namespace.define_missing(steps)
    namespace.create(CRON_JOB_FLOW, "cron", spec={"schedule": "@every 1s", "concurrencyPolicy": "Forbid",
                                                  "flowTemplate": {"spec": {"flows": steps}}})
    flow = namespace.flow(name_of(until(lambda: namespace.items(JOB_FLOW), "the schedule's flow")[0]))
    flow.finish("a")
    flow.wait_for_step("b", reason="WaitingForApproval")
    until(lambda: namespace.items(STEP_RESULT), "the result")
    restore(namespace, back_up_and_lose_everything(namespace))

    path = namespace.path(CRON_JOB_FLOW, "cron")
    flow = namespace.flow(flow.name)
    active = until(lambda: namespace.api.get(path)["status"].get("active"), "the schedule to see its flow")
    assert [each["uid"] for each in active] == [flow.uid]
    namespace.submit(steps, "other").wait_for_step("a", reason="Cached")
    flow.assert_ran("")
    Plugin(namespace).run("stop", flow.name)
    until(lambda: len(namespace.items(JOB_FLOW)) > 2, "the schedule to go on")


def test_the_rest_of_a_sweep_keeps_the_version_of_its_template(namespace, operator):
    flow = namespace.submit(graph("a", a={"forEach": {"count": 2, "parallelism": 1}}))
    first = flow.job("a")
    flow.edit(suspend=True)
    flow.wait_for_condition("Suspended")
    flow.finish("a")
    flow.wait_for_status(progress="1/2")
    namespace.api.patch(namespace.path(JOB_TEMPLATE, "a"), {"spec": {"tasks": [task(script="newer")]}})
    restore(namespace, back_up_and_lose_everything(namespace))
    flow = namespace.flow("flow")
    flow.edit(suspend=False)
    assert container_of(flow.job("a"))["command"] == container_of(first)["command"]
    flow.assert_ran("a")


def test_a_server_side_apply_still_owns_its_fields(namespace):
    namespace.kubectl("apply", "--server-side", "-f", "-", stdin=flow_file(graph("a"), parallelism=1))
    restore(namespace, back_up_and_lose_everything(namespace))
    namespace.kubectl("apply", "--server-side", "-f", "-", stdin=flow_file(graph("a b")))
    assert "parallelism" not in namespace.flow("flow").get()["spec"]


def test_a_restore_that_was_cut_short_is_finished_and_another_flow_is_left_alone(namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    backup = back_up_and_lose_everything(namespace)
    mark = {"annotations": {"flow.volcano.sh/restored-from": flow.uid}}
    flow = namespace.submit(graph("a"), metadata=mark)
    wait_until_it_awaits_its_status(flow)
    restore(namespace, backup)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("")

    namespace.api.delete(flow.path)
    flow = namespace.submit(graph("other"))
    assert "another flow of that name exists" in restore(namespace, backup, status=1)
    flow.wait_for_states(other="Pending")


def test_a_flow_that_velero_restores_waits_for_its_status(namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    saved = saved_flow(back_up_and_lose_everything(namespace))
    labelled = {"labels": {"velero.io/restore-name": "nightly"}}
    flow, bare = (namespace.submit(graph("a"), name, metadata=labelled) for name in ("flow", "bare"))
    wait_until_it_awaits_its_status(flow)
    assert "--status-include-resources" in Plugin(namespace).run("get", "flow").stdout
    namespace.api.patch(f"{flow.path}/status", {"status": saved["status"]})
    flow.edit(graph("a b:a"))
    flow.assert_ran("b")

    bare.assert_ran("")
    namespace.kubectl("label", "jobflow/bare", "velero.io/restore-name-")
    bare.assert_ran("a")


def test_a_file_that_is_no_whole_backup_restores_nothing(namespace):
    namespace.submit(graph("a"))
    backup = back_up_and_lose_everything(namespace)
    for text, cause in ((backup[:-30], "is not what `kubectl jobflow backup` prints"), ("{}", "no list of items"),
                        (backup.replace('"JobFlow"', '"Secret"'), "items[1] is of no kind"),
                        (backup.replace(namespace.name, "other"), "does not match --namespace")):
        assert cause in restore(namespace, text, status=1)
    assert namespace.items(JOB_TEMPLATE) == []
