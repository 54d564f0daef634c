"""Stands in for the cluster's DNS and kube-proxy."""

from pathlib import Path

from cluster.api import POD, SERVICE, Api, Json
from cluster.process_node.launch import Mount


def write_hosts_file(api: Api, pod: Json, hostname: str, path: Path) -> Mount:
    """Each Service of the namespace names a pod that runs now and that it selects. Its ports are not mapped."""
    namespace = pod["metadata"]["namespace"]
    lines = ["127.0.0.1 localhost", f"{pod['status']['podIP']} {hostname}"]
    for service in api.items(SERVICE.path(namespace)):
        if selector := service["spec"].get("selector"):
            labels = ",".join(f"{key}={value}" for key, value in selector.items())
            name = service["metadata"]["name"]
            names = f"{name} {name}.{namespace} {name}.{namespace}.svc {name}.{namespace}.svc.cluster.local"
            servers = api.items(f"{POD.path(namespace)}?labelSelector={labels}&fieldSelector=status.phase=Running")
            lines += [f"{server['status']['podIP']} {names}" for server in servers]
    path.write_text("\n".join(lines) + "\n")
    return Mount(path, "/etc/hosts", read_only=True)
