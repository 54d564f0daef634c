"""What the shipped admission policies let users write, with no webhook."""

import json
from typing import Any

import pytest
import yaml

from cluster.api import (ARTIFACT_STORE, CRON_JOB_FLOW, JOB_FLOW, JOB_FLOW_TEMPLATE, JOB_TEMPLATE, STEP_RESULT,
                         VOLCANO_JOB, Json, Resource)
from cluster.paths import CRD_FILES
from cluster.waiting import until
from integration.support.builders import CHANGED, IMAGE, batch_job, graph, task
from integration.support.namespace import Namespace
from integration.support.plugin import Plugin

REFUSAL = "takes the right to create jobs"
CONTAINER: Json = {"container": {"image": IMAGE}}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
OPEN_IN_STEP: Json = {
    "name": "a", "template": "t", "dependsOn": {"targets": []}, "approval": "Required", "rerun": 1, "retry": 1,
    "if": [{"value": "$(params.p)", "operator": "In", "values": ["x"]}], "forEach": {"items": [1]},
    "retryPolicy": {"limit": 1}, "timeout": "1h", "pendingTimeout": "1h", "locks": [{"name": "l"}],
    "flow": {"template": "t", "params": {"p": "$(params.p)"}}}
OPEN_IN_FLOW: Json = {
    "flows": [OPEN_IN_STEP], "params": {"p": "x"}, "suspend": True, "stop": True, "timeout": "1h", "parallelism": 1,
    "ttlSecondsAfterFinished": 1, "jobRetainPolicy": "delete", "updatePolicy": "Reject", "templatePolicy": "Follow",
    "retryPolicy": {"limit": 1}, "successPolicy": {"operator": "Any"}, "failurePolicy": {"action": "Cancel"},
    "history": {"keepFor": "1h"}}
GUARDED_IN_BOTH: Json = {"env": {"A": "1"}, "pod": {"serviceAccountName": "admin"}, "labels": {"a": "b"},
                         "annotations": {"a": "b"}, "topologyConstraint": {"packDomain": "zone"}, "runAs": "Pod"}
GUARDED_IN_STEP: Json = {**GUARDED_IN_BOTH, **CONTAINER, **CHANGED, "job": batch_job(), "outputs": ["x"],
                         "cache": {"maxAge": "1h"}, "finally": True, "script": "true",
                         "outputFiles": {"y": "/y"}, "artifacts": {"z": "/z"}, "inputs": {"/in": "$(inputs.a:-)"}}
GUARDED_IN_FLOW: Json = {**GUARDED_IN_BOTH, "workspace": {"mountPath": "/w", "claim": CLAIM}, "managedBy": "a.io/b",
                         "artifactStore": "other", "artifactClaim": CLAIM, "caller": {"root": "r"},
                         "outputs": {"x": "y"}, "artifacts": {"z": "$(steps.a.artifacts.z)"}}


class User:
    """May write flows, templates, schedules and stores, and create jobs of the given API group, and `kinds`."""

    def __init__(self, namespace: Namespace, name: str, job_group: str | None = None,
                 kinds: tuple[str, ...] = ()) -> None:
        self._namespace, self._name = namespace, name
        rbac = "rbac.authorization.k8s.io"
        rules = [{"apiGroups": ["flow.volcano.sh"], "verbs": ["*"],
                  "resources": ["jobflows", "jobtemplates", "jobflowtemplates", "cronjobflows", "artifactstores"]}]
        rules += [{"apiGroups": [job_group], "resources": ["jobs"], "verbs": ["create"]}] if job_group else []
        rules += [{"apiGroups": ["example.com"], "resources": [kind], "verbs": ["create"]} for kind in kinds]
        namespace.create(Resource(f"{rbac}/v1", "Role"), name, rules=rules)
        namespace.create(Resource(f"{rbac}/v1", "RoleBinding"), name, subjects=[{"kind": "User", "name": name}],
                         roleRef={"apiGroup": rbac, "kind": "Role", "name": name})
        until(lambda: not self.tries("get", "jobflows"), "the role to take effect")

    def tries(self, *args: str, stdin: str = "") -> str:
        """The refusal, or an empty text."""
        done = self._namespace.kubectl(*args, f"--as={self._name}", stdin=stdin, check=False)
        return done.stderr if done.returncode else ""

    def creates(self, resource: Resource, **fields: Any) -> str:
        return self.tries("create", "--raw", f"{self._namespace.path(resource)}?dryRun=All", "-f", "-",
                          stdin=json.dumps(resource.new("new", **fields)))

    def patches(self, target: str, **fields: Any) -> str:
        return self.tries("patch", target, "--type=merge", "--patch-file=/dev/stdin", "--dry-run=server",
                          stdin=json.dumps(fields))


@pytest.fixture
def guest(namespace: Namespace) -> User:
    user = User(namespace, "guest")
    until(lambda: REFUSAL in user.creates(JOB_TEMPLATE, spec={"tasks": [task()]}), "the policy to take effect")
    return user


def schedule_of(flow_spec: Json) -> Json:
    return {"schedule": "@yearly", "flowTemplate": {"spec": flow_spec}}


def test_these_tests_know_every_field_of_the_crd():
    (version,) = yaml.safe_load((CRD_FILES / "jobflows.yaml").read_text())["spec"]["versions"]
    fields = version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
    assert fields.keys() == OPEN_IN_FLOW.keys() | GUARDED_IN_FLOW.keys()
    assert fields["flows"]["items"]["properties"].keys() == OPEN_IN_STEP.keys() | GUARDED_IN_STEP.keys()


def test_without_the_right_a_user_may_combine_templates_and_write_nothing_that_runs(guest):
    assert guest.creates(JOB_FLOW, spec=OPEN_IN_FLOW) == ""
    assert guest.creates(CRON_JOB_FLOW, spec={**schedule_of(OPEN_IN_FLOW), "startingDeadlineSeconds": 1}) == ""
    for field, value in GUARDED_IN_STEP.items():
        assert f"{field} of step a {REFUSAL}" in guest.creates(JOB_FLOW, spec={"flows": graph("a", a={field: value})})
    for field, value in GUARDED_IN_FLOW.items():
        assert field in guest.creates(JOB_FLOW, spec={field: value})
    assert REFUSAL in guest.creates(ARTIFACT_STORE, spec={"claimName": "data"})
    # A schedule's CRD keeps unknown fields, so these stand for those of a later release.
    specs: list[Json] = [{"flows": graph("a", a=CONTAINER)}, {"flows": graph("a", a={"later": 1})}, {"later": 1}]
    for spec in specs:
        assert REFUSAL in guest.creates(CRON_JOB_FLOW, spec=schedule_of(spec))


def test_without_the_right_a_user_may_call_a_flow_template_and_give_it_only_parameters(namespace, guest):
    call: Json = {"name": "call", "flow": {"template": "t", "params": {"p": "x"}}}
    assert guest.creates(JOB_FLOW_TEMPLATE, spec={**OPEN_IN_FLOW, "requiredParams": ["q"]}) == ""
    assert REFUSAL in guest.creates(JOB_FLOW_TEMPLATE, spec={"flows": graph("a", a=CONTAINER)})
    for flow in ({"spec": {"flows": []}}, {"template": "t", "inputs": {"in": "x"}}):
        assert f"flow of step a {REFUSAL}" in guest.creates(JOB_FLOW, spec={"flows": graph("a", a={"flow": flow})})
    assert REFUSAL in guest.creates(JOB_FLOW, spec={}, metadata={"annotations": {"flow.volcano.sh/locks": "{}"}})
    assert guest.tries("get", "jobkinds") == "" and "forbidden" in guest.tries("delete", "jobkind/any")

    # What the sub-flow is given could come back in its outputs, and so reach the author's step or a caller.
    own, changed = {"name": "own", **CONTAINER}, {**call, "flow": {"template": "t", "params": {"p": "y"}}}
    namespace.create(JOB_FLOW, "plain", spec={"flows": [call]})
    namespace.create(JOB_FLOW, "mixed", spec={"flows": [call, own]})
    namespace.create(JOB_FLOW_TEMPLATE, "giving", spec={"flows": [call], "outputs": {"x": "$(steps.call.outputs.x)"}})
    assert guest.patches("jobflow/plain", spec={"flows": [changed], "params": {"p": "y"}}) == ""
    assert guest.patches("jobflow/mixed", spec={"flows": [{**call, "retry": 1}, own]}) == ""
    assert REFUSAL in guest.patches("jobflow/mixed", spec={"flows": [changed, own]})
    assert REFUSAL in guest.patches("jft/giving", spec={"flows": [changed]})
    namespace.create(JOB_FLOW_TEMPLATE, "files",
                     spec={"flows": [call], "artifacts": {"x": "$(steps.call.artifacts.x)"}})
    assert REFUSAL in guest.patches("jft/files", spec={"flows": [changed]})


def step_of_kind(kind: str, **spec: Any) -> Json:
    return {"name": kind.lower(), "job": {"apiVersion": "example.com/v1", "kind": kind, "spec": spec}}


def test_an_inline_job_of_another_kind_takes_the_right_to_create_that_kind(namespace, guest):
    author = User(namespace, "author", "batch", ("queries", "classes", "as", "bs", "cs", "ds", "es"))
    allowed = [step_of_kind(kind) for kind in ("Query", "Class", "A", "B", "C", "D", "E")]
    for place in range(6):
        steps = [*allowed[:place], *allowed[:place], step_of_kind("Run")]
        assert "right to create runs.example.com" in author.creates(JOB_FLOW, spec={"flows": steps})
    assert author.creates(JOB_FLOW, spec={"flows": allowed[:6] * 200}) == ""
    assert "at most 6 kinds" in author.creates(JOB_FLOW, spec={"flows": allowed})
    spec = {"flows": [step_of_kind("Run")]}
    assert "runs.example.com" in author.creates(JOB_FLOW_TEMPLATE, spec=spec)
    assert "runs.example.com" in author.creates(CRON_JOB_FLOW, spec=schedule_of(spec))


def test_an_edit_takes_that_right_only_if_it_reaches_such_a_job(namespace, guest):
    author = User(namespace, "author", "batch")
    own, changed = {"name": "own", **CONTAINER}, {"name": "own", "container": {"image": "other"}}
    run: Json = {**step_of_kind("Run", size=1, rate=0.5, on=True), "pod": {"hostname": "x"}, "forEach": {"items": [1]}}
    steered = {**run, "rerun": 1, "locks": [{"name": "l"}], "forEach": {"items": [1], "parallelism": 1}}
    for name, step in {"plain": run, "param": step_of_kind("Run", args=["$(params.p)"]),
                       "output": step_of_kind("Run", args=[{"x": "$(steps.own.outputs.x)"}])}.items():
        namespace.create(JOB_FLOW, name, spec={"flows": [own, step], "params": {"p": "x"}})
        assert author.patches(f"jobflow/{name}", spec={"stop": True}) == ""
        for change, is_allowed in (({"params": {"p": "y"}}, name == "plain"),
                                   ({"flows": [changed, step]}, name != "output")):
            answer = author.patches(f"jobflow/{name}", spec=change)
            assert answer == "" if is_allowed else "runs.example.com" in answer, (name, change, answer)
    assert author.patches("jobflow/plain", spec={"flows": [steered]}) == ""
    edits: list[Json] = [{"name": "copy"}, {"pod": None}, {"forEach": {"items": [2]}}, step_of_kind("Run", size=2)]
    changes: list[Json] = [{"env": {"A": "1"}}, *({"flows": [{**run, **fields}]} for fields in edits)]
    for change in changes:
        assert "runs.example.com" in author.patches("jobflow/plain", spec=change), change


@pytest.mark.parametrize("group", ["batch", "batch.volcano.sh"])
def test_with_the_right_a_user_may_write_what_runs(namespace, guest, group):
    author = User(namespace, "author", group)
    spec = {"flows": graph("a", a=GUARDED_IN_STEP), "params": {"p": "x"}, **GUARDED_IN_FLOW}
    assert author.creates(JOB_FLOW, spec=spec) == author.creates(CRON_JOB_FLOW, spec=schedule_of(spec)) == ""
    assert author.creates(JOB_TEMPLATE, spec={"tasks": [task()]}) == ""
    assert author.creates(ARTIFACT_STORE, spec={"claimName": "data"}) == ""


def test_without_the_right_a_user_may_steer_what_an_author_wrote_but_not_change_it(namespace, guest):
    own, sweep = {"name": "own", **CONTAINER}, {"name": "sweep", "forEach": {"items": ["x"]}}
    twin = {"name": "twin", "forEach": {"of": "sweep"}, "container": {"image": "$(item.value)"}}
    spec = {"flows": [own, sweep, twin], "params": {"p": "x"}, "env": {"A": "1"}}
    namespace.create(JOB_FLOW, "flow", spec=spec)
    namespace.create(CRON_JOB_FLOW, "cron", spec=schedule_of(spec))
    allowed: list[Json] = [
        {"suspend": True, "stop": True}, {"flows": [sweep]},
        {"flows": [{"name": "new"}, twin, {**sweep, "forEach": {"items": ["x"], "parallelism": 1}},
                   {**own, "rerun": 1}]}]
    refused: list[Json] = [
        {"params": None}, {"flows": [{**own, "template": "other"}]},
        {"flows": [own, {**sweep, "forEach": {"items": ["y"]}}]},
        {"params": {"p": "y"}}, {"env": {"A": "2"}}, {"flows": [{**own, "container": {"image": "other"}}]},
        {"flows": [own, {**own, "name": "copy"}]}, {"flows": [own, {**sweep, "forEach": {"items": ["y"]}}, twin]}]
    for change in allowed + refused:
        for answer in (guest.patches("jobflow/flow", spec=change), guest.patches("cjf/cron", spec=schedule_of(change))):
            assert (REFUSAL in answer) if change in refused else (answer == ""), (change, answer)

    assert guest.patches("jobflow/flow", metadata={"annotations": {"flow.volcano.sh/approved": "token"}}) == ""
    assert REFUSAL in guest.patches("jobflow/flow", metadata={"annotations": {"flow.volcano.sh/restored-from": "x"}})
    namespace.define("work")
    assert guest.patches("jobtemplate/work", metadata={"labels": {"a": "b"}}) == ""
    assert f"spec.tasks {REFUSAL}" in guest.patches("jobtemplate/work", spec={"tasks": [task(image="other")]})


def test_large_flows_stay_within_the_servers_budget(namespace, guest):
    chain = graph("s0 " + " ".join(f"s{number}:s{number - 1}" for number in range(1, 5000)))
    assert guest.creates(JOB_FLOW, spec={"flows": chain, "params": {"p": "x"}}) == ""
    steps: list[Json] = [{"name": f"a-longer-step-name-{number}", **CONTAINER} for number in range(5000)]
    namespace.create(JOB_FLOW, "largest", spec={"flows": steps})
    assert guest.patches("jobflow/largest", spec={"stop": True}) == ""
    namespace.create(JOB_FLOW, "large", spec={"flows": steps[:500]})
    assert guest.patches("jobflow/large", spec={"flows": [{**steps[0], "rerun": 1}, *steps[1:500]]}) == ""


def test_the_operator_and_the_garbage_collector_work_for_a_user_without_the_right(namespace, guest, operator):
    namespace.define("a")
    cron = CRON_JOB_FLOW.new("cron", spec={"schedule": "@every 1s", "concurrencyPolicy": "Forbid",
                                           "flowTemplate": {"spec": {"flows": graph("a")}}})
    assert guest.tries("create", "-f", "-", stdin=json.dumps(cron)) == ""
    scheduled = until(lambda: namespace.items(JOB_FLOW), "the schedule's flow")[0]["metadata"]["name"]
    namespace.flow(scheduled).wait_for_states(a="Pending")

    flow = namespace.submit(graph("a", a=CHANGED))
    flow.fail("a")
    flow.wait_for_phase("Failed")
    Plugin(namespace).run("retry", "flow", "--as=guest")
    flow.job("a", 2)
    assert guest.tries("delete", "jobflow/flow", "cjf/cron", "--cascade=foreground") == ""
    # The collector waits only for the dependents that it has already seen, and deletes the others afterwards.
    until(lambda: namespace.items(JOB_FLOW) == namespace.items(VOLCANO_JOB) == [], "the flows and jobs to go")


def test_an_editor_can_forge_neither_a_result_nor_a_record(namespace, guest):
    namespace.kubectl("create", "rolebinding", "edit", "--clusterrole=edit", "--user=editor")
    editor = User(namespace, "editor")
    times = {"time": "2026-01-01T00:00:00Z", "expires": "2126-01-01T00:00:00Z"}
    namespace.create(STEP_RESULT, "result", spec=times)
    until(lambda: not editor.tries("get", "stepresult/result"), "the role to take effect")
    assert "forbidden" in editor.creates(STEP_RESULT, spec=times)
    assert "forbidden" in editor.patches("stepresult/result", spec={"outputs": {"x": "forged"}})
    assert editor.tries("delete", "stepresult/result") == ""

    record = "flow.volcano.sh/record"
    namespace.submit([], metadata={"annotations": {record: "{}"}})
    assert "operator's record" in editor.patches("jobflow/flow", metadata={"annotations": {record: "forged"}})
    assert editor.patches("jobflow/flow", metadata={"annotations": {"note": "x"}}) == ""
    assert "forbidden" in editor.tries("patch", "jobflow/flow", "--subresource=status", "--type=merge", "--patch={}")
