"""The Helm chart, on a real API server. No kubelet runs its pods here: `make test-node` does that."""

import json
import re
import shutil

import pytest
import yaml

from cluster import binaries
from cluster.api import JOB_FLOW, JOB_KIND, STEP_RESULT
from cluster.operator_process import SYSTEM_NAMESPACE
from cluster.paths import CHART, MANIFESTS, ROOT
from cluster.process_node.variables import field_of
from cluster.waiting import until
from integration.installing.test_upgrade import restore
from integration.support.builders import graph

pytestmark = [pytest.mark.release_only, pytest.mark.skipif(not binaries.is_installed("helm"), reason="no helm")]
FLOW_CRD = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/jobflows.flow.volcano.sh"
RELEASE = ("jobflow", CHART, f"--namespace={SYSTEM_NAMESPACE}")


def objects_in(text):
    return {(each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): each
            for each in yaml.load_all(text, yaml.CSafeLoader) if each}


def helper_image_of(deployment):
    pod = deployment["spec"]["template"]
    (container,) = pod["spec"]["containers"]
    assert container["args"][0] == "--helper-image=$(HELPER_IMAGE)"
    (variable,) = [each for each in container["env"] if each["name"] == "HELPER_IMAGE"]
    return field_of(pod, variable["valueFrom"]["fieldRef"]["fieldPath"])


@pytest.mark.parametrize(("folder", "flags"), [("default", []), ("volcano", ["--set=besideVolcano=true"]),
                                               ("operator", ["--set=crds.install=false"])])
def test_the_chart_gives_what_the_kustomize_folders_do(plane, folder, flags):
    of_chart = objects_in(plane.helm("template", *RELEASE, *flags))
    of_folder = objects_in(plane.kubectl("kustomize", MANIFESTS / folder).stdout)
    del of_folder["Namespace", None, SYSTEM_NAMESPACE]
    assert of_chart == of_folder


def test_the_chart_finds_volcano_by_its_commands_and_not_by_its_jobs(plane):
    def rendered(*flags):
        return plane.helm("template", *RELEASE, *flags)

    assert rendered("--api-versions=bus.volcano.sh/v1alpha1") == rendered("--set=besideVolcano=true") != rendered()
    assert rendered("--api-versions=batch.volcano.sh/v1alpha1") == rendered()


def test_an_image_that_kustomize_sets_is_the_helpers_too_and_changes_no_variable_of_others(plane, tmp_path):
    shutil.copytree(MANIFESTS, tmp_path / "manifests")
    other = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "other"}, "spec": {"template": {
        "spec": {"containers": [{"name": "main", "env": [{"name": "PEER", "value": "jobflow-operator"}]}]}}}}
    (tmp_path / "other.yaml").write_text(json.dumps(other))
    (tmp_path / "kustomization.yaml").write_text("""{resources: [manifests/default, other.yaml],
        images: [{name: jobflow-operator, newName: example.com/operator, newTag: v9}]}""")
    made = objects_in(plane.kubectl("kustomize", tmp_path).stdout)
    assert helper_image_of(made["Deployment", SYSTEM_NAMESPACE, "jobflow-operator"]) == "example.com/operator:v9"
    assert made["Deployment", None, "other"] == other


def test_no_tool_prunes_the_crds(plane):
    crds = objects_in(plane.kubectl("kustomize", MANIFESTS / "volcano" / "crds").stdout)
    kept = {"helm.sh/resource-policy": "keep", "kustomize.toolkit.fluxcd.io/prune": "disabled",
            "argocd.argoproj.io/sync-options": "Prune=false,Delete=false"}
    assert [each["metadata"]["annotations"] for each in crds.values()] == [kept] * 8


def test_the_manifests_hold_no_link_since_flux_would_drop_it():
    assert [path for path in MANIFESTS.rglob("*") if path.is_symlink()] == []


def test_there_is_one_version():
    (version,) = re.findall(r"project\(jobflow VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == version


def test_values_reach_the_objects_and_a_misspelt_one_is_refused(plane):
    values = "namespaces={a,b},replicas=1,image.tag=x,image.pullSecrets={s},metrics.enabled=false,metrics.alerts=true"
    made = objects_in(plane.helm("template", "jobflow", CHART, "--namespace=ops", f"--set={values},rcloneImage=r"))
    pod = made["Deployment", "ops", "jobflow-operator"]["spec"]["template"]["spec"]
    assert (pod["containers"][0]["image"], pod["imagePullSecrets"]) == ("jobflow-operator:x", [{"name": "s"}])
    assert pod["containers"][0]["args"][2:] == ["--health-port=8081", "--webhook-port=9443", "--rclone-image=r",
                                                "--namespace=a", "--namespace=b"]
    assert helper_image_of(made["Deployment", "ops", "jobflow-operator"]) == "jobflow-operator:x"
    assert made["RoleBinding", "b", "jobflow-operator-flows"]["subjects"][0]["namespace"] == "ops"
    assert ("ClusterRoleBinding", None, "jobflow-operator") not in made
    binding = made["ValidatingAdmissionPolicyBinding", None, "jobflow-job-authors"]["spec"]
    assert binding["matchResources"]["namespaceSelector"]["matchExpressions"][0]["values"] == ["a", "b"]
    assert made["PrometheusRule", "ops", "jobflow-operator"]["spec"]["groups"][0]["rules"]
    with pytest.raises(RuntimeError, match="replica"):
        plane.helm("template", *RELEASE, "--set=replica=1")


def test_a_kind_comes_with_its_rights_and_only_in_the_operators_namespaces(plane):
    def added(values):
        made = objects_in(plane.helm("template", *RELEASE, f"--set=crds.install=false,{values}"))
        return {key: each for key, each in made.items() if key[0] == "JobKind" or key[2] in roles}

    files = sorted((CHART / "files" / "kinds").iterdir())
    roles = [f"jobflow-operator-{file.stem}" for file in files]
    assert added("jobKinds={%s}" % ",".join(file.stem for file in files)) == objects_in(
        "---\n".join(file.read_text() for file in files))
    assert added("jobKinds={rayjob},namespaces={a,b}").keys() == {
        ("JobKind", None, "rayjobs.ray.io"), ("ClusterRole", None, "jobflow-operator-rayjob"),
        ("RoleBinding", "a", "jobflow-operator-rayjob"), ("RoleBinding", "b", "jobflow-operator-rayjob")}
    with pytest.raises(RuntimeError, match="files/kinds/rayjobs.yaml"):
        added("jobKinds={rayjobs}")


@pytest.mark.private_plane
@pytest.mark.install("released")
def test_it_takes_over_the_released_install_with_a_flow_running_and_leaves_the_flows_behind(plane, namespace,
                                                                                            operators):
    restore(namespace, "own-crd.jsonl")
    plane.helm("install", *RELEASE, "--set=besideVolcano=true", "--take-ownership", "--force-conflicts",
               "--set=jobKinds={rayjob}")
    assert len(plane.api.items(JOB_KIND.path())) == 1
    until(lambda: plane.api.answers(namespace.path(STEP_RESULT)), "the new CRDs")
    operator = operators.start()
    flow = namespace.flow("edited")
    flow.finish("b", attempt=2)
    plane.helm("upgrade", *RELEASE, "--force-conflicts", f"--set=namespaces={{{namespace.name}}},jobKinds={{rayjob}}")
    (version,) = plane.api.get(FLOW_CRD)["spec"]["versions"]
    assert version["schema"]["openAPIV3Schema"]["properties"]["status"]["properties"]["conditions"]["type"] == "object"
    operators.kill(operator)
    operator = operators.start(f"--namespace={namespace.name}")
    flow.finish("c")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b b gone c")
    namespace.submit(graph("a", a={"forEach": {"count": 1}}), "new").job("a[0]")

    operators.kill(operator)
    plane.helm("uninstall", "jobflow", f"--namespace={SYSTEM_NAMESPACE}")
    assert plane.api.items(JOB_KIND.path()) == []
    assert plane.kubectl("get", "deployments", "--all-namespaces", "--output=name").stdout == ""
    assert len(namespace.items(JOB_FLOW)) > 1 and flow.is_untouched("c")
