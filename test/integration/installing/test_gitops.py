"""Argo CD's health checks, run by Lua on what the operator has really written; and kustomize's renaming."""

import json
import shutil
import subprocess

import pytest
import yaml

from cluster.api import CRON_JOB_FLOW, JOB_FLOW, JOB_TEMPLATE
from cluster.paths import MANIFESTS
from cluster.waiting import until
from integration.support.builders import batch_job, graph

pytestmark = pytest.mark.release_only
CHECKS = yaml.safe_load((MANIFESTS / "gitops/argocd-health.yaml").read_text())["data"]


def in_lua(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"[{in_lua(key)}]={in_lua(each)}" for key, each in value.items()) + "}"
    return "{" + ",".join(map(in_lua, value)) + "}" if isinstance(value, list) else json.dumps(value)


def health_of(stored):
    """Argo CD gives a check no library but `table`."""
    check = CHECKS[f"resource.customizations.health.flow.volcano.sh_{stored['kind']}"]
    script = f"""local health = setfenv(function()\n{check}\nend, {{obj = {in_lua(stored)}, ipairs = ipairs}})()
                 print(health.status .. ": " .. health.message)"""
    return subprocess.run(["lua5.1", "-"], input=script, text=True, capture_output=True, check=True).stdout


@pytest.mark.parametrize("_", [pytest.param(name, marks=pytest.mark.install(name)) for name in ("native", "volcano")])
def test_the_health_of_a_flow(namespace, operators, _):
    def becomes(start):
        until(lambda: health_of(flow.get()).startswith(start), f"the health {start}")

    flow = namespace.submit(graph("a", a={"job": batch_job(), "approval": "Required"}))
    becomes("Progressing: The operator has yet")
    operators.start()
    becomes("Suspended: Step a waits")
    flow.edit(flows=[{"name": "b", "template": "absent"}])
    becomes("Progressing: step b is blocked")
    flow.edit(suspend=True)
    becomes("Suspended: The flow")
    flow.edit(graph("a:absent"), suspend=False)
    becomes("Degraded: spec.flows[0]")
    flow.edit([])
    becomes("Healthy")


@pytest.mark.parametrize("_", [pytest.param(name, marks=pytest.mark.install(name)) for name in ("volcano", "stock")])
def test_the_health_of_flows_that_have_ended(namespace, operator, _):
    good, bad = (namespace.submit(graph("a"), name) for name in ("good", "bad"))
    good.finish("a")
    bad.fail("a")
    for flow, phase, health in ((good, "Succeed", "Healthy"), (bad, "Failed", "Degraded")):
        flow.wait_for_phase(phase)
        assert health_of(flow.get()).startswith(health)


def test_the_health_of_a_schedule(namespace, operator):
    namespace.create(CRON_JOB_FLOW, "c", spec={"schedule": "@yearly", "flowTemplate": {"spec": {}}})
    path = namespace.path(CRON_JOB_FLOW, "c")
    for spec, start in (({}, "Healthy: Its next time is 2"), ({"suspend": True}, "Suspended"),
                        ({"schedule": "x"}, "Degraded")):
        namespace.api.patch(path, {"spec": spec})
        until(lambda: health_of(namespace.api.get(path)).startswith(start), f"the health {start}")


def test_a_name_prefix_reaches_references_to_templates(plane, tmp_path):
    spec = {"flows": [{"name": "a", "template": "work"}, {"name": "b", "template": "elsewhere"}]}
    objects = [JOB_TEMPLATE.new("work"), JOB_FLOW.new("f", spec=spec),
               CRON_JOB_FLOW.new("c", spec={"flowTemplate": {"spec": spec}})]
    shutil.copytree(MANIFESTS / "gitops/kustomize", tmp_path / "jobflow")
    (tmp_path / "all.yaml").write_text("\n---\n".join(map(json.dumps, objects)))
    (tmp_path / "kustomization.yaml").write_text("{namePrefix: dev-, components: [jobflow], resources: [all.yaml]}")
    built = plane.kubectl("kustomize", tmp_path).stdout
    assert (built.count("template: dev-work"), built.count("template: elsewhere")) == (2, 2)
