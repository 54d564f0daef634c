"""Scripts that run under the helper, as a user who is not root and with a read-only root folder."""

import pytest

from cluster.api import POD
from integration.files.steps import RESTRICTED, cause_of, ended, says, script
from integration.support.builders import name_of
from integration.support.pods import log_of, wait_for_container
from node.step_pods import pod_that_is_up, pods_of

pytestmark = pytest.mark.usefixtures("restricted")

LARGEST_OUTPUT = 256 * 1024


def test_sigterm_reaches_the_script_which_decides_the_exit_code(namespace):
    # The helper is process 1, so the kubelet signals nothing else.
    text = "trap 'echo trapped under $PPID; exit 42' TERM; echo up; sleep 3600 & wait"
    namespace.submit([says("a", text, pod={"terminationGracePeriodSeconds": 600})])
    pod = name_of(pod_that_is_up(namespace, "a"))
    path = namespace.path(POD, pod)
    # Unlike a deletion, this leaves the pod and its log to be read.
    namespace.api.patch(path, {"spec": {"activeDeadlineSeconds": 1}})
    assert wait_for_container(namespace, pod, "terminated")["exitCode"] == 42
    assert log_of(namespace, pod) == "up\ntrapped under 1\n"


def test_an_oom_kill_is_still_named(namespace):
    flow = namespace.submit([says("a", "dd if=/dev/zero of=/dev/null bs=200M count=1",
                                  container={"resources": {"limits": {"memory": "32Mi"}}})])
    assert "OOMKilled" in cause_of(flow, "a")
    assert ended(flow, "a")["exitCode"] == 137
    (pod,) = pods_of(namespace, "a")
    assert pod["spec"]["containers"][0]["command"][0].endswith("/helper")


@pytest.mark.parametrize("size", [pytest.param(100, id="in the termination message"),
                                  pytest.param(LARGEST_OUTPUT, id="through the log")])
def test_outputs_from_files_arrive_whole(namespace, size):
    # One line, which the runtime splits, in which no stretch repeats.
    text = f"umask 077; id -u; seq -s é 99999 | head -c {size} >/scratch/value; echo noise >&2"
    container = {"securityContext": {**RESTRICTED, "readOnlyRootFilesystem": True},
                 "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}]}
    flow = namespace.submit([script("a", text, container, pod={"volumes": [{"name": "scratch", "emptyDir": {}}]},
                                    outputFiles={"user": "/dev/stdout", "value": "/scratch/value"})])
    value = "é".join(map(str, range(1, 100000))).encode()[:size].decode()
    assert ended(flow, "a").get("outputs") == {"user": "1000", "value": value}
