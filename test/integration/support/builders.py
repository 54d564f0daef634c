"""Short ways to write specs, and to read jobs."""

from typing import Any

from cluster.api import BATCH_JOB, JOB_SET, VOLCANO_JOB, Json

IMAGE = "busybox:1.37"
NEW_IMAGE = "busybox:1.38"
QUICK_RETRY: Json = {"limit": 1, "backoff": {"duration": "100ms"}}


def graph(text: str, **fields_by_step: Json) -> list[Json]:
    """`graph("a b:a c:a,b", c={"rerun": 1})`: b waits for a, and c for both."""
    steps = []
    for word in text.split():
        name, _, targets = word.partition(":")
        step: Json = {"name": name, **fields_by_step.get(name, {})}
        if targets:
            step["dependsOn"] = {"targets": targets.split(","), **step.get("dependsOn", {})}
        steps.append(step)
    return steps


def waits(**fields: Any) -> Json:
    """Step fields for `graph`: the rest of dependsOn."""
    return {"dependsOn": fields}


def patched(**container_fields: Any) -> Json:
    """Step fields for `graph`: a patch to the container of `task`."""
    pod = {"spec": {"containers": [{"name": "main", **container_fields}]}}
    return {"patch": {"jobSpec": {"tasks": [{"name": "work", "template": pod}]}}}


CHANGED = patched(image=NEW_IMAGE)


def pod_template(script: str = "true", **container_fields: Any) -> Json:
    container = {"name": "main", "image": IMAGE, "command": ["sh", "-c", script], **container_fields}
    return {"spec": {"restartPolicy": "Never", "containers": [container]}}


def task(name: str = "work", replicas: int = 1, **container_fields: Any) -> Json:
    return {"name": name, "replicas": replicas, "template": pod_template(**container_fields)}


def batch_job(script: str = "true", **spec: Any) -> Json:
    spec = {"backoffLimit": 0, "template": pod_template(script), **spec}
    return {"apiVersion": BATCH_JOB.api_version, "kind": "Job", "spec": spec}


def volcano_job() -> Json:
    return {"apiVersion": VOLCANO_JOB.api_version, "kind": "Job", "spec": {"tasks": [task()]}}


def job_set() -> Json:
    workers = {"name": "workers", "replicas": 1, "template": {"spec": batch_job()["spec"]}}
    return {"apiVersion": JOB_SET.api_version, "kind": "JobSet", "spec": {"replicatedJobs": [workers]}}


def container_of(job: Json) -> Json:
    """The first container of a Volcano Job or a batch/v1 Job."""
    holder = job["spec"].get("tasks", [job["spec"]])[0]
    return dict(holder["template"]["spec"]["containers"][0])


def env_of(job: Json) -> dict[str, str]:
    return {variable["name"]: variable.get("value", "") for variable in container_of(job).get("env", [])}


def name_of(resource: Json) -> str:
    return str(resource["metadata"]["name"])
