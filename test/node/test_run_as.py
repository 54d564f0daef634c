"""A step ends in the same ways as a Job and as a bare Pod, and nothing holds its pod afterwards."""

import pytest

from cluster.api import BATCH_JOB, NAMESPACE, POD, Resource
from cluster.waiting import until
from integration.files.steps import ended, script
from integration.support.builders import QUICK_RETRY, name_of
from integration.support.namespace import Namespace
from integration.support.plugin import Plugin
from node.step_pods import pod_that_is_up, pods_of, wait_until_gone

pytestmark = pytest.mark.parametrize("run_as", ["Job", "Pod"])

FINALIZERS = {"Job": ["batch.kubernetes.io/job-tracking"], "Pod": ["flow.volcano.sh/result"]}
# The kubelet reports such a pod as Succeeded, though its work was cut short.
ENDS_QUIETLY_WHEN_TOLD = "trap 'exit 0' TERM; echo up; sleep 3600 & wait"


def test_a_step_is_retried_until_it_succeeds_and_the_next_one_fails(namespace, run_as):
    text = '[ -e /node/tried ] || { touch /node/tried; exit 3; }; echo code=7 >"$JOBFLOW_OUTPUTS"'
    folder = {"name": "node", "hostPath": {"path": f"/tmp/{namespace.name}", "type": "DirectoryOrCreate"}}
    as_root = {"securityContext": {}, "volumeMounts": [{"name": "node", "mountPath": "/node"}]}
    flow = namespace.submit([
        script("flaky", text, as_root, pod={"volumes": [folder]}, outputs=["code"], retryPolicy=QUICK_RETRY),
        script("broken", "exit $CODE", env={"CODE": "$(steps.flaky.outputs.code)"})], runAs=run_as)
    assert {"state": "Succeeded", "attempt": 2, "outputs": {"code": "7"}}.items() <= ended(flow, "flaky").items()
    assert {"state": "Failed", "reason": "BackoffLimitExceeded", "exitCode": 7}.items() <= ended(flow, "broken").items()
    flow.wait_for_phase("Failed")

    assert {pod["metadata"]["ownerReferences"][0]["kind"] for pod in namespace.items(POD)} == {
        "Job" if run_as == "Job" else "JobFlow"}
    assert bool(namespace.items(BATCH_JOB)) == (run_as == "Job")
    until(lambda: not any(pod["metadata"].get("finalizers") for pod in namespace.items(POD)), "the pods' release")


def test_a_pod_that_is_stopped_or_deleted_has_not_succeeded_though_it_exits_with_0(namespace, run_as):
    flow = namespace.submit([script(name, ENDS_QUIETLY_WHEN_TOLD, pod={"terminationGracePeriodSeconds": 600})
                             for name in ("deleted", "stopped")], runAs=run_as, failurePolicy={"action": "Continue"})
    deleted, stopped = (pod_that_is_up(namespace, step) for step in ("deleted", "stopped"))
    assert deleted["metadata"]["finalizers"] == stopped["metadata"]["finalizers"] == FINALIZERS[run_as]

    namespace.api.delete(namespace.path(POD, name_of(deleted)))
    assert ended(flow, "deleted")["state"] == "Failed"
    wait_until_gone(namespace, "deleted")
    assert "deletionTimestamp" not in pods_of(namespace, "stopped")[0]["metadata"]

    Plugin(namespace).run("stop", "flow")
    wait_until_gone(namespace, "stopped")
    flow.wait_for_phase("Failed")
    assert flow.steps()["stopped"]["state"] == "Cancelled"


def test_the_deletion_of_a_namespace_does_not_hang_on_its_pods(plane, run_as):
    doomed = Namespace(plane)
    until(lambda: plane.api.find(doomed.path(Resource("v1", "ServiceAccount"), "default")), "a service account")
    doomed.submit([script("long", ENDS_QUIETLY_WHEN_TOLD)], runAs=run_as)
    pod_that_is_up(doomed, "long")
    doomed.job_log.close()
    plane.api.delete(NAMESPACE.path(name=doomed.name))
    until(lambda: not plane.api.find(NAMESPACE.path(name=doomed.name)), "the namespace to go", 300)
