"""What the shipped admission policies let users write, with no webhook."""

import json
from typing import Any

import pytest
import yaml

from cluster.api import ARTIFACT_STORE, CRON_JOB_FLOW, JOB_FLOW, JOB_TEMPLATE, STEP_RESULT, VOLCANO_JOB, Json, Resource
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
    "retryPolicy": {"limit": 1}, "timeout": "1h", "pendingTimeout": "1h"}
OPEN_IN_FLOW: Json = {
    "flows": [OPEN_IN_STEP], "params": {"p": "x"}, "suspend": True, "stop": True, "timeout": "1h", "parallelism": 1,
    "ttlSecondsAfterFinished": 1, "jobRetainPolicy": "delete", "updatePolicy": "Reject", "templatePolicy": "Follow",
    "retryPolicy": {"limit": 1}, "successPolicy": {"operator": "Any"}, "failurePolicy": {"action": "Cancel"}}
GUARDED_IN_BOTH: Json = {"env": {"A": "1"}, "pod": {"serviceAccountName": "admin"}, "labels": {"a": "b"},
                         "annotations": {"a": "b"}, "topologyConstraint": {"packDomain": "zone"}}
GUARDED_IN_STEP: Json = {**GUARDED_IN_BOTH, **CONTAINER, **CHANGED, "job": batch_job(), "outputs": ["x"],
                         "cache": {"maxAge": "1h"}, "finally": True, "script": "true",
                         "outputFiles": {"y": "/y"}, "artifacts": {"z": "/z"}, "inputs": {"/in": "$(inputs.a:-)"}}
GUARDED_IN_FLOW: Json = {**GUARDED_IN_BOTH, "workspace": {"mountPath": "/w", "claim": CLAIM}, "managedBy": "a.io/b",
                         "artifactStore": "other", "artifactClaim": CLAIM}


class User:
    """May write flows, templates, schedules and stores, and create jobs of the given API group."""

    def __init__(self, namespace: Namespace, name: str, job_group: str | None = None) -> None:
        self._namespace, self._name = namespace, name
        rbac = "rbac.authorization.k8s.io"
        rules = [{"apiGroups": ["flow.volcano.sh"], "verbs": ["*"],
                  "resources": ["jobflows", "jobtemplates", "cronjobflows", "artifactstores"]}]
        rules += [{"apiGroups": [job_group], "resources": ["jobs"], "verbs": ["create"]}] if job_group else []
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
    assert namespace.items(JOB_FLOW) == namespace.items(VOLCANO_JOB) == []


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
