"""Finds a step's pods, whether they belong to Jobs or run bare."""

from cluster.api import POD, Json
from cluster.waiting import until
from integration.support.builders import name_of
from integration.support.namespace import Namespace
from integration.support.pods import wait_for_log


def pods_of(namespace: Namespace, step: str) -> list[Json]:
    return namespace.api.items(f"{namespace.path(POD)}?labelSelector=flow.volcano.sh/step={step}")


def pod_that_is_up(namespace: Namespace, step: str) -> Json:
    """Waits until the step's only pod has printed `up`."""
    (pod,) = until(lambda: pods_of(namespace, step), f"a pod of step {step}")
    wait_for_log(namespace, name_of(pod), "up\n")
    return pod


def wait_until_gone(namespace: Namespace, step: str) -> None:
    until(lambda: not pods_of(namespace, step), f"the pods of step {step} to go")
