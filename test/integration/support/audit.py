"""What the operator has asked of the API server, from the server's audit log."""

import json
from datetime import datetime, timezone

from cluster.api import Json
from cluster.control_plane import ControlPlane
from cluster.operator_process import OPERATOR_NAME, SYSTEM_NAMESPACE

OPERATOR_USER = f"system:serviceaccount:{SYSTEM_NAMESPACE}:{OPERATOR_NAME}"


def _summary(entry: Json) -> str:
    return f"{entry['verb']} {entry['requestURI']}"


class Audit:
    """Sees the requests made since it was created, each as "verb /path?query"."""

    def __init__(self, plane: ControlPlane) -> None:
        self._file = plane.audit_log
        self._start = self._file.stat().st_size if self._file.exists() else 0
        # The line of an earlier request may be written later.
        self._since = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    def _entries(self) -> list[Json]:
        if not self._file.exists():
            return []
        with self._file.open("rb") as log:
            log.seek(self._start)
            entries = [json.loads(line) for line in log if line.startswith(b'{"kind"') and line.endswith(b"\n")]
        return [entry for entry in entries
                if entry["user"].get("username") == OPERATOR_USER and entry["requestReceivedTimestamp"] >= self._since]

    def requests(self) -> list[str]:
        return [_summary(entry) for entry in self._entries()]

    def writes(self) -> list[str]:
        return [_summary(entry) for entry in self._entries() if entry["verb"] not in ("get", "list", "watch")]

    def writes_for(self, namespace: str) -> list[str]:
        """Leaves out the namespaces of other tests, whose results and history may expire at any time."""
        return [write for write in self.writes() if namespace in write or "/namespaces/test-" not in write]

    def status_codes(self) -> list[int]:
        """Of all requests but watches."""
        return [entry["responseStatus"]["code"] for entry in self._entries() if entry["verb"] != "watch"]

    def forbidden(self) -> list[str]:
        return [_summary(entry) for entry in self._entries()
                if entry.get("annotations", {}).get("authorization.k8s.io/decision") == "forbid"]
