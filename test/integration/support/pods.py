"""Reads the pods that a node has run."""

from cluster.api import POD, Json
from cluster.waiting import until
from integration.support.builders import name_of
from integration.support.namespace import Namespace


def pod_of(namespace: Namespace, job: Json) -> str:
    """Waits for the first pod of a batch/v1 Job, and returns its name."""
    path = f"{namespace.path(POD)}?labelSelector=batch.kubernetes.io/controller-uid={job['metadata']['uid']}"
    return name_of(until(lambda: namespace.api.items(path), f"a pod of {name_of(job)}")[0])


def wait_for_container(namespace: Namespace, pod: str, state: str) -> Json:
    """Waits until the pod's first container is `running` or `terminated`, and returns the details of that state."""
    def details() -> Json:
        statuses = namespace.api.get(namespace.path(POD, pod))["status"].get("containerStatuses", [])
        return statuses[0]["state"].get(state, {}) if statuses else {}

    return until(details, f"the container of {pod} to be {state}")


def wait_for_pod_phase(namespace: Namespace, pod: str, phase: str) -> Json:
    """Returns the pod's status."""
    path = namespace.path(POD, pod)
    return until(lambda: status if (status := namespace.api.get(path)["status"])["phase"] == phase else {},
                 f"{pod} to be {phase}")


def log_of(namespace: Namespace, pod: str, *flags: str) -> str:
    """Empty until the container has started."""
    return namespace.kubectl("logs", pod, *flags, check=False).stdout


def wait_for_log(namespace: Namespace, pod: str, text: str) -> None:
    until(lambda: text in log_of(namespace, pod), f"{pod} to print {text!r}")
