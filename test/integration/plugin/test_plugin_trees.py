"""Sub-flows, bare pods, described kinds and locks, through the plugin."""

import json
from contextlib import ExitStack

import pytest

from cluster.api import JOB_FLOW, POD, Json, Resource
from cluster.waiting import until
from integration.support.builders import IMAGE, graph, pod_template
from integration.support.fake_kubelet import FakeKubelet
from integration.support.plugin import Plugin, flow_file

pytestmark = pytest.mark.usefixtures("operator")

FLOW_TEMPLATE = Resource(JOB_FLOW.api_version, "JobFlowTemplate")
ETL = {"requiredParams": ["region"], "params": {"format": "csv"}, "outputs": {"region": "$(params.region)"},
       "flows": graph("extract load:extract", load={"env": {"FORMAT": "$(params.format)"}})}


def define_etl(namespace):
    namespace.define_missing(ETL["flows"])
    namespace.create(FLOW_TEMPLATE, "etl", spec=ETL)


def child_of(namespace, flow, step, label=None):
    def name():
        shown = flow.steps().get(step, {})
        listed = [each for each in shown.get("items", {}).get("list", []) if each["item"] == label]
        return (listed[0] if listed else shown).get("job")

    return namespace.flow(until(name, f"the child of {step}"))


def inner_actions(plan):
    return {inner["name"]: inner["action"] for step in plan["flows"][0]["steps"] for inner in step.get("steps", [])}


def test_paths_previews_and_retries_go_through_the_levels(namespace):
    plugin = Plugin(namespace)
    define_etl(namespace)
    call = {"template": "etl", "params": {"region": "eu", "format": "$(params.format)"}}
    inline = {"params": {"format": ""}, "flows": [{"name": "etl", "flow": call}]}
    steps = [{"name": "region", "forEach": {"items": ["eu"]},
              "flow": {"spec": inline, "params": {"format": "$(params.format)"}}}]
    flow = namespace.submit(steps, params={"format": "csv"}, templatePolicy="Follow")
    leaf = child_of(namespace, child_of(namespace, flow, "region", label="value=eu"), "etl")
    path = "region[value=eu]/etl"
    leaf.finish("extract")
    with FakeKubelet(namespace) as kubelet:
        kubelet.run_pod(leaf.job("load"), "pod", main="no luck\n")
        kubelet.report("pod", "Failed", main=7)
        leaf.fail("load")
        flow.wait_for_phase("Failed")
        assert plugin.run("logs", "flow", f"{path}/load").stdout == "no luck\n"
        assert plugin.run("logs", "flow").stdout == f"[{path}/load pod/main] no luck\n"
        shown = plugin.run("get", "flow").stdout
        assert f"✔ {path}/extract" in shown and f"Last lines of {path}/load" in shown
    assert plugin.json("get", "flow", path)["name"] == leaf.name
    assert [len(plugin.json("list", *flags)["flows"]) for flags in ((), ("--children",))] == [1, 3]
    assert "name one, such as region[value=eu]" in plugin.error("logs", "flow", "region/etl")
    assert "retry flow 'region[value=eu]' --all-items" in plugin.error("retry", "flow", f"{path}/extract")

    assert f"{path}/load" in plugin.run("retry", "flow", f"{path}/load").stdout
    leaf.wait_for_step("load", attempt=2)
    flow.wait_for_states(region="Running")
    plan = plugin.json("plan", "-f", "-", stdin=flow_file(steps, params={"format": "orc"}, templatePolicy="Follow"))
    assert inner_actions(plan) == {path: "rerun", f"{path}/extract": "keep", f"{path}/load": "rerun"}
    assert "Cancels 1 running job" in plugin.run("set", "flow", "format=orc").stdout
    leaf.finish("load", 3)
    flow.wait_for_phase("Succeed")
    assert sorted(leaf.started()) == ["extract", "load", "load", "load"]
    assert plugin.json("get", "flow", path)["outputs"] == {"region": "eu"}


def test_a_template_is_run_planned_and_restored_with_its_tree(namespace):
    plugin = Plugin(namespace)
    define_etl(namespace)
    assert '"region" is required' in plugin.error("run", "--from", "jobflowtemplate/etl")
    plugin.run("run", "--from", "jobflowtemplate/etl", "-p", "region=eu", "--name", "copy")
    copy = namespace.flow("copy").get()
    assert copy["spec"]["params"] == {"region": "eu", "format": "csv"}
    assert copy["metadata"]["labels"]["flow.volcano.sh/flow-template"] == "etl"
    namespace.api.delete(namespace.path(JOB_FLOW, "copy"))

    call = {"flow": {"template": "etl", "params": {"region": "eu"}}}
    flow = namespace.submit(graph("etl", etl=call), templatePolicy="Follow")
    child = child_of(namespace, flow, "etl")
    child.finish("extract load")
    flow.wait_for_phase("Succeed")
    changed = FLOW_TEMPLATE.new("etl", spec={**ETL, "params": {"format": "orc"}})
    assert inner_actions(plugin.json("plan", "-f", "-", stdin=json.dumps(changed))) == {
        "etl/extract": "keep", "etl/load": "rerun"}

    backup = plugin.run("backup").stdout
    for resource in (JOB_FLOW, FLOW_TEMPLATE):
        namespace.api.delete(namespace.path(resource))
    plugin.run("restore", "-f", "-", stdin=backup)
    flow, child = namespace.flow("flow"), namespace.flow(child.name)
    assert child.get()["spec"]["caller"]["rootUID"] == child.get()["metadata"]["ownerReferences"][0]["uid"] == flow.uid
    flow.wait_for_phase("Succeed")
    namespace.api.patch(namespace.path(FLOW_TEMPLATE, "etl"), changed)
    child.finish("load")
    until(lambda: flow.steps().get("etl", {}).get("attempt") == 2, "the edit of the restored child")
    flow.wait_for_phase("Succeed")
    assert child.started() == ["load"]


def test_approve_reaches_inside_and_get_shows_who_holds_a_lock(namespace):
    plugin = Plugin(namespace)
    deploy = {"name": "deploy", "locks": [{"name": "prod"}], "container": {"image": IMAGE}}
    first = namespace.submit([deploy], "first", runAs="Pod")
    first.wait_for_states(deploy="Pending")
    namespace.define("deploy")
    gated = {"name": "deploy", "locks": [{"name": "prod"}], "approval": "Required"}
    second = namespace.submit([{"name": "outer", "flow": {"spec": {"flows": [gated]}}}], "second")
    child = child_of(namespace, second, "outer")
    child.wait_for_step("deploy", reason="WaitingForApproval")
    assert "approve second outer/deploy" in plugin.run("get", "second").stdout
    assert "step outer/deploy approved" in plugin.run("approve", "second").stdout
    child.wait_for_step("deploy", reason="WaitingForLock")
    for name in ("first", "second"):
        rows = [line.split() for line in plugin.run("get", name).stdout.splitlines()]
        assert ["prod", "1", "first/deploy", f"{child.name}/deploy"] in rows

    pod = namespace.items(POD)[0]["metadata"]["name"]
    assert f"pod {pod} has not started" in plugin.error("logs", "first", "deploy")
    edit = flow_file([{**deploy, "env": {"NEW": "1"}}], "first", runAs="Pod")
    step = plugin.json("plan", "-f", "-", stdin=edit)["flows"][0]["steps"][0]
    assert (step["action"], step["cancelsJob"], step["job"]) == ("rerun", True, pod)


def test_a_described_kind_has_logs_and_trials_and_every_user_may_read_its_description(namespace):
    plugin, group = Plugin(namespace), f"{namespace.name}.example.com"
    schema = {"type": "object", "properties": {
        "spec": {"type": "object", "x-kubernetes-preserve-unknown-fields": True,
                 "properties": {"workers": {"type": "integer"}}}}}
    crd = {"group": group, "scope": "Namespaced", "names": {"kind": "Training", "plural": "trainings"},
           "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]}
    description = {"apiVersion": f"{group}/v1", "kind": "Training", "podTemplates": ["spec.template"],
                   "succeeded": [{"condition": "Done"}], "failed": [{"condition": "Broken"}]}
    rbac = "rbac.authorization.k8s.io/v1"
    rules = [{"apiGroups": [group], "resources": ["*"], "verbs": ["*"]}]
    everyone = {"subjects": [{"kind": "Group", "name": "system:authenticated"}],
                "roleRef": {"kind": "ClusterRole", "name": f"trainings.{group}"}}
    objects: list[tuple[Resource, Json]] = [
        (Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition"), {"spec": crd}),
        (Resource(rbac, "ClusterRole"), {"rules": rules}), (Resource(rbac, "ClusterRoleBinding"), everyone),
        (Resource(JOB_FLOW.api_version, "JobKind"), {"spec": description})]

    def steps(workers):
        spec = {"workers": workers, "template": pod_template()}
        return [{"name": "train", "job": {"apiVersion": f"{group}/v1", "kind": "Training", "spec": spec}}]

    def is_usable():
        reviews = Resource("authorization.k8s.io/v1", "SubjectAccessReview")
        asked = {"groups": ["system:authenticated"],
                 "resourceAttributes": {"group": group, "resource": "trainings", "verb": "list"}}
        return (namespace.api.create(reviews.path(), {"spec": asked})["status"]["allowed"]
                and namespace.api.answers(namespace.path(Resource(f"{group}/v1", "Training"))))

    assert "no JobKind describes" in plugin.run("plan", "-f", "-", stdin=flow_file(steps(1))).stderr
    with ExitStack() as cleanup:
        for resource, fields in objects:
            # The operator may list a kind as soon as it is described.
            if resource.kind == "JobKind":
                until(is_usable, "the CRD and the role to hold")
            namespace.api.create(resource.path(), resource.new(f"trainings.{group}", **fields))
            # The rights stay, since the operator may yet ask after a job.
            if resource.api_version != rbac:
                cleanup.callback(namespace.api.delete, resource.path(None, f"trainings.{group}"))
        namespace.submit(steps(1)).wait_for_step("train", attempt=1)
        job = namespace.items(Resource(f"{group}/v1", "Training"))[0]
        namespace.create(POD, "worker", **job["spec"]["template"])
        assert "pod worker has not started" in plugin.error("logs", "flow", "train")
        assert "spec.workers" in plugin.error("plan", "-f", "-", stdin=flow_file(steps("two")))
        assert "cancels job flow-train" in plugin.run("plan", "-f", "-", stdin=flow_file(steps(2))).stdout

        namespace.kubectl("create", "rolebinding", "ann", "--user=ann", "--clusterrole=jobflow-view")
        shown = until(lambda: plugin.run("history", "flow", "--as=ann", status=None).stdout, "ann's role")
        assert ["train", "1"] in [line.split()[:2] for line in shown.splitlines()]
        complaints = plugin.run("history", "flow", "--as=ann").stderr
        assert "historyentries" in complaints and "jobkinds" not in complaints


def test_a_user_who_may_not_create_jobs_runs_a_template_as_one_step(namespace):
    define_etl(namespace)
    for role in ("jobflow-view", "jobflow-edit"):
        namespace.kubectl("create", "rolebinding", role, "--user=ann", f"--clusterrole={role}")
    namespace.wait_for_right("ann", "create", "jobflows")
    run = ("run", "--from", "jft/etl", "-p", "region=eu", "--name=flow", "--as=ann")
    template = namespace.path(FLOW_TEMPLATE, "etl")
    namespace.api.patch(template, {"spec": {"artifactStore": "models", "ttlSecondsAfterFinished": 600}})
    assert "chooses where its artifacts go" in Plugin(namespace).error(*run)
    namespace.api.patch(template, {"spec": {"artifactStore": None}})
    Plugin(namespace).run(*run)
    flow = namespace.flow("flow")
    assert flow.get()["spec"]["ttlSecondsAfterFinished"] == 600
    assert flow.get()["spec"]["flows"] == [{"name": "main", "flow": {"template": "etl", "params": {"region": "eu"}}}]
    child_of(namespace, flow, "main").job("extract")
