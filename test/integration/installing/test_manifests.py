"""What the CRD schemas and the shipped roles do by themselves, with no operator."""

import json

import pytest

from cluster.api import ARTIFACT_STORE, JOB_FLOW, JOB_TEMPLATE, POD, ApiError
from cluster.operator_process import OPERATOR_NAME, SYSTEM_NAMESPACE
from cluster.paths import EXAMPLES
from cluster.waiting import until
from integration.support.audit import OPERATOR_USER
from integration.support.builders import CHANGED, batch_job, graph, task, waits
from integration.support.namespace import Namespace


def test_defaults_are_filled_in_but_not_where_they_would_override(namespace):
    steps = graph("a b:a", a={**CHANGED, "retryPolicy": {"backoff": {}}})
    spec = namespace.submit(steps, retryPolicy={}, successPolicy={}, failurePolicy={}).get()["spec"]
    assert spec == {
        "flows": steps, "jobRetainPolicy": "retain", "updatePolicy": "Rerun", "suspend": False,
        "retryPolicy": {"limit": 0, "backoff": {"duration": "10s", "factor": 2, "maxDuration": "5m"}},
        "successPolicy": {"operator": "All"}, "failurePolicy": {"action": "Stop"}}


def test_applying_an_unchanged_file_changes_nothing(namespace):
    partitions = {"totalPartitions": 1, "partitionSize": 1, "networkTopology": {"highestTierAllowed": 1}}
    template = json.dumps(JOB_TEMPLATE.new("split", spec={"tasks": [{**task(), "partitionPolicy": partitions}]}))
    for outcome in ("created", "unchanged"):
        shown = namespace.kubectl("apply", "-f", EXAMPLES, "-f", "-", stdin=template).stdout
        assert {line.split()[-1] for line in shown.splitlines()} == {outcome}


def test_a_new_flow_says_that_no_generation_has_been_observed(namespace):
    assert namespace.submit(graph("a")).get()["status"] == {"observedGeneration": -1}


@pytest.mark.parametrize("spec, path", [
    ({"flows": graph("a", a={"template": "t", "job": batch_job()})}, "spec.flows[0].job"),
    ({"flows": graph("a b:a", b=waits(when="Soon"))}, "spec.flows[1].dependsOn.when"),
    ({"flows": [{"name": f"s{number}"} for number in range(5001)]}, "spec.flows"),
    ({"parallelism": 0}, "spec.parallelism"),
    ({"managedBy": "no-domain"}, "spec.managedBy"),
    ({"retryPolicy": {"backoff": {"duration": "10"}}}, "spec.retryPolicy.backoff.duration"),
    ({"failurePolicy": {"rules": [{"name": "1st", "action": "Fail"}]}}, "spec.failurePolicy.rules[0].name"),
    ({"failurePolicy": {"rules": [{"onReasons": ["Bored"], "action": "Fail"}]}},
     "spec.failurePolicy.rules[0].onReasons[0]"),
    ({"topologyConstraint": {"packDomain": "galaxy"}}, "spec.topologyConstraint.packDomain"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_the_schema_refuses_bad_values_without_the_webhook(namespace, spec, path):
    with pytest.raises(ApiError) as refusal:
        namespace.create(JOB_FLOW, "flow", spec=spec)
    assert f"{path}: " in str(refusal.value)


@pytest.mark.parametrize("spec, words", [
    ({}, "exactly one"), ({"claimName": "a", "bucket": {"url": "s3://b"}}, "exactly one"),
    ({"bucket": {"url": "s3://b/../c"}}, "spec.bucket.url"), ({"bucket": {"url": "https://b"}}, "goes in endpoint"),
    ({"bucket": {"url": "s3://b", "endpoint": "http://key:word@b"}}, "spec.bucket.endpoint"),
    ({"claimName": "a", "keepFor": "7d"}, "spec.keepFor")])
def test_the_schema_refuses_a_bad_store(namespace, spec, words):
    with pytest.raises(ApiError, match=words):
        namespace.create(ARTIFACT_STORE, "store", spec=spec)


@pytest.mark.parametrize("before, after", [(None, "a.io/x"), ("a.io/x", "a.io/y"), ("a.io/x", None)])
def test_managed_by_is_immutable(namespace, before, after):
    flow = namespace.submit([], managedBy=before)
    with pytest.raises(ApiError, match="spec.managedBy.*immutable"):
        flow.edit(managedBy=after)


def test_the_operators_pod_meets_the_restricted_profile(plane):
    template = plane.api.get(f"/apis/apps/v1/namespaces/{SYSTEM_NAMESPACE}/deployments/{OPERATOR_NAME}")["spec"]
    pod, trial = POD.new("trial", **template["template"]), f"{POD.path(SYSTEM_NAMESPACE)}?dryRun=All"
    assert plane.api.create(trial, pod)
    del pod["spec"]["securityContext"]
    with pytest.raises(ApiError, match="restricted"):
        plane.api.create(trial, pod)


def may(namespace: Namespace, user: str, action: str) -> bool:
    answer = namespace.plane.kubectl("auth", "can-i", f"--as={user}", f"--namespace={namespace.name}", *action.split(),
                                     check=False)
    return answer.stdout.strip() == "yes"


def test_the_view_edit_and_admin_roles_cover_flows(namespace):
    for role in ("view", "edit", "admin"):
        namespace.kubectl("create", "rolebinding", role, f"--clusterrole={role}", f"--user={role}")
    granted = {"view": "list jobflows", "edit": "patch jobflows", "admin": "delete jobtemplates"}
    until(lambda: all(may(namespace, role, action) for role, action in granted.items()), "aggregation")
    assert not may(namespace, "view", "patch jobflows")
    assert may(namespace, "view", "list artifactstores") and not may(namespace, "view", "create artifactstores")
    assert not may(namespace, "edit", "patch jobflows --subresource=status")


@pytest.mark.parametrize("action", [
    "get secrets", f"list secrets --namespace={SYSTEM_NAMESPACE}", f"get secrets/other --namespace={SYSTEM_NAMESPACE}",
    "create pods --subresource=exec", "create jobkinds", "delete persistentvolumeclaims", "patch configmaps",
    "get customresourcedefinitions", "patch validatingwebhookconfigurations/other"])
def test_the_operator_has_no_more_rights_than_it_needs(namespace, action):
    assert may(namespace, OPERATOR_USER, "create jobs.batch")
    assert not may(namespace, OPERATOR_USER, action)
