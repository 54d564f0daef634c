"""A small JSON client for the Kubernetes API."""

import http.client
import json
import ssl
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        root = "/apis" if "/" in self.api_version else "/api"
        scope = f"/namespaces/{namespace}" if namespace else ""
        plural = f"{self.kind.lower()}s".replace("entrys", "entries")
        return f"{root}/{self.api_version}{scope}/{plural}" + (f"/{name}" if name else "")

    def new(self, name: str, **fields: Any) -> Json:
        metadata = {"name": name, **fields.pop("metadata", {})}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata, **fields}


JOB_FLOW = Resource("flow.volcano.sh/v1alpha1", "JobFlow")
CRON_JOB_FLOW = Resource("flow.volcano.sh/v1alpha1", "CronJobFlow")
STEP_RESULT = Resource("flow.volcano.sh/v1alpha1", "StepResult")
JOB_FLOW_TEMPLATE = Resource("flow.volcano.sh/v1alpha1", "JobFlowTemplate")
JOB_KIND = Resource("flow.volcano.sh/v1alpha1", "JobKind")
JOB_TEMPLATE = Resource("flow.volcano.sh/v1alpha1", "JobTemplate")
BATCH_JOB = Resource("batch/v1", "Job")
VOLCANO_JOB = Resource("batch.volcano.sh/v1alpha1", "Job")
JOB_SET = Resource("jobset.x-k8s.io/v1alpha2", "JobSet")
ARTIFACT_STORE = Resource("flow.volcano.sh/v1alpha1", "ArtifactStore")
HISTORY_ENTRY = Resource("flow.volcano.sh/v1alpha1", "HistoryEntry")
CLAIM = Resource("v1", "PersistentVolumeClaim")
CONFIG_MAP = Resource("v1", "ConfigMap")
EVENT = Resource("events.k8s.io/v1", "Event")
LEASE = Resource("coordination.k8s.io/v1", "Lease")
NAMESPACE = Resource("v1", "Namespace")
NODE = Resource("v1", "Node")
POD = Resource("v1", "Pod")
SECRET = Resource("v1", "Secret")
SERVICE = Resource("v1", "Service")


class ApiError(Exception):
    def __init__(self, code: int, body: str) -> None:
        super().__init__(f"HTTP {code}: {body[:2000]}")
        self.code = code


# What a call can raise while the server restarts, or while an object comes and goes.
CALL_ERRORS = (ApiError, OSError, http.client.HTTPException)


class Api:
    """Each call has a connection of its own, so threads can share an Api and a server restart breaks nothing."""

    def __init__(self, port: int, ca_file: Path, token: str) -> None:
        self._port = port
        self._token = token
        self._tls = ssl.create_default_context(cafile=ca_file)

    def _connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls, timeout=60)

    def _borrow_link(self) -> AbstractContextManager[http.client.HTTPSConnection]:
        return closing(self._connect())

    def _lines(self, method: str, path: str, body: Json | None = None) -> Iterator[bytes]:
        media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media_type}
        with self._borrow_link() as link:
            link.request(method, path, None if body is None else json.dumps(body).encode(), headers)
            reply = link.getresponse()
            if reply.status >= 300:
                raise ApiError(reply.status, reply.read().decode())
            yield from reply
            reply.close()

    def _call(self, method: str, path: str, body: Json | None = None) -> Json:
        reply: Json = json.loads(b"".join(self._lines(method, path, body)))
        return reply

    def get(self, path: str) -> Json:
        return self._call("GET", path)

    def find(self, path: str) -> Json | None:
        try:
            return self.get(path)
        except ApiError as error:
            if error.code != 404:
                raise
            return None

    def items(self, path: str) -> list[Json]:
        return list(self.get(path)["items"])

    def create(self, path: str, body: Json) -> Json:
        return self._call("POST", path, body)

    def patch(self, path: str, merge_patch: Json) -> Json:
        return self._call("PATCH", path, merge_patch)

    def delete(self, path: str, **options: Any) -> None:
        self._call("DELETE", path, {"propagationPolicy": "Background", **options})

    def watch(self, path: str, resource_version: str, seconds: int) -> Iterator[Json]:
        query = f"watch=true&resourceVersion={resource_version}&timeoutSeconds={seconds}"
        return (json.loads(line) for line in self._lines("GET", f"{path}?{query}") if line.endswith(b"\n"))

    def answers(self, path: str) -> bool:
        try:
            return any(self._lines("GET", path))
        except CALL_ERRORS:
            return False
