"""History, undo and repeatable runs, through the plugin."""

import json
import time

import pytest

from cluster.api import CRON_JOB_FLOW, JOB_FLOW, POD
from cluster.waiting import until
from integration.support.builders import graph
from integration.support.fake_kubelet import FakeKubelet
from integration.support.plugin import Plugin, flow_file

pytestmark = pytest.mark.usefixtures("operator")

USES_RATE = {"env": {"RATE": "$(params.rate)"}}


def test_history_lists_edits_and_attempts_and_undo_keeps_the_controls(namespace):
    plugin = Plugin(namespace)
    flow = namespace.submit(graph("a b", a=USES_RATE), params={"rate": "1"})
    assert "no other spec" in plugin.error("undo", "flow")
    with FakeKubelet(namespace) as kubelet:
        kubelet.run_pod(flow.job("a"), "first", main="one\nlast \x1b[2Jwords\n")
        flow.finish("b")
        flow.wait_for_states(a="Pending", b="Succeeded")
        plugin.run("set", "flow", "rate=2")
        flow.wait_until_deleted("a")
        # A cancellation waits less than two seconds for the log.
        until(lambda: any(each["hasSavedLog"] for each in plugin.json("history", "flow")["attempts"]), "the saved log")
        namespace.api.delete(namespace.path(POD, "first"), gracePeriodSeconds=0)
    flow.finish("a", 2)
    plugin.run("retry", "flow", "b")
    plugin.run("suspend", "flow")
    until(lambda: "effect" in plugin.json("history", "flow")["revisions"][-1], "the last edit in the history")

    links = plugin.run("get", "flow", "a", "--log-url=https://logs.test/$(job)").stdout
    assert "logs.test/flow-a" in links and "logs.test/flow-b" not in links
    history = plugin.json("history", "flow", "--log-url=https://logs.test/?q=$(pod)&from=$(start)")
    edit = history["revisions"][1]
    assert (edit["manager"], edit["changedParams"]) == ("jobflow", [{"name": "rate", "from": '"1"', "to": '"2"'}])
    attempts = {(each["step"], each["attempt"]): each for each in history["attempts"]}
    assert [attempts[key]["state"] for key in (("a", 1), ("a", 2), ("b", 1))] == ["Cancelled", "Succeeded", "Succeeded"]
    assert attempts["a", 1]["logUrl"] == "https://logs.test/?q=first&from=" + attempts["a", 1]["startTime"].replace(
        ":", "%3A")
    assert json.loads(plugin.run("history", "flow", "--revision=1").stdout)["params"] == {"rate": "1"}
    saved = plugin.run("logs", "flow", "a", "--attempt=1", "--tail=1")
    assert saved.stdout == "last \x1b[2Jwords\n" and "saved end" in saved.stderr
    assert "last \\x1b[2Jwords" in plugin.on_terminal("logs", "flow", "a", "--attempt=1")
    assert "has no pods" in plugin.error("logs", "flow", "a")

    assert "revision 1 (dry run)" in plugin.run("undo", "flow", "--dry-run").stdout
    assert flow.get()["spec"]["params"] == {"rate": "2"}
    plugin.run("undo", "flow")
    spec = flow.get()["spec"]
    assert (spec["params"], spec["suspend"], spec["flows"][1]["rerun"]) == ({"rate": "1"}, True, 1)


def test_an_expired_flow_still_answers_and_a_new_one_of_its_name_starts_clean(namespace):
    plugin = Plugin(namespace)
    namespace.define("a")
    manifest = flow_file(graph("a", a=USES_RATE), params={"rate": "1"}, ttlSecondsAfterFinished=0)
    run = ("run", "-f", "-", "--name", "flow")
    assert "created" in plugin.run(*run, stdin=manifest).stdout
    assert "exists already" in plugin.run(*run, stdin=manifest).stdout
    assert "is not this run" in plugin.error(*run, "-p", "rate=2", stdin=manifest)
    flow = namespace.flow("flow")
    with FakeKubelet(namespace) as kubelet:
        kubelet.run_pod(flow.job("a"), "pod", main="bad row 17\n")
        kubelet.report("pod", "Failed", main=3)
        flow.fail("a")
        until(lambda: not namespace.items(JOB_FLOW), "the flow to expire")
        namespace.api.delete(namespace.path(POD, "pod"), gracePeriodSeconds=0)

    assert plugin.json("list")["flows"] == plugin.json("list", "--all", "-l", "team=other")["flows"] == []
    assert "Failed (deleted)" in plugin.run("list", "--all").stdout
    assert plugin.run("logs", "flow", "a").stdout == "bad row 17\n"
    shown = plugin.run("get", "flow").stdout
    assert "Deleted:" in shown and "saved end of its log (pod/main):\n  bad row 17" in shown
    assert [each["hasSavedLog"] for each in plugin.json("history", "flow")["attempts"]] == [True]
    assert "has run already" in plugin.run(*run, stdin=manifest).stdout

    namespace.submit(graph("a"), suspend=True)
    assert plugin.json("history", "flow")["attempts"] == []
    assert "has no pods" in plugin.error("logs", "flow")


def test_backfill_update_reruns_only_stale_and_failed_steps(namespace):
    plugin = Plugin(namespace)
    steps = graph("kept stale broken", stale=USES_RATE)
    namespace.define_missing(steps)
    spec = {"flows": steps, "params": {"rate": "1"}, "failurePolicy": {"action": "Continue"}}
    namespace.create(CRON_JOB_FLOW, "daily", spec={"schedule": "0 0 * * *", "suspend": True,
                                                   "flowTemplate": {"spec": spec}})
    backfill = ("backfill", "daily", "--from=2020-01-01", "--to=2020-01-01")
    assert "no parameter" in plugin.error(*backfill, "-p", "rat=2")
    with plugin.started(*backfill) as first:
        flow = namespace.flow(until(lambda: namespace.items(JOB_FLOW), "the flow")[0]["metadata"]["name"])
        flow.finish("kept stale")
        flow.fail("broken")
        assert first.wait() == 1
    assert "2020-01-01T00:00:00" in plugin.run("list").stdout
    with plugin.started(*backfill, "--update", "-p", "rate=2") as second:
        flow.finish("stale broken", 2)
        assert second.wait() == 0 and "1 updated" in second.log()
    assert sorted(flow.started()) == ["broken", "broken", "kept", "stale", "stale"]
    assert "unchanged" in plugin.run(*backfill, "--update", "-p", "rate=2").stdout


@pytest.mark.parametrize("waits_for_retry", [False, True])
def test_backfill_update_reruns_what_the_flows_timeout_has_stopped(namespace, waits_for_retry):
    plugin = Plugin(namespace)
    namespace.define("a")
    retries = {"limit": 1, "backoff": {"duration": "1h", "maxDuration": "1h"}}
    template = {"spec": {"flows": graph("a"), "timeout": "1h", "retryPolicy": retries}}
    namespace.create(CRON_JOB_FLOW, "daily", spec={"schedule": "0 0 * * *", "suspend": True, "flowTemplate": template})
    backfill = ("backfill", "daily", "--from=2020-01-01", "--to=2020-01-01")
    with plugin.started(*backfill) as first:
        flow = namespace.flow(until(lambda: namespace.items(JOB_FLOW), "the flow")[0]["metadata"]["name"])
        flow.job("a")
        if waits_for_retry:
            flow.fail("a")
            flow.wait_for_step("a", reason="RetryBackoff")
        flow.edit(timeout="1s")
        assert first.wait() == 1
    with plugin.started(*backfill, "--update") as second:
        flow.finish("a", 2)
        assert second.wait() == 0
    assert flow.get()["spec"]["flows"][0]["retry"] == 1


def test_the_logs_of_a_flow_include_the_saved_end_of_a_step_whose_pods_are_gone(namespace):
    plugin = Plugin(namespace)
    flow = namespace.submit(graph("kept gone"), failurePolicy={"action": "Continue"})
    with FakeKubelet(namespace) as kubelet:
        for step in ("kept", "gone"):
            kubelet.run_pod(flow.job(step), step, main=f"{step} words\n")
            kubelet.report(step, "Failed", main=1)
            flow.fail(step)
        flow.wait_for_phase("Failed")
        until(lambda: sum(each["hasSavedLog"] for each in plugin.json("history", "flow")["attempts"]) == 2, "both logs")
        namespace.api.delete(namespace.path(POD, "gone"), gracePeriodSeconds=0)
        shown = plugin.run("logs", "flow").stdout
    assert shown.count("kept words") == 1 and shown.count("[gone] gone words") == 1


def test_a_schedule_lists_its_runs_after_their_flows_are_gone(namespace):
    namespace.create(CRON_JOB_FLOW, "often", spec={"schedule": "@every 1s", "successfulFlowsHistoryLimit": 0,
                                                   "flowTemplate": {"spec": {}}})

    def ended_and_gone():
        recent = namespace.api.get(namespace.path(CRON_JOB_FLOW, "often")).get("status", {}).get("recent", [])
        succeeded = [each for each in recent if each.get("outcome") == "Succeeded"]
        run = len(recent) > 1 and succeeded and succeeded[-1]
        return run and not namespace.api.find(namespace.path(JOB_FLOW, run["flow"])) and run

    run = until(ended_and_gone, "a run that has succeeded, and whose flow is gone")
    seconds = int(run["flow"].removeprefix("often-"))
    assert run["time"] == time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
