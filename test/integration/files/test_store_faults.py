"""When a store fails, the step says why, and nothing is half there."""

import os

import pytest

from cluster.api import ARTIFACT_STORE, CLAIM, POD, SECRET
from cluster.ports import reserve_port
from cluster.waiting import until
from integration.files.steps import CONTINUE, OUT, cause_of, data_of, place_of, says, script, text_of
from integration.support.builders import QUICK_RETRY
from integration.support.job_pods import JobPod
from integration.support.pods import pod_of

pytestmark = [pytest.mark.install("native"), pytest.mark.usefixtures("operator")]

NO_RETRIES = {"RCLONE_RETRIES": "1", "RCLONE_LOW_LEVEL_RETRIES": "1"}
WRITE = script("write", "echo ran >/out/file", artifacts=OUT)


def test_a_bucket_that_is_down_or_refuses_the_key_fails_the_step_before_its_command(namespace, stores, operator):
    nobody = f"http://127.0.0.1:{reserve_port()}"
    down = namespace.submit([WRITE], "down", **stores.bucket("down", endpoint=nobody, **NO_RETRIES))
    refused = namespace.submit([WRITE], "refused", **stores.bucket("refused", AWS_SECRET_ACCESS_KEY="wrong-key"))
    for flow, words in ((down, "connection refused"), (refused, "403")):
        cause = cause_of(flow, "write")
        assert cause.startswith("ArtifactStoreNotWritable") and words in cause, cause
        assert "wrong-key" not in cause + operator.log()
    assert all("waiting" in status["state"] for pod in namespace.items(POD)
               for status in pod["status"]["containerStatuses"])


def test_a_pod_that_is_killed_while_it_uploads_leaves_no_artifact(namespace, stores):
    slow = stores.bucket("slow", RCLONE_BWLIMIT="200k")
    text = "echo $HOSTNAME >/out/pod; touch /out/$HOSTNAME; head -c 20000000 /dev/zero >/out/large"
    flow = namespace.submit([script("write", text, artifacts=OUT, retryPolicy=QUICK_RETRY),
                             says("read", "ls /in; cat /in/pod", inputs=data_of("write"))], **slow)
    pod = pod_of(namespace, flow.job("write"))
    root = f"s3://artifacts/flows/{namespace.name}"
    until(lambda: any(name.endswith("/files/pod") for name in stores.files(root)), "the upload to begin")
    assert flow.steps()["write"]["state"] != "Succeeded"
    assert not any(name.endswith("/mark") for name in stores.files(root))
    namespace.api.patch(namespace.path(SECRET, "slow"), {"data": {"RCLONE_BWLIMIT": None}})
    namespace.api.delete(namespace.path(POD, pod), gracePeriodSeconds=0)
    *names, writer = text_of(flow, "read").split()
    assert writer != pod and names == [writer, "large", "pod"]


def test_files_that_no_pod_has_finished_uploading_reach_no_reader(namespace, stores, bucket_server):
    pods = script("write", "touch /out/$JOB_COMPLETION_INDEX", artifacts=OUT,
                  patch={"jobSpec": {"completionMode": "Indexed", "completions": 2, "parallelism": 2}})
    flow = namespace.submit([pods], **stores.make("bucket"))
    for stray in ("half", "deep/half"):
        bucket_server().rclone("touch", f"{place_of(flow, 'write').replace('s3://', ':s3:')}/files/{stray}")
    flow.edit([pods, says("read", "ls /in", inputs=data_of("write"))])
    assert text_of(flow, "read").split() == ["0", "1"]


def test_a_lost_input_fails_a_step_whose_containers_restart_in_place(namespace, stores):
    flow = namespace.submit([WRITE])
    stores.lose(place_of(flow, "write"))
    in_place = {"jobSpec": {"backoffLimit": 1000, "template": {"spec": {"restartPolicy": "OnFailure"}}}}
    flow.edit([WRITE, script("read", "true", inputs=data_of("write"), patch=in_place)])
    assert cause_of(flow, "read").startswith("ArtifactMissing") and "rerun step write" in cause_of(flow, "read")


def test_items_that_succeeded_without_an_artifact_are_not_left_out_in_silence(namespace, node):
    early = script("early", "true", forEach={"count": 1})
    ignored = script("ignored", "false", forEach={"count": 1}, artifacts=OUT)
    flow = namespace.submit([early, ignored], updatePolicy="KeepStarted",
                            failurePolicy={**CONTINUE, "rules": [{"targets": ["ignored"], "action": "Ignore"}]})
    flow.wait_for_phase("Succeed")
    optional = {"/in": "$(steps.early.artifacts.data:-)", "/ignored": data_of("ignored")["/in"]}
    flow.edit([{**early, "artifacts": OUT}, ignored, script("insists", "true", inputs=data_of("early")),
               says("optional", "find /in /ignored", inputs=optional)])
    assert cause_of(flow, "insists").startswith("ArtifactMissing") and "rerun early" in cause_of(flow, "insists")
    assert text_of(flow, "optional").split() == ["/in", "/ignored"]


def test_the_claim_that_exists_decides_whether_pods_stay_on_one_node(namespace):
    many = {"accessModes": ["ReadWriteMany"]}
    for name, before, after in (("once", {}, many), ("many", {"artifactClaim": many}, None)):
        flow = namespace.submit([WRITE], name, **before)
        flow.job("write")
        flow.edit([WRITE, {**WRITE, "name": "later"}], artifactClaim=after)
        assert ("affinity" in flow.job("later")["spec"]["template"]["spec"]) == (name == "once")


def test_a_volume_that_is_full_or_cannot_be_written_says_so(namespace, stores):
    on_claim = stores.make("claim")
    stores.folder_on_claim("pvc://shared").mkdir(mode=0o555, parents=True)
    locked = namespace.submit([WRITE], "locked", **on_claim)
    full = namespace.submit([script("write", "cat /dev/zero >/small/file", artifacts={"data": "/small"})], "full")
    assert cause_of(full, "write").startswith("ArtifactStoreNotWritable") and "is full" in cause_of(full, "write")
    cause = cause_of(locked, "write")
    assert cause.startswith("ArtifactStoreNotWritable") and f"User {os.getuid()} cannot make the folder" in cause


def test_a_flow_waits_for_a_store_that_was_deleted_and_then_reads_its_old_folders(namespace, stores):
    steps = [WRITE, says("read", "cat /in/file", inputs=data_of("write"), artifacts=OUT)]
    flow = namespace.submit(steps[:1], failurePolicy=CONTINUE, **stores.make("claim"))
    old_place = place_of(flow, "write")
    namespace.api.delete(namespace.path(ARTIFACT_STORE, "claim"))
    # Stores and flows come through separate watches, so the edit could overtake the deletion. A later store cannot.
    namespace.create(ARTIFACT_STORE, "later", spec={"claimName": "absent"})
    until(lambda: namespace.api.get(namespace.path(ARTIFACT_STORE, "later")).get("status"), "the later store's status")
    flow.edit(steps)
    assert "no ArtifactStore claim" in flow.wait_for_step("read", reason="ArtifactStoreNotFound")["message"]
    store = namespace.create(ARTIFACT_STORE, "claim", spec={"claimName": "shared"})
    assert text_of(flow, "read") == "ran"
    assert store["metadata"]["uid"] in place_of(flow, "read") and place_of(flow, "write") == old_place


def test_a_store_without_its_claim_says_so_and_so_does_the_step(namespace):
    namespace.create(ARTIFACT_STORE, "default", spec={"claimName": "absent"})
    flow = namespace.submit([WRITE])
    assert "absent" in flow.wait_for_step("write", reason="ArtifactStoreNotReady")["message"]
    status = until(lambda: namespace.items(ARTIFACT_STORE)[0].get("status"), "the store's status")
    assert [(each["status"], each["reason"]) for each in status["conditions"]] == [("False", "ClaimNotFound")]
    assert namespace.items(CLAIM) == []
    namespace.api.delete(namespace.path(ARTIFACT_STORE))


def test_a_pod_that_cannot_reach_the_claims_node_or_pull_the_helper_names_the_remedy(namespace):
    flow = namespace.submit([WRITE])
    pod = JobPod(namespace, flow.job("write"))
    pod.report(conditions=[{"type": "PodScheduled", "status": "False",
                            "message": "0/2 nodes are available: 1 node(s) didn't match pod affinity rules"}])
    assert "ReadWriteMany claim or in a bucket" in flow.wait_for_step("write", reason="Unschedulable")["message"]
    pod.report(conditions=[], initContainerStatuses=[{
        "name": "jobflow-prepare", "image": "jobflow-operator:1", "imageID": "", "ready": False, "restartCount": 0,
        "state": {"waiting": {"reason": "ErrImagePull", "message": "not found"}}}])
    message = flow.wait_for_step("write", reason="ImagePullBackOff")["message"]
    assert all(words in message for words in ("jobflow-operator:1", "make image", "kind load", "--helper-image"))
