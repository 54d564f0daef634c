"""The operator runs a flow from wherever it is installed: a prefix, a package, or the container image's files."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from cluster.operator_process import SYSTEM_NAMESPACE, operator_kubeconfig, service_account_token
from cluster.paths import BIN, MANIFESTS, ROOT
from integration.support.builders import graph
from integration.support.namespace import Namespace

pytestmark = pytest.mark.release_only
BUILD_TREE = BIN.parent


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def assert_runs_a_flow(namespace: Namespace) -> None:
    flow = namespace.submit(graph("a b:a"))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b")


def install(how: str, scratch: Path) -> Path:
    root = scratch / "root"
    if how == "install":
        run("cmake", "--install", BUILD_TREE, "--prefix", root)
        return root
    run("cpack", "-G", how, "--config", BUILD_TREE / "CPackConfig.cmake", "-B", scratch)
    if how == "DEB":
        run("dpkg-deb", "--extract", *scratch.glob("*.deb"), root)
    else:
        shutil.unpack_archive(next(scratch.glob("*.tar.gz")), root)
    return root


@pytest.mark.parametrize("how", ["install", "TGZ", "DEB"])
def test_an_installed_operator_runs_a_flow(plane, namespace, operators, tmp_path, how):
    (operator,) = install(how, tmp_path).glob("**/bin/operator")
    run(operator.with_name("kubectl-jobflow"), "--help")
    for name in ("default", "volcano"):
        shipped = operator.parents[1] / "share/jobflow/manifests" / name
        assert plane.kubectl("kustomize", shipped).stdout == plane.kubectl("kustomize", MANIFESTS / name).stdout
    operators.start_command(["env", f"--chdir={tmp_path}", str(operator)], f"--kubeconfig={operator_kubeconfig(plane)}")
    assert_runs_a_flow(namespace)


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_the_images_files_suffice_to_run_a_flow_with_in_cluster_credentials(plane, namespace, operators, tmp_path):
    root = tmp_path / "image"
    run(ROOT / ".ci" / "assemble-image-root.sh", BIN / "operator", root)
    mounted = root / "var/run/secrets/kubernetes.io/serviceaccount"
    mounted.mkdir(parents=True)
    (mounted / "token").write_text(service_account_token(plane))
    (mounted / "namespace").write_text(SYSTEM_NAMESPACE)
    (mounted / "ca.crt").write_text(plane.cert_file.read_text())
    environment = {"PATH": "/usr/sbin:/usr/bin", "KUBERNETES_SERVICE_HOST": "127.0.0.1",
                   "KUBERNETES_SERVICE_PORT": str(plane.port)}
    operators.start_command(["chroot", "--userspec=65532:65532", str(root), "/usr/local/bin/operator"], env=environment)
    assert_runs_a_flow(namespace)
