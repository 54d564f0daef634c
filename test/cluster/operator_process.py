"""The operator as a local process, with the identity and rights that manifests/operator gives it."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from cluster.api import Json
from cluster.control_plane import ControlPlane
from cluster.paths import BIN
from cluster.process import Process

SYSTEM_NAMESPACE = "jobflow-system"
OPERATOR_NAME = "jobflow-operator"


def service_account_token(plane: ControlPlane, namespace: str = SYSTEM_NAMESPACE, name: str = OPERATOR_NAME) -> str:
    request: Json = {"spec": {"expirationSeconds": 30 * 24 * 3600}}
    reply = plane.api.create(f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token", request)
    return str(reply["status"]["token"])


def operator_kubeconfig(plane: ControlPlane, port: int | None = None) -> Path:
    return plane.write_kubeconfig({"token": service_account_token(plane)}, port, SYSTEM_NAMESPACE)


def spawn_operator(plane: ControlPlane, flags: Sequence[str], command: Sequence[str] = (str(BIN / "operator"),),
                   env: Mapping[str, str] | None = None) -> Process:
    return Process([*command, *flags], plane.folder / f"operator-{secrets.token_hex(4)}.log", env)
