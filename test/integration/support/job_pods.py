"""Acts as the controller of any kind of job, and as the kubelet of its pod."""

from typing import Any

from cluster.api import POD, Json
from integration.support.builders import IMAGE, name_of, pod_template
from integration.support.flow import job_path, volcano_status
from integration.support.namespace import Namespace
from integration.support.pods import pod_of

# Matches a request for the pods of jobs. The operator does nothing before it has listed the bare pods.
PODS_OF_JOBS = r"pods\?(?!.*volcano\.sh(%2F|/)pod\b)"


def owned_by(job: Json) -> Json:
    return {"ownerReferences": [{"apiVersion": job["apiVersion"], "kind": job["kind"], "name": name_of(job),
                                 "uid": job["metadata"]["uid"], "controller": True}]}


def container(state: str, **details: Any) -> Json:
    """Fields of a pod's status."""
    return {"containerStatuses": [{"name": "main", "image": IMAGE, "imageID": "", "ready": state == "running",
                                   "restartCount": 0, "state": {state: details}}]}


class JobPod:
    def __init__(self, namespace: Namespace, job: Json) -> None:
        self._namespace, self._job = namespace, job
        if job["apiVersion"] == "batch/v1":
            self.name = pod_of(namespace, job)
            return
        self.name = f"{name_of(job)}-0"
        label = "jobset.sigs.k8s.io/jobset-name" if job["kind"] == "JobSet" else "volcano.sh/job-name"
        namespace.create(POD, self.name, metadata={"labels": {label: name_of(job)}, **owned_by(job)}, **pod_template())

    def report(self, **status: Any) -> None:
        self._namespace.api.patch(f"{self._namespace.path(POD, self.name)}/status", {"status": status})

    def run(self) -> None:
        self.report(phase="Running", conditions=[{"type": "Ready", "status": "True"}], **container("running"))
        self._set_job(volcano_status("Running"), {"replicatedJobsStatus": [{"active": 1, "ready": 1}]})

    def fail(self, code: int, reason: str = "Error") -> None:
        self.report(phase="Failed", **container("terminated", exitCode=code, reason=reason))
        self._set_job(volcano_status("Failed"), {"conditions": [{"type": "Failed", "status": "True"}]})

    def _set_job(self, of_volcano: Json, of_job_set: Json) -> None:
        """A batch/v1 Job has its real controller."""
        if self._job["apiVersion"] != "batch/v1":
            patch = {"status": of_job_set} if self._job["kind"] == "JobSet" else of_volcano
            self._namespace.api.patch(f"{job_path(self._job)}/status", patch)
