"""Installs the shipped manifests so that the API server finds the webhook on a loopback port."""

import json

from cluster.api import JOB_FLOW, SERVICE, ApiError, Json
from cluster.control_plane import START_SECONDS, ControlPlane
from cluster.operator_process import SYSTEM_NAMESPACE
from cluster.paths import CHART, MANIFESTS
from cluster.waiting import until

# The control plane needs this flag to follow an ExternalName.
RESOLVE_SERVICES_BY_NAME = "--enable-aggregator-routing=false"


def install_with_webhook_on(plane: ControlPlane, port: int) -> None:
    """Applies manifests/default.

    Endpoints may not be on loopback, but a Service may stand for localhost. It is made so before it is installed, so
    that there is never a Service IP to dial.
    """
    shipped = json.loads(plane.kubectl("apply", "--kustomize", MANIFESTS / "default", "--dry-run=client",
                                       "--output=json").stdout)
    (service,) = (item for item in shipped["items"] if item["kind"] == "Service")
    service["spec"] = {"type": "ExternalName", "externalName": "localhost"}
    for item in shipped["items"]:
        for hook in item.get("webhooks", []):
            hook["clientConfig"]["service"]["port"] = port
    (plane.folder / "install.json").write_text(json.dumps(shipped))
    plane.install(plane.folder / "install.json")


def install_chart_with_webhook_on(plane: ControlPlane, port: int, *helm_flags: str) -> Json:
    """The same with Helm. Returns the spec that the webhook's Service has in the chart.

    The server dials the webhook only for a flow, so there is time to change the Service.
    """
    plane.install(MANIFESTS / "operator" / "namespace.yaml")
    plane.helm("install", "jobflow", CHART, f"--namespace={SYSTEM_NAMESPACE}", *helm_flags)
    path = SERVICE.path(SYSTEM_NAMESPACE, "jobflow-webhook")
    shipped = plane.api.get(path)["spec"]
    plane.api.delete(path)
    plane.api.create(SERVICE.path(SYSTEM_NAMESPACE),
                     SERVICE.new("jobflow-webhook", spec={"type": "ExternalName", "externalName": "localhost"}))
    path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/jobflow-operator"
    hooks = plane.api.get(path)["webhooks"]
    for hook in hooks:
        hook["clientConfig"]["service"]["port"] = port
    plane.api.patch(path, {"webhooks": hooks})
    # It waits until the chart's CRDs are served.
    plane.install()
    return {"selector": shipped["selector"], "ports": shipped["ports"]}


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
