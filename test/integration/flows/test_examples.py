"""Every file of manifests/examples runs as its comment says, on the real Job controller and the demo's node."""

import re
import subprocess

import pytest

from cluster import binaries
from cluster.api import JOB_FLOW, JOB_KIND, Resource
from cluster.paths import CHART, EXAMPLES, ROOT
from cluster.process_node.launch import why_no_sandbox
from cluster.process_node.node import ProcessNode
from cluster.simulated_node import SimulatedNode
from cluster.waiting import until
from integration.support.audit import OPERATOR_USER
from integration.support.plugin import Plugin

pytestmark = [pytest.mark.install("native"), pytest.mark.usefixtures("operator", "node")]

TRAINING = "training-pipeline.yaml"
NIGHTLY = "nightly-etl.yaml"
RELEASE = "release-with-approval.yaml"
TUNE, STORE, REGIONS, PYTORCH = "tune.yaml", "stores/shared-store.yaml", "regions.yaml", "kinds/pytorch.yaml"
OUTPUTS = {"sweep.yaml": ("pick", {"accuracy": "0.88"}), "map-reduce.yaml": ("sum", {"words": "8"}),
           "count-and-report.yaml": ("count", {"words": "6"}), STORE: ("summarise", {"answers": "1000"})}
OUTCOMES = {
    "sweep.yaml": ("sweep", "Succeed", "train score " * 4 + "pick"),
    "map-reduce.yaml": ("word-count", "Succeed", "split count count count sum"),
    RELEASE: ("release", "Succeed", "build publish report"),
    TRAINING: ("training", "Succeed", "prepare train-small train-large evaluate"),
    "server-and-client.yaml": ("load-test", "Succeed", "server client"),
    "cleanup-after-failure.yaml": ("migration", "Failed", "snapshot migrate migrate alert clean-up"),
    "count-and-report.yaml": ("essay", "Succeed", "count report"),
    "one-at-a-time.yaml": ("imports", "Succeed", "import import import"),
    STORE: ("survey", "Succeed", "download summarise"),
}


@pytest.fixture
def node(plane, namespace):
    """As in `make cluster`."""
    if why_no_sandbox():
        with SimulatedNode(plane.api, namespace.name):
            yield
    else:
        with ProcessNode(plane, namespace.name):
            yield


@pytest.mark.parametrize("file", sorted({str(path.relative_to(EXAMPLES)) for path in EXAMPLES.rglob("*.yaml")}
                                        - {NIGHTLY, TUNE, REGIONS, PYTORCH}))
def test_the_example_runs(namespace, file):
    if file in (TRAINING, *OUTPUTS) and why_no_sandbox():
        pytest.skip("the simulated node writes no outputs")
    name, phase, steps = OUTCOMES[file]
    namespace.kubectl("apply", "--filename", EXAMPLES / file)
    flow = namespace.flow(name)
    if file == RELEASE:
        flow.wait_for_step("publish", reason="WaitingForApproval")
        Plugin(namespace).run("approve", name)
    flow.wait_for_phase(phase, seconds=90)
    flow.assert_ran(steps)
    if file in OUTPUTS:
        flow.wait_for_step(OUTPUTS[file][0], outputs=OUTPUTS[file][1])
    if file == STORE:
        assert "Reused from step download of flow survey" in Plugin(namespace).run("run", "--from", name, "-w").stdout
    if file == TRAINING:
        Plugin(namespace).run("set", name, "large-rate=0.001")
        flow.job("publish")
        flow.wait_for_phase("Succeed", seconds=90)
        flow.assert_ran(f"{steps} train-large evaluate publish")
        assert "large model, trained at rate 0.001" in Plugin(namespace).run("logs", name, "publish").stdout


@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no files")
def test_undoing_an_edit_brings_the_first_model_back(namespace):
    namespace.kubectl("apply", "--filename", EXAMPLES / TUNE)
    plugin = Plugin(namespace)
    plugin.run("get", "tune", "--watch")
    for edit, rate in ((["set", "tune", "rate=0.01"], "0.01"), (["undo", "tune"], "0.1")):
        plugin.run(*edit)
        plugin.run("get", "tune", "--watch")
        assert plugin.run("logs", "tune", "publish").stdout == f"a model trained at rate {rate}\n"
    namespace.flow("tune").assert_ran("train publish train publish publish")


@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no files")
def test_a_new_format_loads_each_region_again_and_extracts_none(namespace):
    namespace.kubectl("apply", "--filename", EXAMPLES / REGIONS)
    plugin = Plugin(namespace)
    plugin.run("get", "regions", "--watch")
    plugin.run("set", "regions", "format=parquet")
    plugin.run("get", "regions", "--watch")
    assert re.findall(r"orders of \w+ as \w+", plugin.run("logs", "regions", "report").stdout) == [
        f"orders of {region} as parquet" for region in ("ap", "eu", "us")]
    children = [flow for flow in namespace.items(JOB_FLOW) if flow["metadata"]["name"] != "regions"]
    assert [{step["name"]: step["attempt"] for step in child["status"]["steps"]}
            for child in children] == [{"extract": 1, "count": 1, "convert": 2, "load": 2}] * 3


@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no logs")
def test_logs_takes_an_item_by_some_of_its_values(namespace):
    namespace.kubectl("apply", "--filename", EXAMPLES / "sweep.yaml")
    namespace.flow("sweep").wait_for_states(train="Succeeded")
    assert Plugin(namespace).run("logs", "sweep", "train[size=large,rate=0.1]").stdout == "training a large model\n"
    assert "fits 2 items" in Plugin(namespace).error("logs", "sweep", "train[size=large]")


@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no outputs")
def test_the_second_night_reuses_the_reference_data(namespace):
    namespace.kubectl("apply", "--filename", EXAMPLES / NIGHTLY)
    for day in ("2026-01-01", "2026-01-02"):
        Plugin(namespace).run("backfill", "nightly-etl", "--from", day, "--to", day)
    namespace.flow("nightly-etl-1767231000").assert_ran("reference extract load")
    namespace.flow("nightly-etl-1767317400").assert_ran("extract load")


@pytest.mark.install("volcano")
@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no outputs")
def test_the_pytorch_job_gets_the_rate_and_ends_the_flow(namespace):
    """The test plays Kubeflow's controller."""
    kind = Resource("kubeflow.org/v1", "PyTorchJob")
    namespace.kubectl("apply", "--filename", CHART / "files/kinds/pytorchjob.yaml")
    try:
        namespace.wait_for_right(OPERATOR_USER, "list", "pytorchjobs.kubeflow.org")
        namespace.kubectl("apply", "--filename", EXAMPLES / PYTORCH)
        (job,) = until(lambda: namespace.items(kind), "the PyTorchJob")
        assert [role["template"]["spec"]["containers"][0]["env"]
                for role in job["spec"]["pytorchReplicaSpecs"].values()] == [[{"name": "RATE", "value": "0.01"}]] * 2
        namespace.api.patch(f"{namespace.path(kind, job['metadata']['name'])}/status",
                            {"status": {"conditions": [{"type": "Succeeded", "status": "True"}]}})
        namespace.flow("distributed").wait_for_phase("Succeed")
    finally:
        namespace.api.delete(JOB_KIND.path(name="pytorchjobs.kubeflow.org"))


def follow_tutorial(page, namespace, folder):
    """Runs the page's commands, and returns what they print."""
    script = "".join(re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/tutorial" / page).read_text(),
                                re.MULTILINE | re.DOTALL))
    # A reader is slower than the operator, which has therefore planned the last edit by the time of a `set`.
    kubectl = f"""kubectl() {{
      if [ "$2" = set ]; then kubectl wait "jobflow/$3" --for=condition=Planned >&2; fi
      {binaries.find("kubectl")} "$@" --namespace={namespace.name}
    }}
    """
    return subprocess.run(["bash", "-ec", kubectl + script], cwd=folder, env=namespace.plane.environment(),
                          check=True, text=True, stdout=subprocess.PIPE, timeout=180).stdout


@pytest.mark.release_only
@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no outputs")
def test_the_first_tutorial(namespace, tmp_path):
    said = follow_tutorial("first-flow.md", namespace, tmp_path)
    assert all(words in said for words in ("read 6000 rows", "1 to add, 0 to rerun", "checking rows-6000",
                                           "1 item added, 2 kept", '"model":"large.bin"', "4 to rerun"))
    assert [len(namespace.flow("tutorial").attempts(step)) for step in ("prepare", "check", "train")] == [1, 2, 3]


@pytest.mark.release_only
@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no files")
def test_the_second_tutorial(namespace, tmp_path):
    said = follow_tutorial("files-and-undo.md", namespace, tmp_path)
    assert re.findall("roses are .*", said, re.IGNORECASE) == ["ROSES ARE RED", "ROSES ARE WHITE", "roses are red"]
    namespace.flow("poem").assert_ran("write shout write shout shout")


def test_the_failed_migration_resumes_once_it_is_fixed(namespace):
    text = (EXAMPLES / "cleanup-after-failure.yaml").read_text()
    namespace.kubectl("apply", "--filename=-", stdin=text)
    flow = namespace.flow("migration")
    flow.wait_for_phase("Failed", seconds=90)
    namespace.kubectl("apply", "--filename=-", stdin=text.replace("exit 1", "exit 0"))
    flow.wait_for_phase("Succeed", seconds=90)
    assert (len(flow.attempts("snapshot")), len(flow.attempts("publish"))) == (1, 1)
