"""A test's own namespace, and what a user does in it."""

import secrets
import subprocess
from pathlib import Path
from typing import Any

from cluster.api import (
    CRON_JOB_FLOW,
    HISTORY_ENTRY,
    JOB_FLOW,
    JOB_TEMPLATE,
    NAMESPACE,
    POD,
    STEP_RESULT,
    VOLCANO_JOB,
    ApiError,
    Json,
    Resource,
)
from cluster.control_plane import ControlPlane
from cluster.simulated_node import running_status
from cluster.waiting import until
from integration.support.builders import name_of, pod_template, task
from integration.support.flow import Flow
from integration.support.job_log import JobLog

QUOTA = Resource("v1", "ResourceQuota")


class Namespace:
    def __init__(self, plane: ControlPlane, existing: str = "") -> None:
        self.plane = plane
        self.api = plane.api
        self.name = existing or f"test-{secrets.token_hex(4)}"
        if not existing:
            self.api.create(NAMESPACE.path(), NAMESPACE.new(self.name))
        self.job_log = JobLog(self.api, self.name)

    def close(self) -> None:
        """Removes what the next test's operator would run or clean up. That is cheaper than a namespace."""
        self.job_log.close()
        for resource in (CRON_JOB_FLOW, JOB_FLOW, JOB_TEMPLATE, HISTORY_ENTRY, STEP_RESULT):
            if self.api.answers(self.path(resource)):
                self.api.delete(self.path(resource))

    def path(self, resource: Resource, name: str | None = None) -> str:
        return resource.path(self.name, name)

    def create(self, resource: Resource, name: str, **fields: Any) -> Json:
        return self.api.create(self.path(resource), resource.new(name, **fields))

    def items(self, resource: Resource) -> list[Json]:
        return self.api.items(self.path(resource))

    def kubectl(self, *args: str | Path, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        # After the arguments, since kubectl takes no flag before the name of a plugin.
        return self.plane.kubectl(*args, f"--namespace={self.name}", stdin=stdin, check=check)

    def wait_for_right(self, user: str, verb: str, resource: str) -> None:
        """The server learns of a new role from a watch of its own."""
        until(lambda: self.kubectl("auth", "can-i", verb, resource, f"--as={user}", check=False).returncode == 0,
              f"{user} to be allowed to {verb} {resource}")

    def define(self, name: str, **spec: Any) -> Json:
        """Creates a JobTemplate, by default with one task."""
        return self.create(JOB_TEMPLATE, name, spec={"tasks": [task()], **spec})

    def define_missing(self, steps: list[Json]) -> None:
        """Creates a JobTemplate for each step that relies on one of its own name."""
        existing = {template["metadata"]["name"] for template in self.items(JOB_TEMPLATE)}
        own_work = {"template", "job", "container", "flow"}
        for name in {step["name"] for step in steps if not own_work & step.keys()} - existing:
            self.define(name)

    def submit(self, steps: list[Json], name: str = "flow", metadata: Json | None = None, **spec: Any) -> Flow:
        self.define_missing(steps)
        self.create(JOB_FLOW, name, metadata=metadata or {}, spec={"flows": steps, **spec})
        return self.flow(name)

    def allow_none(self, counted: str, resource: Resource, **sample: Any) -> None:
        """Sets a quota of zero, acts as the quota controller, and waits until the server refuses such an object."""
        def is_refused() -> bool:
            try:
                self.api.create(f"{self.path(resource)}?dryRun=All", resource.new("sample", **sample))
            except ApiError as error:
                return "exceeded quota" in str(error)
            return False

        none = {counted: "0"}
        self.create(QUOTA, "none", spec={"hard": none})
        self.api.patch(f"{self.path(QUOTA, 'none')}/status", {"status": {"hard": none, "used": none}})
        until(is_refused, f"the quota of {counted} to hold")

    def allow_no_jobs(self) -> None:
        self.allow_none("count/jobs.batch.volcano.sh", VOLCANO_JOB, spec={"tasks": [task()]})

    def allow_jobs(self) -> None:
        self.api.delete(self.path(QUOTA, "none"))

    def run_pod(self, job: Json, address: str = "127.0.0.1") -> str:
        """Acts as Volcano and a kubelet: gives a Volcano Job a running pod, and returns the pod's path."""
        pod = f"{name_of(job)}-work-0"
        labels = {**job["spec"]["tasks"][0]["template"].get("metadata", {}).get("labels", {}),
                  "volcano.sh/job-name": name_of(job), "volcano.sh/job-namespace": self.name,
                  "volcano.sh/task-spec": "work"}
        owner = {"apiVersion": job["apiVersion"], "kind": "Job", "name": name_of(job), "uid": job["metadata"]["uid"],
                 "controller": True}
        self.create(POD, pod, metadata={"labels": labels, "ownerReferences": [owner]}, **pod_template())
        self.api.patch(f"{self.path(POD, pod)}/status", {"status": running_status(address)})
        return self.path(POD, pod)

    def give_outputs(self, job: Json, message: str) -> None:
        """Gives a Volcano Job a pod that has succeeded with this termination message."""
        ended = {"name": "main", "image": "", "imageID": "", "ready": False, "restartCount": 0,
                 "state": {"terminated": {"exitCode": 0, "message": message}}}
        self.api.patch(f"{self.run_pod(job)}/status", {"status": {"phase": "Succeeded", "containerStatuses": [ended]}})

    def flow(self, name: str) -> Flow:
        return Flow(self, name)
