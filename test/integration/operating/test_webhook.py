"""The webhook, as kubectl meets it through the real API server."""

import base64
import http.client
import json
import socket
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

from cluster.api import CRON_JOB_FLOW, JOB_FLOW, JOB_FLOW_TEMPLATE, JOB_KIND, JOB_TEMPLATE, VOLCANO_JOB, Json, Resource
from cluster.control_plane import ControlPlane
from cluster.operator_process import OPERATOR_NAME, SYSTEM_NAMESPACE
from cluster.paths import CHART, MANIFESTS
from cluster.ports import reserve_port
from cluster.waiting import PATIENCE, until
from integration.support.audit import OPERATOR_USER
from integration.support.builders import CHANGED, IMAGE, batch_job, graph, patched, task
from integration.support.flow import Flow
from integration.support.namespace import Namespace
from integration.support.operators import Operators

CONFIGURATION = Resource("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")
SECRET = Resource("v1", "Secret")
SERVICE_HOST = f"jobflow-webhook.{SYSTEM_NAMESPACE}.svc"
PIPELINE = "a b:a c:b"
DRY_RUN = "--dry-run=server"


def flow_object(steps: list[Json], name: str = "flow", **spec: Any) -> Json:
    return JOB_FLOW.new(name, spec={"flows": steps, **spec})


def apply(namespace: Namespace, resource: Json, *flags: str) -> subprocess.CompletedProcess[str]:
    return namespace.kubectl("apply", "--filename=-", *flags, stdin=json.dumps(resource), check=False)


def warnings(done: subprocess.CompletedProcess[str]) -> list[str]:
    assert done.returncode == 0, done.stderr
    return [line.removeprefix("Warning: ") for line in done.stderr.splitlines()]


def refusal(done: subprocess.CompletedProcess[str]) -> str:
    assert done.returncode != 0, done.stdout
    return done.stderr


def wait_until_consulted(namespace: Namespace) -> None:
    """A webhook that the API server cannot reach or trust is ignored, so only a refusal proves that it answers."""
    until(lambda: "Duplicate value" in apply(namespace, flow_object(graph("a a"), "trial"), DRY_RUN).stderr,
          "the API server to consult the webhook")


def start_pipeline(namespace: Namespace, **spec: Any) -> Flow:
    """With a finished and b running."""
    namespace.define_missing(graph(PIPELINE))
    warnings(apply(namespace, flow_object(graph(PIPELINE), **spec)))
    flow = namespace.flow("flow")
    flow.finish("a")
    flow.run("b")
    flow.wait_for_states(a="Succeeded", b="Running")
    return flow


class MountedWebhook:
    """The shipped configuration again, for one namespace, with a loopback URL and a certificate from a folder."""

    def __init__(self, namespace: Namespace, operators: Operators, folder: Path) -> None:
        self.port = reserve_port()
        self._namespace = namespace
        self._operators = operators
        self._folder = folder
        namespace.api.create(CONFIGURATION.path(), CONFIGURATION.new(namespace.name))
        self.renew_certificate()

    def renew_certificate(self) -> None:
        """From now on, the API server trusts only the new one."""
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                        "-nodes", "-subj", "/CN=webhook", "-addext", "subjectAltName=IP:127.0.0.1",
                        "-keyout", "tls.key", "-out", "tls.crt"], cwd=self._folder, check=True, capture_output=True)
        bundle = base64.b64encode((self._folder / "tls.crt").read_bytes()).decode()
        hooks = self._namespace.api.get(CONFIGURATION.path(name=OPERATOR_NAME))["webhooks"]
        for hook in hooks:
            url = f"https://127.0.0.1:{self.port}{hook['clientConfig']['service']['path']}"
            hook.update(clientConfig={"url": url, "caBundle": bundle}, timeoutSeconds=30,
                        namespaceSelector={"matchLabels": {"kubernetes.io/metadata.name": self._namespace.name}})
        self._namespace.api.patch(CONFIGURATION.path(name=self._namespace.name), {"webhooks": hooks})

    def start(self) -> None:
        self.process = self._operators.start_ready(f"--webhook-port={self.port}", f"--webhook-cert-dir={self._folder}")
        wait_until_consulted(self._namespace)

    def connect(self) -> http.client.HTTPSConnection:
        trust = ssl.create_default_context(cafile=self._folder / "tls.crt")
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=PATIENCE)

    def post(self, body: bytes, length: int | None = None) -> int:
        with closing(self.connect()) as link:
            link.request("POST", "/validate/jobflows?timeout=5s", body, {"Content-Length": str(length or len(body))})
            return link.getresponse().status


@pytest.fixture
def webhook(namespace: Namespace, operators: Operators, tmp_path: Path) -> Iterator[MountedWebhook]:
    webhook = MountedWebhook(namespace, operators, tmp_path)
    webhook.start()
    yield webhook
    namespace.api.delete(CONFIGURATION.path(name=namespace.name))


def test_a_bad_flow_or_template_is_refused_with_every_error(namespace, webhook):
    job = {**batch_job(parallelism=2), "metadata": {"annotations": {"kueue.x-k8s.io/job-min-parallelism": "2"}}}
    bad = flow_object(graph("a:b b:a c:prep", c={"job": job}), topologyConstraint={"packDomain": "zone"})
    assert [line.strip() for line in refusal(apply(namespace, bad)).splitlines()] == [
        'The JobFlow "flow" is invalid:',
        "* spec.flows[2].job.metadata.annotations[kueue.x-k8s.io/job-min-parallelism]: "
        'Invalid value: "2": must be an integer from 1 to 1',
        '* spec.flows[2].dependsOn.targets[0]: Not found: "prep"',
        '* spec.flows[0].dependsOn.targets[0]: Invalid value: "b": forms a cycle: a -> b -> a',
        '* spec.topologyConstraint.packDomain: Invalid value: "zone": the operator runs without --topology-levels']
    twins = JOB_TEMPLATE.new("twins", spec={"tasks": [task(), task()]})
    assert 'spec.tasks[1].name: Duplicate value: "work"' in refusal(apply(namespace, twins))
    mistyped = flow_object(graph("a", a=patched(env=[{"name": "LR", "value": 1e-4}])))
    assert "containers[0].env[0].value: Invalid value: 0.0001: must be a string" in refusal(apply(namespace, mistyped))
    assert namespace.items(JOB_FLOW) + namespace.items(JOB_TEMPLATE) == []


def test_flow_templates_are_judged_and_a_preview_stops_at_a_sub_flow(namespace, webhook):
    def template(steps: list[Json]) -> Json:
        return JOB_FLOW_TEMPLATE.new("etl", spec={"flows": steps, "requiredParams": ["n"]})

    def call(count: int) -> list[Json]:
        return [{"name": "call", "flow": {"template": "etl", "params": {"n": count}}}]

    assert 'spec.flows[0].dependsOn.targets[0]: Not found: "b"' in refusal(apply(namespace, template(graph("a:b"))))
    assert warnings(apply(namespace, flow_object(call(1)), DRY_RUN)) == [
        'JobFlowTemplate "etl" was not found; step call cannot start without it']
    assert warnings(apply(namespace, template(graph("a", a={"forEach": {"count": "$(params.n)"}})))) == [
        'JobTemplate "a" was not found; step a cannot start without it']
    namespace.define("a")
    cron = CRON_JOB_FLOW.new("cron", spec={"schedule": "@every 1s", "concurrencyPolicy": "Forbid",
                                           "flowTemplate": {"spec": {"flows": call(1)}}})
    until(lambda: not warnings(apply(namespace, cron, DRY_RUN)), "the template to be known")
    apply(namespace, cron)
    (job,) = until(lambda: namespace.items(VOLCANO_JOB), "the job of the schedule's sub-flow")
    child = namespace.flow(job["metadata"]["ownerReferences"][0]["name"])
    parent = namespace.flow(child.get()["spec"]["caller"]["root"])
    child.run("a")
    parent.wait_for_states(call="Running")

    def edit(flow: Flow, **spec: Any) -> list[str]:
        return warnings(namespace.kubectl("patch", f"jobflow/{flow.name}", "--type=merge", DRY_RUN,
                                          f"--patch={json.dumps({'spec': spec})}"))

    assert "stops at the first level of sub-flows" in edit(parent, flows=call(2))[-1]
    assert edit(child, params={"n": 2}) == []


def test_a_step_is_held_against_its_kind_and_many_jobs_are_a_warning(namespace, webhook):
    job = {"apiVersion": "trainer.kubeflow.org/v1alpha1", "kind": "TrainJob", "spec": {"x": 1}}
    step: Json = {"name": "a", "job": job}
    with_env = flow_object([{**step, "env": {"A": "1"}}])
    # The operator is ready without the list of JobKinds, and warns only once it has that.
    until(lambda: warnings(apply(namespace, with_env, DRY_RUN)), "the JobKinds to be listed")
    assert "There is no JobKind trainjobs.trainer.kubeflow.org" in warnings(apply(namespace, with_env))[0]
    # The operator lists the jobs as soon as it knows the kind, so its rights go first.
    kind, _, rights = (CHART / "files" / "kinds" / "trainjob.yaml").read_text().partition("---\n")
    namespace.plane.kubectl("apply", "--filename=-", stdin=rights)
    namespace.wait_for_right(OPERATOR_USER, "list", "trainjobs.trainer.kubeflow.org")
    namespace.plane.kubectl("apply", "--filename=-", stdin=kind)
    # The warning goes before the description is used, so only a refusal proves that the kind is known.
    until(lambda: "spec.env: Forbidden" in apply(namespace, flow_object([step], "new", env={"A": "1"}), DRY_RUN).stderr,
          "the kind to be known")
    assert warnings(apply(namespace, flow_object([step], "new"), DRY_RUN)) == []
    assert not apply(namespace, flow_object(with_env["spec"]["flows"], stop=True)).returncode
    spec = {"flows": [{**step, "outputs": ["x"]}]}
    schedule = {"schedule": "@yearly", "flowTemplate": {"spec": spec}}
    for each in (JOB_FLOW.new("new", spec=spec), JOB_FLOW_TEMPLATE.new("new", spec=spec),
                 CRON_JOB_FLOW.new("new", spec=schedule)):
        assert "spec.flows[0].outputs: Forbidden: the JobKind of TrainJob has no resultTemplate" in refusal(
            apply(namespace, each))
    assert "spec.env: Forbidden" in refusal(apply(namespace, flow_object([step], "new", env={"A": "1"})))
    namespace.api.delete(JOB_KIND.path(name="trainjobs.trainer.kubeflow.org"))

    many = graph("a", a={"container": {"image": IMAGE}, "forEach": {"count": 1000}})
    (warning,) = warnings(apply(namespace, flow_object(many, "many"), DRY_RUN))
    assert "1000 Jobs take 5 minutes" in warning and "runAs: Pod" in warning
    assert warnings(apply(namespace, flow_object(many, "many", runAs="Pod"), DRY_RUN)) == []


def test_a_misspelt_field_is_refused_and_a_missing_template_is_a_warning(namespace, webhook):
    misspelt = flow_object(graph("a", a=patched(imagee="busybox")))
    assert 'imagee: Forbidden: unknown field; did you mean "image"?' in refusal(apply(namespace, misspelt))
    flow = flow_object(graph("a"))
    assert warnings(apply(namespace, flow, DRY_RUN)) == [
        'JobTemplate "a" was not found; step a cannot start without it']
    namespace.define("a")
    until(lambda: warnings(apply(namespace, flow, DRY_RUN)) == [], "the webhook to know the template")


def test_a_restored_flow_comes_back_though_it_breaks_a_rule(namespace, webhook):
    saved = flow_object(graph("a:absent"))
    assert "Not found" in refusal(apply(namespace, saved))
    saved["metadata"]["annotations"] = {"flow.volcano.sh/restored-from": "uid"}
    assert "restored, though invalid" in warnings(apply(namespace, saved))[0]


def test_a_chain_of_5000_steps_is_admitted(namespace, webhook):
    chain = graph("s0 " + " ".join(f"s{number}:s{number - 1}" for number in range(1, 5000)))
    done = apply(namespace, flow_object(chain), DRY_RUN, "--server-side")
    assert warnings(done)[-1] == "and 4995 more templates were not found"


def test_a_dry_run_says_what_an_edit_then_does(namespace, webhook):
    flow = start_pipeline(namespace)
    edit = flow_object(graph(PIPELINE + " x", a=CHANGED, x={"job": batch_job(suspend=True)}))
    preview = ["step b will be cancelled and run again because a reruns",
               "step a will run again because its patch changed", "step x will be added"]
    assert warnings(apply(namespace, edit, DRY_RUN)) == preview
    flow.assert_ran("a b")
    assert flow.is_untouched("b")

    assert warnings(apply(namespace, edit)) == preview
    flow.wait_until_deleted("b")
    flow.finish("a", attempt=2)
    flow.assert_ran("a a b b x")


def test_reject_refuses_an_edit_that_would_rerun_work(namespace, webhook):
    flow = start_pipeline(namespace, updatePolicy="Reject")
    message = refusal(apply(namespace, flow_object(graph(PIPELINE, a=CHANGED), updatePolicy="Reject")))
    assert "spec.flows[0]: Forbidden: updatePolicy is Reject, and this would rerun step a" in message
    assert "spec.flows[1]: Forbidden: updatePolicy is Reject, and this would cancel and rerun step b" in message
    assert warnings(apply(namespace, flow_object(graph(PIPELINE, c=CHANGED), updatePolicy="Reject"))) == []
    flow.assert_ran("a b")


def test_the_queue_changes_only_while_the_flow_is_suspended(namespace, webhook):
    flow = namespace.submit(graph("a"))
    label = ("label", "jobflow", "flow", "kueue.x-k8s.io/queue-name=gpu")
    assert "may change only while the flow is suspended" in refusal(namespace.kubectl(*label, check=False))
    flow.edit(suspend=True)
    assert warnings(namespace.kubectl(*label, check=False)) == []


def test_with_the_webhook_down_nobody_is_locked_out_and_nothing_invalid_runs(namespace, operators, webhook):
    operators.kill(webhook.process)
    namespace.define_missing(graph("a b"))
    assert warnings(apply(namespace, flow_object(graph("a b:gone")))) == []
    webhook.start()
    flow = namespace.flow("flow")
    error = 'spec.flows[1].dependsOn.targets[0]: Not found: "gone"'
    assert error in flow.wait_for_condition("Planned", "False")["message"]
    flow.assert_ran("")

    assert warnings(namespace.kubectl("label", "jobflow", "flow", "team=a")) == []
    assert warnings(apply(namespace, flow_object(graph("a b:gone"), suspend=True))) == [
        f"the flow is still invalid: {error}"]
    warnings(apply(namespace, flow_object(graph("a b:a"))))
    flow.assert_ran("a")


def test_a_mounted_certificate_is_reloaded(namespace, webhook):
    def serves_the_new_certificate() -> bool:
        try:
            return webhook.post(b"{}") == 400
        except ssl.SSLCertVerificationError:
            return False

    webhook.renew_certificate()
    until(serves_the_new_certificate, "the new certificate")
    wait_until_consulted(namespace)


def test_bad_requests_are_refused_and_hold_up_no_other(namespace, webhook):
    with closing(webhook.connect()) as stalled:
        stalled.request("POST", "/validate/jobflows", b"{", {"Content-Length": "100"})
        assert webhook.post(b'{"request":') == 400
        assert webhook.post(b"[" * (8 << 20)) == 400
        assert webhook.post(b"", length=(8 << 20) + 1) == 413
        wait_until_consulted(namespace)


class TestSelfMadeCertificate:
    """It names the Service, so here the API server has to reach the webhook through that."""

    @pytest.fixture
    def port(self) -> int:
        return reserve_port()

    @pytest.fixture
    def plane(self, port: int) -> Iterator[ControlPlane]:
        # Endpoints may not be on loopback, but a Service may stand for localhost. It is made so before it is
        # installed, so that there is never a Service IP to dial.
        with ControlPlane(["--enable-aggregator-routing=false"]) as plane:
            shipped = json.loads(plane.kubectl("apply", "--kustomize", MANIFESTS / "default", "--dry-run=client",
                                               "--output=json").stdout)
            for item in shipped["items"]:
                if item["kind"] == "Service":
                    item["spec"] = {"type": "ExternalName", "externalName": "localhost"}
                for hook in item.get("webhooks", []):
                    hook["clientConfig"]["service"]["port"] = port
            (plane.folder / "install.json").write_text(json.dumps(shipped))
            plane.install(plane.folder / "install.json")
            yield plane

    def test_replicas_share_it_and_the_api_server_trusts_it(self, namespace, operators, port):
        standby_port = reserve_port()
        leader = operators.start_ready("--leader-elect", f"--webhook-port={port}")
        operators.start_ready("--leader-elect", f"--webhook-port={standby_port}")
        wait_until_consulted(namespace)

        secret = namespace.api.get(SECRET.path(SYSTEM_NAMESPACE, "jobflow-webhook-cert"))["data"]
        for hook in namespace.api.get(CONFIGURATION.path(name=OPERATOR_NAME))["webhooks"]:
            assert hook["clientConfig"]["caBundle"] == secret["ca.crt"]
        trust = ssl.create_default_context(cadata=base64.b64decode(secret["ca.crt"]).decode())
        with trust.wrap_socket(socket.create_connection(("127.0.0.1", standby_port)),
                               server_hostname=SERVICE_HOST) as link:
            assert link.getpeercert(True) == ssl.PEM_cert_to_DER_cert(base64.b64decode(secret["tls.crt"]).decode())

        # A replica that does not lead answers too.
        operators.kill(leader)
        operators.start_ready("--leader-elect", f"--webhook-port={port}")
        wait_until_consulted(namespace)
