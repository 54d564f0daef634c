"""One JobFlow under test: edit it, play the controllers of its jobs, and wait for what the operator does."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from cluster.api import EVENT, JOB_FLOW, Json, Resource
from cluster.waiting import PATIENCE, until
from integration.support.job_log import item_of, step_of

if TYPE_CHECKING:
    from integration.support.namespace import Namespace

# How long a test looks for something that must not happen. Too short a time can miss a fault, but never invent one.
QUIET_SECONDS = 0.5


def job_path(job: Json) -> str:
    return Resource(job["apiVersion"], job["kind"]).path(job["metadata"]["namespace"], job["metadata"]["name"])


def volcano_status(phase: str, **fields: Any) -> Json:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return {"status": {"state": {"phase": phase, "lastTransitionTime": now}, **fields}}


class Flow:
    """`attempt` counts a step's jobs from 1, deleted ones too. Waits ignore a status of an older generation."""

    def __init__(self, namespace: Namespace, name: str) -> None:
        self.name = name
        self.path = namespace.path(JOB_FLOW, name)
        self._namespace = namespace
        self._api = namespace.api
        self.uid = self.get()["metadata"]["uid"]

    def get(self) -> Json:
        return self._api.get(self.path)

    def edit(self, steps: list[Json] | None = None, **spec: Any) -> None:
        if steps is not None:
            self._namespace.define_missing(steps)
            spec["flows"] = steps
        self._api.patch(self.path, {"spec": spec})

    def status(self) -> Json:
        """Empty until the operator has caught up with the spec, where the CRD lets it say so."""
        flow = self.get()
        status, generation = flow.get("status", {}), flow["metadata"]["generation"]
        return status if status.get("observedGeneration", generation) == generation else {}

    def phase(self) -> str | None:
        return self.status().get("state", {}).get("phase")

    def steps(self) -> dict[str, Json]:
        return {step["name"]: step for step in self.status().get("steps", [])}

    def conditions(self) -> dict[str, Json]:
        status = self.status()
        listed = status.get("conditions")
        standard = listed if isinstance(listed, list) else status.get("state", {}).get("conditions", [])
        return {condition["type"]: condition for condition in standard}

    def events(self) -> list[Json]:
        return [event for event in self._namespace.items(EVENT) if event["regarding"].get("uid") == self.uid]

    def wait_for_phase(self, phase: str, seconds: float = PATIENCE) -> None:
        until(lambda: self.phase() == phase, f"phase {phase}", seconds)

    def wait_for_status(self, **fields: Any) -> None:
        until(lambda: fields.items() <= self.status().items(), f"a status with {fields}")

    def wait_for_states(self, **states: str) -> None:
        until(lambda: states.items() <= {name: step.get("state") for name, step in self.steps().items()}.items(),
              f"steps in the states {states}")

    def wait_for_step(self, name: str, **fields: Any) -> Json:
        return until(lambda: step if fields.items() <= (step := self.steps().get(name, {})).items() else {},
                     f"step {name} with {fields}")

    def wait_for_condition(self, kind: str, status: str = "True") -> Json:
        return until(lambda: found if (found := self.conditions().get(kind, {})).get("status") == status else {},
                     f"condition {kind}={status}")

    def started(self) -> list[str]:
        """The step of every job that the flow has ever had, in order of creation."""
        owners = filter(None, map(step_of, self._namespace.job_log.created()))
        return [step for uid, step in owners if uid == self.uid]

    def attempts(self, step: str) -> list[Json]:
        """Here and below, `a[x]` is the item of step a whose values, joined by commas, are x."""
        name, _, values = step.rstrip("]").partition("[")
        return [job for job in self._namespace.job_log.created() if step_of(job) == (self.uid, name)
                and values in ("", ",".join(map(str, item_of(job).values())))]

    def job(self, step: str, attempt: int = 1, seconds: float = PATIENCE) -> Json:
        """Waits for the job, and returns it as it was created."""
        return until(lambda: self.attempts(step)[attempt - 1:], f"attempt {attempt} of {step}", seconds)[0]

    def live_job(self, step: str, attempt: int = 1) -> Json | None:
        created = self.job(step, attempt)
        live = self._api.find(job_path(created))
        return live if live and live["metadata"]["uid"] == created["metadata"]["uid"] else None

    def is_untouched(self, step: str, attempt: int = 1) -> bool:
        live = self.live_job(step, attempt)
        return live is not None and "deletionTimestamp" not in live["metadata"]

    def wait_until_deleted(self, step: str, attempt: int = 1) -> None:
        until(lambda: not self.live_job(step, attempt), f"attempt {attempt} of {step} to be deleted")

    def assert_ran(self, steps: str) -> None:
        """These jobs were created and no others: "a b b" if b ran twice. Order does not count."""
        expected = sorted(steps.split())
        until(lambda: len(self.started()) >= len(expected), f"jobs for {expected}")
        time.sleep(QUIET_SECONDS)
        assert sorted(self.started()) == expected

    def set_job_phase(self, step: str, phase: str, attempt: int = 1, **status: Any) -> None:
        """Acts as Volcano's job controller."""
        self._api.patch(f"{job_path(self.job(step, attempt))}/status", volcano_status(phase, **status))

    def run(self, steps: str, attempt: int = 1) -> None:
        for step in steps.split():
            self.set_job_phase(step, "Running", attempt)

    def finish(self, steps: str, attempt: int = 1) -> None:
        for step in steps.split():
            self.set_job_phase(step, "Completed", attempt)

    def fail(self, step: str, attempt: int = 1) -> None:
        self.set_job_phase(step, "Failed", attempt)
