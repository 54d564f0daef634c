"""kubectl jobflow cp, and what the other commands say of artifacts, on a node that runs the real helper."""

import json
import os
import shutil
import signal

import pytest

from cluster import binaries
from cluster.api import ARTIFACT_STORE, CLAIM, POD, SECRET
from cluster.bucket_server import BUCKET, BucketServer
from cluster.process_node.launch import why_no_sandbox
from cluster.process_node.node import ProcessNode
from cluster.waiting import until
from integration.support.builders import IMAGE, name_of
from integration.support.plugin import Plugin, flow_file

pytestmark = [pytest.mark.install("native"), pytest.mark.skipif(bool(why_no_sandbox()), reason="it runs commands")]

SCRIPT = """cd /out; mkdir empty; printf %s "$RATE" > 'odd: name'; ln -s /etc link; seq 200000 > big; chmod +x big
seq 2000 > /tmp/list; echo trained"""
TRAIN = {"name": "train", "container": {"image": IMAGE}, "script": SCRIPT, "env": {"RATE": "$(params.rate)"},
         "artifacts": {"model": "/out"}, "outputFiles": {"list": "/tmp/list"}, "cache": {"maxAge": "1h"}}
SWEEP = {"name": "sweep", "container": {"image": IMAGE}, "script": 'printf %s "$SIZE" > /out/size',
         "env": {"SIZE": "$(item.size)"}, "artifacts": {"part": "/out"},
         "forEach": {"matrix": {"size": ["a:b", "../c"]}}}


def download_pods(namespace):
    return [pod for pod in namespace.items(POD) if name_of(pod).startswith("jobflow-cp-")]


def check_model(folder, rate):
    assert sorted(os.listdir(folder)) == ["big", "empty", "link", "odd: name"]
    assert (folder / "big").read_text().split() == [str(number + 1) for number in range(200000)]
    assert os.access(folder / "big", os.X_OK) and os.readlink(folder / "link") == "/etc"
    assert (folder / "odd: name").read_text() == rate


def test_artifacts_on_the_flows_claim_are_listed_planned_and_copied(namespace, operators, tmp_path):
    operators.start("--helper-image=helper:own")
    plugin = Plugin(namespace)
    with ProcessNode(namespace.plane, namespace.name) as node:
        flow = namespace.submit([TRAIN, SWEEP], params={"rate": "1"})
        flow.wait_for_phase("Succeed")
        place = flow.steps()["train"]["artifacts"]["model"]
        train = next(step for step in plugin.json("get", "flow")["steps"] if step["name"] == "train")
        assert (train["artifacts"], list(train["outputs"]), train["script"]) == ({"model": place}, ["list"], SCRIPT)
        assert ["train:model", place] in [line.split() for line in plugin.run("get", "flow").stdout.splitlines()]
        assert plugin.run("get", "flow", "sweep").stdout.count("]:part ") == 2
        assert plugin.run("logs", "flow", "train", "--tail=1").stdout == "trained\n"

        shown = plugin.on_terminal("cp", "flow", "train:model", str(tmp_path / "model"))
        assert "Waiting for pod jobflow-cp-" in shown and "\x1b[Kcopied 2 files (1.2 MiB)" in shown
        check_model(tmp_path / "model", "1")
        plugin.run("cp", "flow", "sweep:part", str(tmp_path / "all"))
        assert {path.parent.name: path.read_text() for path in tmp_path.glob("all/*/size")} == {
            "size=a%3Ab": "a:b", "size=..%2Fc": "../c"}
        plugin.run("cp", "flow", "sweep[size=a:b]:part", str(tmp_path / "one"))
        assert (tmp_path / "one" / "size").read_text() == "a:b"

        for artifact, folder, cause in (("train", "new", "write STEP:ARTIFACT"), ("train:x", "new", "it has model"),
                                        ("train:model", "one", "not an empty folder")):
            assert cause in plugin.error("cp", "flow", artifact, str(tmp_path / folder))

        assert "replaces artifact model" in plugin.run("set", "flow", "rate=2").stdout
        flow.wait_for_step("train", attempt=2, state="Succeeded")
        assert "cached, so it needs no job" in plugin.run("set", "flow", "rate=1", "--dry-run").stdout

        claim, path = flow.steps()["train"]["artifacts"]["model"].removeprefix("pvc://").split("/", 1)
        shutil.rmtree(node.volumes.claim_folder(namespace.name, claim) / path)
        assert "is lost; rerun step train" in plugin.error("cp", "flow", "train:model", str(tmp_path / "new"))
        until(lambda: not download_pods(namespace), "the pods of cp to go")

    # Without a node, the pod never starts.
    assert "not started in time" in plugin.error("cp", "flow", "sweep:part", str(tmp_path / "new"), "--timeout=1ms")
    with plugin.started("cp", "flow", "sweep:part", str(tmp_path / "new")) as copying:
        pod, = until(lambda: download_pods(namespace), "the pod of cp")
        owner, = pod["metadata"]["ownerReferences"]
        assert (owner["uid"], owner.get("controller")) == (flow.uid, None)
        assert pod["spec"]["containers"][0]["image"] == "helper:own"
        copying.send(signal.SIGINT)
        assert copying.wait() == 1 and "interrupted" in copying.log()
    assert download_pods(namespace) == [] and sorted(os.listdir(tmp_path)) == ["all", "model", "one"]


def test_plan_takes_a_store_among_the_files_and_finds_the_results_of_its_other_flows(namespace, operator):
    plugin = Plugin(namespace)
    namespace.create(CLAIM, "data", spec={"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": 1}}})
    store = json.dumps(ARTIFACT_STORE.new("shared", spec={"claimName": "data"}))
    flow = flow_file([TRAIN], "second", params={"rate": "1"}, artifactStore="shared")
    assert "there is no ArtifactStore shared" in plugin.run("plan", "-f", "-", stdin=flow).stderr
    planned = plugin.run("plan", "-f", "-", stdin=f"{flow}\n---\n{store}")
    assert "/shared will be created" in planned.stdout and planned.stderr == ""
    assert "1 JobFlow, 1 ArtifactStore and" in plugin.run("lint", "-f", "-", stdin=f"{flow}\n---\n{store}").stdout

    namespace.api.create(namespace.path(ARTIFACT_STORE), json.loads(store))
    with ProcessNode(namespace.plane, namespace.name):
        namespace.submit([TRAIN], params={"rate": "1"}, artifactStore="shared").wait_for_phase("Succeed")
    until(lambda: "cached, so" in plugin.run("plan", "-f", "-", stdin=flow).stdout, "the plan to find the result")


@pytest.mark.release_only
@pytest.mark.skipif(not binaries.is_installed("weed"), reason="it needs an S3 server")
def test_cp_reads_from_a_bucket(namespace, operator, tmp_path):
    with BucketServer() as bucket, ProcessNode(namespace.plane, namespace.name):
        namespace.create(SECRET, "keys", stringData=bucket.keys)
        namespace.create(ARTIFACT_STORE, "default", spec={
            "bucket": {"url": f"s3://{BUCKET}/cp", "endpoint": bucket.endpoint, "secretName": "keys"}})
        namespace.submit([TRAIN], params={"rate": "1"}).wait_for_phase("Succeed")
        Plugin(namespace).run("cp", "flow", "train:model", str(tmp_path / "model"))
        check_model(tmp_path / "model", "1")
        assert Plugin(namespace).run("logs", "flow", "train").stdout == "trained\n"
