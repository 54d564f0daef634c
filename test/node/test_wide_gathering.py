"""A step that mounts the artifact of each of many items. It strains the node, so its name makes it run last."""

from datetime import datetime

import pytest

from cluster.api import POD, Json
from cluster.waiting import PATIENCE, until
from integration.files.steps import OUT, RESTRICTED, data_of, says, script, text_of
from integration.support.builders import IMAGE, name_of
from integration.support.job_log import item_of
from integration.support.namespace import Namespace
from integration.support.pods import wait_for_pod_phase
from node.step_pods import pods_of
from node.stores import offer_volume

pytestmark = pytest.mark.usefixtures("restricted")

GATHERED_ITEMS = 200


def stand_in_for_items(namespace: Namespace, pods: list[Json]) -> None:
    """One real pod leaves on the claim what these would have left, and they are then said to have succeeded."""
    words = []
    for pod in pods:
        (out,) = (mount for mount in pod["spec"]["containers"][0]["volumeMounts"] if mount["mountPath"] == "/out")
        words += [f"/claim/{out['subPath']}", item_of(pod)["value"]]
    text = 'mkdir -p $(printf "%s %.0s" "$@"); while [ "$1" ]; do echo $2 >$1/value; : >$1/../mark; shift 2; done'
    namespace.create(POD, "stand-in", spec={
        "restartPolicy": "Never", "securityContext": pods[0]["spec"]["securityContext"],
        "volumes": [volume for volume in pods[0]["spec"]["volumes"] if volume["name"] == out["name"]],
        "containers": [{"name": "main", "image": IMAGE, "command": ["sh", "-ec", text, "sh", *words],
                        "securityContext": RESTRICTED,
                        "volumeMounts": [{"name": out["name"], "mountPath": "/claim"}]}]})
    wait_for_pod_phase(namespace, "stand-in", "Succeeded")
    for pod in pods:
        namespace.api.patch(f"{namespace.path(POD, name_of(pod))}/status", {"status": {"phase": "Succeeded"}})


def seconds_on_node(pod: Json) -> float:
    """By the kubelet's own clock, so that the mounts count and the operator's delays do not."""
    status = pod["status"]
    end = status["containerStatuses"][0]["state"]["terminated"]["finishedAt"]
    return (datetime.fromisoformat(end) - datetime.fromisoformat(status["startTime"])).total_seconds()


def test_a_step_gathers_the_folders_of_many_items(namespace, capsys):
    offer_volume(namespace, "gathered")
    values = [f"n{number:04}" for number in range(GATHERED_ITEMS)]
    # Under emulation, so many real pods would take most of an hour. No scheduler has this name.
    items = script("make", "false", artifacts=OUT, forEach={"items": values, "parallelism": len(values)}, runAs="Pod",
                   pod={"schedulerName": "none"})
    flow = namespace.submit([items, says("gather", "cd /in; grep -r . . | sort", inputs=data_of("make"))])
    stand_in_for_items(namespace, until(lambda: pods if len(pods := pods_of(namespace, "make")) == len(values) else [],
                                        "a pod for each item"))
    until(lambda: flow.phase() in ("Succeed", "Failed"), "the gathering to end", 3 * PATIENCE)
    assert text_of(flow, "gather").splitlines() == [f"./value={value}/value:{value}" for value in values]
    (pod,) = pods_of(namespace, "gather")
    with capsys.disabled():
        print(f"(the pod that gathered {len(values)} items took {seconds_on_node(pod):.0f} s) ", end="")
