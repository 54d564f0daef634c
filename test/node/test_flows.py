"""Flows whose steps are real containers."""

import time

from cluster.api import POD, SERVICE, Json
from cluster.paths import EXAMPLES
from cluster.waiting import until
from integration.support.builders import IMAGE, batch_job, graph, waits
from integration.support.plugin import Plugin
from integration.support.pods import log_of, pod_of, wait_for_container, wait_for_log
from node.gate import WAIT_FOR_GATE, open_gate
from node.stores import offer_volume


def test_the_training_example_follows_an_edit_in_mid_run(namespace):
    offer_volume(namespace, "training")
    example = (EXAMPLES / "training-pipeline.yaml").read_text()
    held = example.replace("sleep 10", WAIT_FOR_GATE)
    namespace.kubectl("apply", "--filename=-", stdin=held)
    flow = namespace.flow("training")
    small, large = (pod_of(namespace, flow.job(step)) for step in ("train-small", "train-large"))
    wait_for_log(namespace, small, "training the small model at rate 0.1\n")
    wait_for_log(namespace, large, "training the large model at rate 0.01\n")

    Plugin(namespace).run("set", "training", "large-rate=0.001")
    large = pod_of(namespace, flow.job("train-large", 2))
    wait_for_log(namespace, large, "training the large model at rate 0.001\n")
    open_gate(namespace, small)
    open_gate(namespace, large)

    flow.wait_for_phase("Succeed")
    flow.assert_ran("prepare train-small train-large train-large evaluate publish")
    assert Plugin(namespace).run("logs", "training", "evaluate").stdout == "comparing 0.81 with 0.94\n"


def test_a_value_passes_through_containers_as_text(namespace):
    text = """$(HOME) costs $$5, or $$(HOME); it's "quoted" and 'quoted' $"""

    def shell(script: str, *args: str) -> Json:
        return {"image": IMAGE, "command": ["sh", "-c", script, "sh"], "args": list(args)}

    # The kubelet expands only the variables that a pod declares, and in env only the earlier ones.
    home = {"HOME": "/expanded"}
    output = "$(steps.write.outputs.text)"
    write = {"container": shell('printf "text=%s\\n" "$TEXT" >"$JOBFLOW_OUTPUTS"'),
             "env": {**home, "TEXT": "$(params.text)"}, "outputs": ["text"]}
    read = {"container": shell('printf "%s\\n" "$TEXT" "$1"', output), "env": {**home, "TEXT": output}}
    flow = namespace.submit(graph("write read", write=write, read=read), params={"text": text})

    flow.wait_for_phase("Succeed")
    assert Plugin(namespace).run("logs", "flow", "read").stdout == f"{text}\n{text}\n"


def test_an_http_probe_holds_a_step_until_the_server_answers(namespace):
    server = batch_job(f"echo up; {WAIT_FOR_GATE}; echo hello >/tmp/index.html; exec httpd -f -p 8000 -h /tmp")
    server["spec"]["template"]["metadata"] = {"labels": {"app": "server"}}
    server["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 1
    namespace.create(SERVICE, "server", spec={"selector": {"app": "server"}, "ports": [{"port": 8000}]})
    client = {"job": batch_job("wget -qO- http://$SERVER_SERVICE_HOST:8000/"),
              **waits(probe={"httpGetList": [{"port": 8000, "path": "/"}]})}
    flow = namespace.submit(graph("server client:server", server={"job": server}, client=client),
                            successPolicy={"targets": ["client"]})
    pod = pod_of(namespace, flow.job("server"))
    wait_for_log(namespace, pod, "up")
    flow.wait_for_states(server="Running")
    flow.wait_for_step("client", reason="WaitingForProbe")
    # Long enough for several probes to fail.
    time.sleep(10)
    flow.assert_ran("server")

    open_gate(namespace, pod)
    flow.wait_for_phase("Succeed")
    assert Plugin(namespace).run("logs", "flow", "client").stdout == "hello\n"
    until(lambda: not namespace.api.find(namespace.path(POD, pod)), "the server to be stopped")


def test_logs_follows_a_container_to_its_end(namespace):
    flow = namespace.submit(graph("a", a={"job": batch_job(f"echo first; {WAIT_FOR_GATE}; echo second >&2")}))
    plugin = Plugin(namespace)
    with plugin.started("logs", "flow", "a", "--follow") as logs:
        until(lambda: "first\n" in logs.log(), "the first line")
        open_gate(namespace, pod_of(namespace, flow.job("a")))
        assert logs.wait() == 0
        assert logs.log().endswith("first\nsecond\n")
    assert plugin.run("logs", "flow", "a", "--tail=1").stdout == "second\n"


def test_a_cancelled_container_has_stopped_before_its_replacement_starts(namespace):
    def step(script: str) -> list[Json]:
        """Both attempts write to one folder of the node, which shows their order without a clock."""
        job = batch_job(script)
        pod = job["spec"]["template"]["spec"]
        pod["volumes"] = [{"name": "node", "hostPath": {"path": f"/tmp/{namespace.name}", "type": "DirectoryOrCreate"}}]
        pod["containers"][0]["volumeMounts"] = [{"name": "node", "mountPath": "/node"}]
        pod["terminationGracePeriodSeconds"] = 600
        return graph("a", a={"job": job})

    slow_to_stop = f"trap 'echo stopping; {WAIT_FOR_GATE}; echo old ends >>/node/order; exit 1' TERM"
    flow = namespace.submit(step(f"{slow_to_stop}; echo up; while :; do sleep 1; done"))
    old = pod_of(namespace, flow.job("a"))
    wait_for_log(namespace, old, "up")

    flow.edit(step("echo new begins >>/node/order; cat /node/order"))
    wait_for_log(namespace, old, "stopping")
    flow.wait_for_step("a", reason="WaitingForPreviousJob")
    # Long enough for a replacement that did not wait to be created.
    time.sleep(5)
    flow.assert_ran("a")

    open_gate(namespace, old)
    new = pod_of(namespace, flow.job("a", 2))
    wait_for_container(namespace, new, "terminated")
    assert log_of(namespace, new) == "old ends\nnew begins\n"
