"""Installs the shipped manifests so that the API server finds the webhook on a loopback port."""

import json

from cluster.api import JOB_FLOW, ApiError, Json
from cluster.control_plane import START_SECONDS, ControlPlane
from cluster.paths import MANIFESTS
from cluster.waiting import until

# The control plane needs this flag to follow an ExternalName.
RESOLVE_SERVICES_BY_NAME = "--enable-aggregator-routing=false"


def install_with_webhook_on(plane: ControlPlane, port: int) -> Json:
    """Applies manifests/default, and returns the spec that the webhook's Service has there.

    Endpoints may not be on loopback, but a Service may stand for localhost. It is made so before it is installed, so
    that there is never a Service IP to dial.
    """
    shipped = json.loads(plane.kubectl("apply", "--kustomize", MANIFESTS / "default", "--dry-run=client",
                                       "--output=json").stdout)
    (service,) = (item for item in shipped["items"] if item["kind"] == "Service")
    shipped_spec, service["spec"] = service["spec"], {"type": "ExternalName", "externalName": "localhost"}
    for item in shipped["items"]:
        for hook in item.get("webhooks", []):
            hook["clientConfig"]["service"]["port"] = port
    (plane.folder / "install.json").write_text(json.dumps(shipped))
    plane.install(plane.folder / "install.json")
    return shipped_spec


def wait_for_webhook(plane: ControlPlane) -> None:
    """A webhook that the API server cannot reach or trust is ignored, so only a refusal proves that it answers."""
    flow = JOB_FLOW.new("trial", spec={"flows": [{"name": "a", "dependsOn": {"targets": ["absent"]}}]})

    def refuses() -> bool:
        try:
            plane.api.create(f"{JOB_FLOW.path('default')}?dryRun=All", flow)
        except ApiError as error:
            return "admission webhook" in str(error)
        return False

    until(refuses, "the webhook to answer", START_SECONDS)
