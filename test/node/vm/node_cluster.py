"""The test control plane with the virtual machine as its node, and the shipped Deployment running there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cluster.api import NODE, POD, SERVICE, Api, Json, Resource
from cluster.control_plane import ControlPlane
from cluster.operator_process import OPERATOR_NAME, SYSTEM_NAMESPACE
from cluster.ports import reserve_port
from cluster.waiting import until
from cluster.webhook import RESOLVE_SERVICES_BY_NAME, install_chart_with_webhook_on, wait_for_webhook
from node.vm.images import RCLONE_IMAGE
from node.vm.machine import API_SERVER_ADDRESS, API_SERVER_PORT, CONSOLE_LOG, NODE_NAME, virtual_machine

DEPLOYMENT = Resource("apps/v1", "Deployment")
ENDPOINT_SLICE = Resource("discovery.k8s.io/v1", "EndpointSlice")
CONTROLLERS = ("deployment", "replicaset", "endpointslice", "namespace", "serviceaccount", "root-ca-cert-publisher",
               "persistentvolume-binder")
WEBHOOK_NODE_PORT = 30443
BOOT_SECONDS = 480


def is_ready(node_or_pod: Json) -> bool:
    conditions = node_or_pod.get("status", {}).get("conditions", [])
    return any((condition["type"], condition["status"]) == ("Ready", "True") for condition in conditions)


def operator_pods(api: Api) -> list[Json]:
    return api.items(POD.path(SYSTEM_NAMESPACE))


def operator_is_ready(api: Api) -> bool:
    """Every replica is, and none is on its way out."""
    pods = operator_pods(api)
    replicas = api.get(DEPLOYMENT.path(SYSTEM_NAMESPACE, OPERATOR_NAME))["spec"]["replicas"]
    return len(pods) == replicas and all(is_ready(pod) and "deletionTimestamp" not in pod["metadata"] for pod in pods)


def _route_kubernetes_service(api: Api) -> None:
    api.create(ENDPOINT_SLICE.path("default"), ENDPOINT_SLICE.new(
        "kubernetes", metadata={"labels": {"kubernetes.io/service-name": "kubernetes"}}, addressType="IPv4",
        endpoints=[{"addresses": [API_SERVER_ADDRESS]}], ports=[{"name": "https", "port": API_SERVER_PORT}]))


def _install_operator(plane: ControlPlane, webhook_port: int) -> None:
    """The API server's calls go to a loopback port, from there to a node port, and so to the operator's pods."""
    service = install_chart_with_webhook_on(plane, webhook_port, f"--set=rcloneImage={RCLONE_IMAGE}")
    service["type"] = "NodePort"
    service["ports"][0]["nodePort"] = WEBHOOK_NODE_PORT
    plane.api.create(SERVICE.path(SYSTEM_NAMESPACE), SERVICE.new("webhook-node-port", spec=service))


@contextmanager
def node_cluster(bucket_port: int) -> Iterator[ControlPlane]:
    """The guest can reach an S3 server that listens on this loopback port."""
    webhook_port = reserve_port()
    flags = [RESOLVE_SERVICES_BY_NAME, "--kubelet-preferred-address-types=Hostname"]
    with (ControlPlane(flags, mount_service_accounts=True) as plane,
          virtual_machine(plane, bucket_port, {webhook_port: WEBHOOK_NODE_PORT}) as qemu):

        def wait_for(check: Callable[[], bool], what: str) -> None:
            until(lambda: check() or not qemu.running(), f"{what}; see {CONSOLE_LOG}", BOOT_SECONDS)
            qemu.require_running()

        _route_kubernetes_service(plane.api)
        _install_operator(plane, webhook_port)
        plane.start_controller_manager(*CONTROLLERS)
        plane.start_scheduler()
        wait_for(lambda: is_ready(plane.api.find(NODE.path(name=NODE_NAME)) or {}), "the node to be ready")
        wait_for(lambda: operator_is_ready(plane.api), "the operator's pods to be ready")
        wait_for_webhook(plane)
        yield plane
