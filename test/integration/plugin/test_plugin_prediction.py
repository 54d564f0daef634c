"""Over random edits of random flows, `plan` predicts exactly what the operator then does.

Many flows share one file, so each round takes one plan and one apply. JOBFLOW_PLAN_SEEDS=50 runs more seeds.
"""

import json
import os
from collections import Counter
from dataclasses import dataclass
from random import Random

import pytest

from cluster.api import JOB_FLOW, JOB_TEMPLATE, VOLCANO_JOB, Json
from cluster.waiting import until
from integration.support.builders import name_of, task
from integration.support.flow import job_path, volcano_status
from integration.support.namespace import Namespace
from integration.support.plugin import Plugin
from integration.support.random_spec import TEMPLATES, RandomSpec

FLOWS = 20
ROUNDS = 7
# Else each call loads the whole OpenAPI document. A custom resource gets the same patch without it.
APPLY = ("apply", "--validate=false", "--openapi-patch=false")
LIVE = ("Pending", "Running")
ENDED = ("Succeeded", "Failed", "Skipped", "Cancelled")


@dataclass
class Snapshot:
    """A flow and its jobs, as the cluster has them."""

    flow: Json
    jobs: dict[str, Json]

    @property
    def steps(self) -> dict[str, Json]:
        return {step["name"]: step for step in self.flow["status"].get("steps", [])}

    @property
    def live_jobs(self) -> set[str]:
        return {name for name, job in self.jobs.items() if "status" not in job}

    @property
    def planned(self) -> bool:
        conditions = self.flow["status"]["state"]["conditions"]
        return any(each["type"] == "Planned" and each["status"] == "True" for each in conditions)

    def at_rest(self) -> bool:
        """The operator has nothing to do until a job ends or the spec changes."""
        if self.flow.get("status", {}).get("observedGeneration") != self.flow["metadata"]["generation"]:
            return False
        if any("deletionTimestamp" in job["metadata"] for job in self.jobs.values()):
            return False
        tracked = {step["job"] for step in self.steps.values() if step["state"] in LIVE}
        if (self.flow["spec"]["suspend"] and not self.flow["spec"].get("stop")) or not self.planned:
            return tracked <= self.live_jobs
        return tracked == self.live_jobs and all(map(self._has_cause_to_wait, self.flow["spec"]["flows"]))

    def _has_cause_to_wait(self, step: Json) -> bool:
        status, targets = self.steps[step["name"]], step.get("dependsOn", {}).get("targets", [])
        if step.get("finally"):
            targets = [*targets, *(other["name"] for other in self.flow["spec"]["flows"] if not other.get("finally"))]
        return status["state"] != "Waiting" or status["reason"] == "FlowSuspended" or (
            status["reason"] == "WaitingForTargets" and any(self.steps[name]["state"] not in ENDED for name in targets))


def at_rest(namespace: Namespace) -> dict[str, Snapshot]:
    def rests(name: str) -> bool:
        flow = namespace.api.get(namespace.path(JOB_FLOW, name))
        selector = f"labelSelector=volcano.sh/createdByJobFlow={namespace.name}.{name}"
        jobs = namespace.api.items(f"{namespace.path(VOLCANO_JOB)}?{selector}")
        return Snapshot(flow, {name_of(job): job for job in jobs}).at_rest()

    def look() -> dict[str, Snapshot]:
        flows = {name_of(flow): Snapshot(flow, {}) for flow in namespace.items(JOB_FLOW)}
        for job in namespace.items(VOLCANO_JOB):
            flows[job["metadata"]["ownerReferences"][0]["name"]].jobs[name_of(job)] = job
        restless = [name for name, flow in flows.items() if not flow.at_rest()]
        if not restless:
            return flows
        # To list them all again and again would take the API server's time from the operator.
        last = max(restless, key=lambda name: int(name.removeprefix("flow")))
        until(lambda: rests(last), f"{last} to come to rest")
        return {}

    return until(look, "the flows to come to rest")


def end_some_jobs(namespace: Namespace, flows: dict[str, Snapshot], random: Random) -> dict[str, Snapshot]:
    """At most one for each flow, so that what a seed does never depends on timing."""
    for flow in flows.values():
        if flow.live_jobs and random.random() < 0.8:
            job = flow.jobs[random.choice(sorted(flow.live_jobs))]
            phase = "Failed" if random.random() < 0.15 else "Completed"
            namespace.api.patch(f"{job_path(job)}/status", volcano_status(phase))
    return at_rest(namespace)


def wait_for_template(namespace: Namespace, before: dict[str, Snapshot], plans: list[Json]) -> None:
    """No generation tells that the operator has seen a template, but the record of each flow that ran it changes."""
    for plan in plans:
        name = plan["name"]
        path, write = namespace.path(JOB_FLOW, name), before[name].flow["status"]["record"]["write"]
        until(lambda: namespace.api.get(path)["status"]["record"]["write"] != write, f"{name} to see the template")


def states_after(plan: Json) -> tuple[str, ...]:
    """What the plan promises of a step's state, where the step is to have no run from before."""
    if plan["action"] == "skip" or "will be skipped" in plan.get("reason", ""):
        return ("Skipped",)
    return ("Waiting", *LIVE)


def check_step(plan: Json, before: Json, after: Json, got_job: bool) -> None:
    action = plan["action"]
    assert (action == "remove") == (not after)
    if action in ("add", "rerun", "unskip", "skip") or (action in ("keep", "change") and before["state"] == "Waiting"):
        assert after["state"] in states_after(plan)
        assert got_job == (after["state"] in LIVE)
    elif action == "cancel":
        assert (after["state"], got_job) == ("Cancelled", False)
    else:
        assert not got_job
        if before and after:
            assert (after["state"], after.get("job")) == (before["state"], before.get("job"))
        assert (action == "outdate") == (after.get("outdated", False) and not before.get("outdated", False))


def check_flow(plan: Json, before: Snapshot, after: Snapshot) -> None:
    assert (plan["action"] != "refuse") == after.planned
    if plan["action"] == "refuse":
        assert after.jobs.keys() == before.jobs.keys()
        return
    steps = {step["name"]: step for step in plan["steps"]}
    assert steps.keys() >= before.steps.keys() | after.steps.keys()
    assert {step["job"] for step in steps.values() if step["cancelsJob"]} == before.jobs.keys() - after.jobs.keys()
    started = {job["metadata"]["labels"]["flow.volcano.sh/step"] for name, job in after.jobs.items()
               if name not in before.jobs}
    assert started <= steps.keys()
    for name, step in steps.items():
        check_step(step, before.steps.get(name, {}), after.steps.get(name, {}), name in started)


@pytest.mark.parametrize("seed", range(int(os.environ.get("JOBFLOW_PLAN_SEEDS", 2))))
def test_plan_predicts_what_the_operator_does(namespace, operator, seed):
    random = Random(seed)
    how = "--server-side" if seed % 2 else "--server-side=false"
    specs = {f"flow{index}": RandomSpec(random) for index in range(FLOWS)}
    for template in TEMPLATES:
        namespace.define(template)

    def file() -> str:
        return json.dumps({"apiVersion": "v1", "kind": "List",
                           "items": [JOB_FLOW.new(name, spec=spec.spec()) for name, spec in specs.items()]})

    namespace.kubectl(*APPLY, how, "-f", "-", stdin=file())
    flows = at_rest(namespace)
    predicted: Counter[str] = Counter()
    for number in range(ROUNDS):
        before = end_some_jobs(namespace, end_some_jobs(namespace, flows, random), random)
        # Under Pin, what a template does soon after an edit depends on timing. So templates change before the first
        # edit, and once all flows follow them.
        edits_template = number in (0, ROUNDS - 1)
        for spec in () if edits_template else specs.values():
            spec.edit()
            if number == ROUNDS - 2:
                spec.follow_templates()
        edit = json.dumps(JOB_TEMPLATE.new(TEMPLATES[0], spec={"tasks": [task(script=f"echo {number}")]}))
        command = ("--server-side=false", "-f", "-") if edits_template else (how, "-f", "-")
        plans = Plugin(namespace).json("plan", *command, stdin=edit if edits_template else file(), status=None)["flows"]
        # A write that came late must not pass for the effect of the template.
        latest = at_rest(namespace) if edits_template else {}
        namespace.kubectl(*APPLY, *command, stdin=edit if edits_template else file())
        if edits_template:
            wait_for_template(namespace, latest, plans)
        flows = at_rest(namespace)
        assert edits_template or len(plans) == FLOWS
        for plan in plans:
            old, new = before[plan["name"]], flows[plan["name"]]
            try:
                check_flow(plan, old, new)
            except AssertionError as error:
                facts = [plan, old.flow["spec"], old.steps, new.flow["spec"], new.steps]
                raise AssertionError("\n".join(map(json.dumps, facts))) from error
            predicted.update(step["action"] for step in plan["steps"])
        for name in flows.keys() - {plan["name"] for plan in plans}:
            assert flows[name].jobs.keys() == before[name].jobs.keys()
    print(predicted)
    assert predicted.keys() >= {"add", "change", "rerun", "remove", "keep"}
