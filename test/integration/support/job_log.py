"""Follows the jobs of a namespace, to know every attempt that ever existed and whether two of them overlapped."""

import json
import threading

from cluster.api import BATCH_JOB, CALL_ERRORS, JOB_SET, POD, VOLCANO_JOB, Api, ApiError, Json, Resource

JOB_KINDS = (VOLCANO_JOB, BATCH_JOB, JOB_SET)


def step_of(job: Json) -> tuple[str, str] | None:
    """The UID of the job's flow and the name of its step. Jobs that Volcano made have no step label."""
    metadata = job["metadata"]
    if metadata["name"].startswith("jobflow-sweep-"):
        return None
    for owner in metadata.get("ownerReferences", []):
        label = metadata.get("labels", {}).get("flow.volcano.sh/step")
        return owner["uid"], label or metadata["name"].removeprefix(f"{owner['name']}-")
    return None


def item_of(job: Json) -> Json:
    """Empty unless the job is an item's."""
    return dict(json.loads(job["metadata"].get("annotations", {}).get("flow.volcano.sh/item", "{}")))


def _version_of(resource: Json) -> int:
    return int(resource["metadata"]["resourceVersion"])


def _has_ended(job: Json) -> bool:
    status = job.get("status", {})
    if status.get("jobDeploymentStatus") == "Failed" or status.get("applicationState", {}).get("state") == "FAILED":
        return True
    return status.get("state", {}).get("phase") in ("Completed", "Failed", "Terminated") or any(
        condition.get("type") in ("Complete", "Completed", "Failed") and condition["status"] == "True"
        for condition in status.get("conditions", []))


class JobLog:
    def __init__(self, api: Api, namespace: str) -> None:
        self._began_beside: list[tuple[Json, Json]] = []
        self._pod_succeeded_at: dict[str, int] = {}  # by the UID of the pod's owner
        self._api = api
        self._namespace = namespace
        self._first_seen: dict[str, Json] = {}
        self._live: dict[str, Json] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        for kind in (*JOB_KINDS, POD):
            self.follow(kind)

    def follow(self, kind: Resource) -> None:
        listed = threading.Event()
        threading.Thread(target=self._follow, args=(kind, listed), daemon=True).start()
        listed.wait()

    def close(self) -> None:
        self._closed.set()

    @property
    def overlaps(self) -> list[str]:
        """A batch/v1 Job of one pod is over when that pod has succeeded, although its own status says so later."""
        def was_over(job: Json, version: int) -> bool:
            has_one_pod = job["apiVersion"] == "batch/v1" and job["spec"].get("completions") == 1
            return has_one_pod and self._pod_succeeded_at.get(job["metadata"]["uid"], version) < version

        with self._lock:
            return [f"{job['metadata']['name']} began while {other['metadata']['name']} was live"
                    for job, other in self._began_beside if not was_over(other, _version_of(job))]

    def created(self) -> list[Json]:
        """Each job as it was first seen, oldest first. All kinds share one etcd, so their versions compare."""
        with self._lock:
            return sorted(self._first_seen.values(), key=_version_of)

    def _follow(self, kind: Resource, listed: threading.Event) -> None:
        path, version = kind.path(self._namespace), ""
        while not self._closed.is_set():
            try:
                version = version or self._list(path)
                listed.set()
                for event in self._api.watch(path, version, seconds=5):
                    if event["type"] == "ERROR":
                        raise ApiError(event["object"]["code"], event["object"]["message"])
                    self._note(event["object"], deleted=event["type"] == "DELETED")
                    version = event["object"]["metadata"]["resourceVersion"]
            except CALL_ERRORS:
                # The kind is not installed yet, or the server is restarting.
                listed.set()
                version = ""
                self._closed.wait(0.5)

    def _list(self, path: str) -> str:
        listing = self._api.get(path)
        for job in listing["items"]:
            kind = {"apiVersion": listing["apiVersion"], "kind": listing["kind"].removesuffix("List")}
            self._note({**kind, **job}, deleted=False)
        return str(listing["metadata"]["resourceVersion"])

    def _note_pod(self, pod: Json) -> None:
        if pod["status"]["phase"] == "Succeeded":
            with self._lock:
                for owner in pod["metadata"].get("ownerReferences", []):
                    self._pod_succeeded_at.setdefault(owner["uid"], _version_of(pod))

    def _note(self, job: Json, deleted: bool) -> None:
        if job["kind"] == "Pod":
            return self._note_pod(job)
        uid, step = job["metadata"]["uid"], step_of(job)
        with self._lock:
            if step and uid not in self._first_seen:
                self._first_seen[uid] = job
                self._began_beside += [(job, other) for other in self._live.values()
                                       if step_of(other) == step and item_of(other) == item_of(job)]
            if deleted or _has_ended(job):
                self._live.pop(uid, None)
            else:
                self._live[uid] = job
