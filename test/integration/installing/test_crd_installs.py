"""The three CRD installs, and CRDs that come or change while the operator runs."""

import json

import pytest

from cluster.api import JOB_FLOW, JOB_TEMPLATE, Resource
from cluster.paths import MANIFESTS
from cluster.waiting import PATIENCE, until
from integration.support.builders import CHANGED, NEW_IMAGE, container_of, graph, job_set, waits
from integration.support.flow import Flow
from integration.support.installs import JOB_SET_CRD, STOCK_FLOW_CRDS, VOLCANO_COMMAND_CRD, VOLCANO_JOB_CRD
from integration.support.namespace import Namespace

RECORD = "flow.volcano.sh/record"


def upgrade_stock_crds(namespace: Namespace) -> None:
    namespace.plane.install(MANIFESTS / "volcano" / "crds")
    trial = JOB_FLOW.new("trial", spec={})
    until(lambda: namespace.api.create(f"{namespace.path(JOB_FLOW)}?dryRun=All", trial)["spec"], "the new defaults")


def wait_for_full_status(flow: Flow) -> None:
    """If the server is late in publishing the new schema, the operator sees it with its next watch, 45 seconds on."""
    until(flow.steps, "the operator to notice the new CRD", PATIENCE + 45)


@pytest.mark.install("native")
def test_without_volcano_the_conditions_are_the_standard_list(namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.wait_for_condition("Planned")
    assert isinstance(flow.status()["conditions"], list)
    assert "conditions" not in flow.status()["state"]


def test_beside_volcano_the_conditions_are_volcanos_map(namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.run("a")
    flow.wait_for_states(a="Running")
    assert flow.status()["conditions"]["flow-a"]["phase"] == "Running"
    assert "Planned" in [condition["type"] for condition in flow.status()["state"]["conditions"]]
    assert RECORD not in flow.get()["metadata"].get("annotations", {})


def test_beside_volcano_a_flow_without_jobs_has_a_map_too_so_that_kstatus_never_takes_it_for_done(namespace, operator):
    flow = namespace.submit(graph("a"), suspend=True)
    flow.wait_for_condition("Suspended")
    assert flow.status()["conditions"] == {}


@pytest.mark.install("stock")
def test_on_the_stock_crd_edits_take_effect_and_the_record_survives_a_restart(namespace, operators):
    first = operators.start()
    flow = namespace.submit(graph("a b:a gone"))
    flow.finish("a b")
    flow.wait_for_status(completedJobs=["flow-a", "flow-b"])
    assert RECORD in flow.get()["metadata"]["annotations"]
    assert first.terminate() == 0

    flow.edit(graph("a b:a c:b", b=CHANGED))
    operators.start()
    flow.wait_until_deleted("gone")
    assert container_of(flow.job("b", 2))["image"] == NEW_IMAGE
    flow.finish("b", attempt=2)
    flow.finish("c")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b gone b c")


@pytest.mark.install("stock")
def test_defaults_that_the_stock_crd_puts_into_a_patch_do_not_override_the_template(namespace, operator):
    namespace.define("a", queue="research", maxRetry=7)
    spec = namespace.submit(graph("a", a=CHANGED)).job("a")["spec"]
    assert (spec["queue"], spec["maxRetry"]) == ("research", 7)


@pytest.mark.install("stock")
@pytest.mark.private_plane
def test_replacing_the_stock_crds_keeps_objects_intact_and_reruns_nothing(namespace, operator):
    steps = graph("a b:a c:b", a=CHANGED, b=CHANGED)
    flow = namespace.submit(steps)
    flow.finish("a")
    flow.run("b")
    flow.wait_for_status(completedJobs=["flow-a"], runningJobs=["flow-b"])
    before = flow.get()["spec"]["flows"], namespace.api.get(namespace.path(JOB_TEMPLATE, "a"))["spec"]

    upgrade_stock_crds(namespace)
    assert flow.get()["spec"]["flows"][0] == before[0][0]
    assert before[1].items() <= namespace.api.get(namespace.path(JOB_TEMPLATE, "a"))["spec"].items()
    # The same file again, which now gets no defaults in its patches.
    flow.edit(steps)
    wait_for_full_status(flow)
    flow.wait_for_states(a="Succeeded", b="Running", c="Waiting")
    flow.finish("b c")
    flow.wait_for_condition("Complete")
    flow.assert_ran("a b c")


@pytest.mark.install("no-crds")
@pytest.mark.private_plane
def test_the_operator_waits_for_its_crds_and_follows_kinds_that_come_later(namespace, operator, node):
    until(lambda: "jobflows" in operator.log(), "the operator to say what it waits for")
    namespace.plane.install(MANIFESTS / "crds")
    flow = namespace.submit(graph("early set late:early,set", set={"job": job_set()}),
                            successPolicy={"targets": ["late"]})
    flow.wait_for_states(early="Succeeded", set="Blocked")

    namespace.plane.install(VOLCANO_JOB_CRD, JOB_SET_CRD)
    assert flow.job("set")["kind"] == "JobSet"
    namespace.plane.install(VOLCANO_COMMAND_CRD)
    until(lambda: "manifests/volcano" in operator.log(), "a warning that these are not the CRDs for Volcano")
    flow.edit(graph("early set late:early", set={"job": job_set()}))
    assert flow.job("late")["apiVersion"] == "batch.volcano.sh/v1alpha1"
    flow.wait_for_states(early="Succeeded")
    flow.assert_ran("early set late")


@pytest.mark.install("only-volcano-jobs")
@pytest.mark.private_plane
def test_no_flow_has_a_list_of_conditions_while_volcanos_controller_manager_may_read_it(namespace, operators):
    first = operators.start()
    flow = namespace.submit([])
    flow.wait_for_condition("Complete")
    assert isinstance(flow.status()["conditions"], list)

    namespace.plane.install(VOLCANO_COMMAND_CRD)
    until(lambda: "conditions" not in flow.status(), "the list to go")
    flow.wait_for_condition("Complete")
    operators.kill(first)
    operators.start()
    later = namespace.submit([], "later")
    later.wait_for_condition("Complete")
    assert "conditions" not in later.status()
    # Without conditions, only this keeps Flux from taking a running flow for done.
    managed = namespace.submit(graph("a"), "managed", metadata={"labels": {"kustomize.toolkit.fluxcd.io/name": "x"}})
    managed.run("a")
    until(lambda: managed.get().get("status", {}).get("runningJobs"), "the flow to run")
    assert managed.get()["status"]["observedGeneration"] == 0
    managed.finish("a")
    managed.wait_for_status(observedGeneration=1, progress="1/1")

    namespace.kubectl("delete", "-f", VOLCANO_COMMAND_CRD)
    until(lambda: "conditions" in flow.status(), "the list to come back")


@pytest.mark.private_plane
@pytest.mark.parametrize("restart, labelled", [(False, False), (True, False), (True, True)])
def test_a_flow_whose_fields_the_stock_crds_drop_waits_until_they_are_back(namespace, operators, restart, labelled):
    first = operators.start()
    steps = graph("a undo:a", undo=waits(when="Failed"))
    flow = namespace.submit(steps)
    foreign = namespace.submit(graph("a"), "foreign", managedBy="example.com/other")
    plain = namespace.submit(graph("a b:a"), "plain")
    flow.wait_for_states(a="Pending")
    plain.wait_for_states(a="Pending")

    if restart:
        operators.kill(first)
    namespace.plane.install(STOCK_FLOW_CRDS)
    until(lambda: "updatePolicy" not in flow.get()["spec"], "the stock CRD to hide our fields")
    if labelled:
        namespace.kubectl("label", "jobflow", "flow", "team=a")
    if restart:
        operators.start()
    flow.finish("a")
    plain.finish("a b")
    plain.wait_for_phase("Succeed")
    until(lambda: "FieldsDropped" in [event["reason"] for event in flow.events()], "the Event")

    upgrade_stock_crds(namespace)
    if labelled:
        flow.assert_ran("a")
        flow.edit(steps)
    flow.wait_for_states(a="Succeeded", undo="Skipped")
    flow.assert_ran("a")
    foreign.assert_ran("")


@pytest.mark.install("stock")
@pytest.mark.private_plane
def test_the_defaults_of_volcano_1_13_override_nothing_and_their_going_reruns_nothing(namespace, operators, tmp_path):
    crds = tmp_path / "crds.yaml"
    tier = "networkTopology: {<<: *open, properties: {highestTierAllowed: {type: integer, default: 1}}}"
    crds.write_text(STOCK_FLOW_CRDS.read_text().replace("queue: {type: string, default: default}", tier, 1))
    namespace.plane.install(crds)
    namespace.define("a", maxRetry=7, networkTopology={"mode": "hard", "highestTierAllowed": 3})
    steps = graph("a", a={"patch": {"jobSpec": {"networkTopology": {"mode": "soft"}}}})
    trial = JOB_FLOW.new("trial", spec={"flows": steps})
    until(lambda: "highestTierAllowed" in str(namespace.api.create(f"{namespace.path(JOB_FLOW)}?dryRun=All", trial)),
          "the defaults of 1.13")
    operators.start()
    flow = namespace.submit(steps)
    spec = flow.job("a")["spec"]
    assert (spec["maxRetry"], spec["networkTopology"]) == (7, {"mode": "soft", "highestTierAllowed": 3})
    flow.run("a")
    flow.wait_for_status(runningJobs=["flow-a"])

    upgrade_stock_crds(namespace)
    flow.edit(steps)
    wait_for_full_status(flow)
    flow.wait_for_states(a="Running")
    flow.assert_ran("a")


@pytest.mark.install("stock")
@pytest.mark.private_plane
def test_a_policy_that_forbids_updates_leaves_volcanos_status_and_an_event(namespace, operator):
    group = "admissionregistration.k8s.io/v1"
    rule = {"apiGroups": ["flow.volcano.sh"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["jobflows"]}
    policy = {"matchConstraints": {"resourceRules": [rule]},
              "validations": [{"expression": "false", "message": "frozen"}]}
    binding = {"policyName": "freeze", "validationActions": ["Deny"]}
    for kind, spec in (("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)):
        namespace.kubectl("create", "-f", "-", stdin=json.dumps(Resource(group, kind).new("freeze", spec=spec)))
    namespace.submit([], "trial")
    until(lambda: namespace.kubectl("label", "jobflow/trial", "a=b", "--dry-run=server", check=False).returncode,
          "the policy to take effect")

    flow = namespace.submit(graph("a b:a"))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    event = until(lambda: [event for event in flow.events() if event["reason"] == "StatusRefused"], "the Event")[0]
    assert "frozen" in event["note"]
