"""CronJobFlows. The simulation has the crashes, and the unit tests the calendar."""

import json
import re
import subprocess
import time

import pytest

from cluster.api import CRON_JOB_FLOW, EVENT, JOB_FLOW, JOB_FLOW_TEMPLATE, ApiError, Resource
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import batch_job, env_of, graph, name_of
from integration.support.plugin import Plugin, flow_file

STEPS = graph("a", a={"env": {"DAY": "$(params.scheduledDate)"}})
LEAP_DAY = "0 0 29 2 *"


class Schedule:
    def __init__(self, namespace, schedule, steps=STEPS, **spec):
        self.namespace, self.path = namespace, namespace.path(CRON_JOB_FLOW, "etl")
        namespace.define_missing(steps)
        namespace.create(CRON_JOB_FLOW, "etl",
                         spec={"schedule": schedule, "flowTemplate": {"spec": {"flows": steps}}, **spec})

    def edit(self, **spec):
        self.namespace.api.patch(self.path, {"spec": spec})
        until(self.status, "the schedule's status")

    def status(self):
        stored = self.namespace.api.get(self.path)
        status = stored.get("status", {})
        return status if status.get("observedGeneration") == stored["metadata"]["generation"] else {}

    def flows(self):
        return sorted(name_of(flow) for flow in self.namespace.items(JOB_FLOW))

    def flow_after(self, name=""):
        return self.namespace.flow(until(lambda: [each for each in self.flows() if each > name], "a later flow")[0])

    def events(self, reason):
        return [event["note"] for event in self.namespace.items(EVENT) if event["reason"] == reason]


def seconds_of(flow):
    return int(flow.name.rpartition("-")[2])


def test_enqueue_runs_each_time_in_turn_and_keeps_only_the_history_asked_for(namespace, operator):
    schedule = Schedule(namespace, "@every 1s", concurrencyPolicy="Enqueue", catchUp=100, successfulFlowsHistoryLimit=1)
    first = schedule.flow_after()
    time.sleep(2)
    assert schedule.flows() == [first.name]
    first.finish("a")
    second = schedule.flow_after(first.name)
    second.finish("a")
    third = schedule.flow_after(second.name)
    assert [seconds_of(flow) - seconds_of(first) for flow in (second, third)] == [1, 2]
    until(lambda: schedule.flows() == [second.name, third.name], "the oldest flow to go")
    assert [flow["name"] for flow in schedule.status()["active"]] == [third.name]
    assert "lastSuccessfulTime" in schedule.status()


def test_replace_deletes_the_flow_before_with_its_job(namespace, operator):
    # Until its job is there, the first flow must not be replaced.
    schedule = Schedule(namespace, "@every 3s", concurrencyPolicy="Forbid")
    first = schedule.flow_after()
    first.job("a")
    schedule.edit(concurrencyPolicy="Replace")
    until(lambda: any(name > first.name for name in schedule.flows()), "a later flow")
    assert first.name not in schedule.flows() and not first.live_job("a")


def test_after_a_suspension_the_newest_times_run_and_an_event_counts_the_rest(namespace, operator):
    schedule = Schedule(namespace, "@every 1s", suspend=True, catchUp=2, concurrencyPolicy="Enqueue")
    time.sleep(4)
    resumed = time.time()
    schedule.edit(suspend=False)
    assert resumed - 2 < seconds_of(schedule.flow_after()) <= time.time() - 1
    assert "Missed " in until(lambda: schedule.events("MissedSchedule"), "an Event")[0]


def test_an_idle_schedule_writes_nothing_and_a_new_timetable_has_missed_nothing(namespace, operators):
    first = operators.start()
    schedule = Schedule(namespace, LEAP_DAY, catchUp=100)
    assert "-02-29T00:00:00Z" in until(schedule.status, "a status")["nextScheduleTime"]
    assert "-02-29T" in namespace.kubectl("get", "cjf").stdout
    operators.kill(first)
    audit = Audit(namespace.plane)
    operators.start_ready()
    time.sleep(2)
    assert audit.writes_for(namespace.name) == []
    edited = time.time()
    schedule.edit(schedule="@every 1s")
    assert seconds_of(schedule.flow_after()) > edited - 1


def test_ready_names_each_error_and_a_refusal(namespace, operator):
    schedule = Schedule(namespace, "0 0 31 4 *", graph("a:absent"))
    (ready,) = until(schedule.status, "a status")["conditions"]
    assert ready["status"] == "False" and "never comes" in ready["message"]
    assert "spec.flowTemplate.spec.flows[0].dependsOn.targets[0]" in ready["message"]
    namespace.allow_none("count/jobflows.flow.volcano.sh", JOB_FLOW, spec={"flows": STEPS})
    schedule.edit(schedule="@every 1s", flowTemplate={"spec": {"flows": STEPS}})
    until(lambda: "exceeded quota" in schedule.status()["conditions"][0]["message"], "the refusal to show")
    namespace.allow_jobs()
    schedule.flow_after()
    until(lambda: schedule.status()["conditions"][0]["status"] == "True", "the schedule to be ready")


def test_backfill_can_be_interrupted_and_repeated(namespace, operator):
    schedule, plugin = Schedule(namespace, "30 0 * 1 *", timeZone="Asia/Tokyo", suspend=True), Plugin(namespace)
    span = ("backfill", "etl", "--from=2026-01-29", "--to=2026-02-05", "--parallelism=2")
    assert "3 times: 3 to create" in plugin.run(*span, "--dry-run").stdout and schedule.flows() == []
    with plugin.started(*span):
        first = schedule.flow_after()
        second = schedule.flow_after(first.name)
    assert (first.name, env_of(first.job("a"))["DAY"]) == ("etl-1769614200", "2026-01-29")
    with plugin.started(*span) as again:
        second.fail("a")
        schedule.flow_after(second.name).finish("a")
        first.finish("a")
        assert again.wait() == 1 and "3 times: 1 created, 2 there already, 1 failed" in again.log()
    assert "is no date" in plugin.error("backfill", "etl", "--from=29/01/2026", "--to=2026-02-05")
    schedule.edit(schedule="@hourly")
    assert "more than 10000" in plugin.error("backfill", "etl", "--from=1971-01-01", "--to=2026-01-01")


@pytest.mark.parametrize(("end", "status", "word"), [("Completed", 0, "succeeded"), ("Failed", 1, "failed"),
                                                     (None, 1, "was deleted before its end was seen")])
def test_backfill_succeeds_only_if_it_saw_each_flow_succeed(namespace, operator, end, status, word):
    schedule = Schedule(namespace, "@daily", suspend=True)
    schedule.edit(flowTemplate={"spec": {"ttlSecondsAfterFinished": 0}})
    with Plugin(namespace).started("backfill", "etl", "--from=2026-01-01", "--to=2026-01-01") as backfill:
        flow = schedule.flow_after()
        if end:
            flow.set_job_phase("a", end)
        else:
            namespace.api.delete(flow.path)
        assert backfill.wait() == status and f"{flow.name} {word}" in backfill.log()


def test_a_slim_zone_file_gives_summer_time(namespace, tmp_path, monkeypatch):
    (tmp_path / "source").write_text("Rule R 2000 max - Mar lastSun 1:00u 1:00 S\n"
                                     "Rule R 2000 max - Oct lastSun 1:00u 0 -\nZone Test/Slim 1:00 R CE%sT\n")
    subprocess.run(["/usr/sbin/zic", "-b", "slim", "-d", tmp_path, tmp_path / "source"], check=True)
    monkeypatch.setenv("TZDIR", str(tmp_path))
    Schedule(namespace, "0 12 1 1,7 *", timeZone="Test/Slim")
    shown = Plugin(namespace).run("backfill", "etl", "--from=2025-01-01", "--to=2025-12-31", "--dry-run").stdout
    assert re.findall(r"for (\S+)", shown) == ["2025-01-01T12:00:00+01:00", "2025-07-01T12:00:00+02:00"]


def test_a_new_schedule_says_that_no_generation_has_been_observed(namespace):
    assert namespace.api.get(Schedule(namespace, LEAP_DAY).path)["status"] == {"observedGeneration": -1}


def test_graph_draws_the_flow_of_a_schedule(namespace):
    def file(steps):
        spec = {"schedule": "@daily", "flowTemplate": {"spec": {"flows": steps}}}
        return json.dumps(CRON_JOB_FLOW.new("etl", spec=spec))

    plugin = Plugin(namespace)
    drawn = plugin.run("graph", "-f", "-", stdin=file(graph("a b:a", a=STEPS[0]))).stdout
    assert drawn == plugin.run("graph", "-f", "-", stdin=flow_file(graph("a b:a"), "etl")).stdout
    assert "spec.flowTemplate.spec.flows[0].dependsOn" in plugin.error("graph", "-f", "-", stdin=file(graph("b:a")))


def test_run_starts_one_now(namespace, operator):
    schedule = Schedule(namespace, LEAP_DAY)
    Plugin(namespace).run("run", "--from", "cronjobflow/etl", "-p", "scheduledDate=2020-02-29")
    assert env_of(schedule.flow_after().job("a"))["DAY"] == "2020-02-29"


def test_lint_and_plan_know_schedules(namespace):
    def file(schedule):
        spec = {"schedule": schedule, "timeZone": "Asia/Tokyo", "flowTemplate": {"spec": {"flows": STEPS}}}
        return json.dumps(CRON_JOB_FLOW.new("etl", spec=spec), indent=1)

    assert "-02-29T00:00:00+09:00" in Plugin(namespace).run("plan", "-f", "-", stdin=file(LEAP_DAY)).stdout
    for command in ("lint", "plan"):
        assert '"25" is no hour' in Plugin(namespace).error(command, "-f", "-", stdin=file("0 25 * * *"))


@pytest.mark.release_only
def test_a_schedule_is_valid_where_it_is_in_a_cronjob(namespace):
    def cronjob_takes(text):
        spec = {"schedule": text, "jobTemplate": {"spec": batch_job()["spec"]}}
        cronjobs = Resource("batch/v1", "CronJob")
        try:
            return bool(namespace.api.create(f"{namespace.path(cronjobs)}?dryRun=All", cronjobs.new("c", spec=spec)))
        except ApiError:
            return False

    def lint_takes(text):
        spec = {"schedule": text, "flowTemplate": {"spec": {}}}
        return Plugin(namespace).run("lint", "-f", "-", stdin=json.dumps(CRON_JOB_FLOW.new("c", spec=spec)),
                                     status=None).returncode == 0

    fields = "* ? 0 1 6 7 12 13 23 24 31 32 59 60 01 1-5 5-1 1- -1 */2 */0 */99 1/2 1-5/2 1/2/3 1,,2 1-2-3 jan Dec " \
             "SUN sat mon-fri january L 1W 1#2".split()
    texts = [" ".join(field if place == index else "*" for place in range(5)) for field in fields for index in range(5)]
    texts += ["* * * *", "* * * * * *", "@hourly", "@midnight", "@annually", "@Daily", "@reboot", "@every 1h30m",
              "@every 1d", "@every", "TZ=UTC * * * * *", "CRON_TZ=UTC @daily", "*\t*  * * *"]
    assert [text for text in texts if cronjob_takes(text) != lint_takes(text)] == []


def test_a_schedule_runs_a_flow_template(namespace, operator):
    steps = graph("a", a={"env": {"DAY": "$(params.day)"}})
    namespace.define_missing(steps)
    namespace.create(JOB_FLOW_TEMPLATE, "etl", spec={"requiredParams": ["day"], "flows": steps})
    call = {"name": "etl", "flow": {"template": "etl", "params": {"day": "$(params.scheduledDate)"}}}
    schedule = Schedule(namespace, "@every 1s", [call], concurrencyPolicy="Forbid")
    parent = schedule.flow_after()
    inner = namespace.flow(parent.wait_for_step("etl", attempt=1)["job"])
    assert env_of(inner.job("a"))["DAY"] == time.strftime("%Y-%m-%d", time.gmtime(seconds_of(parent)))
    inner.finish("a")
    parent.wait_for_phase("Succeed")
