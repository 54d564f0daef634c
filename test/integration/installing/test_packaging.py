"""The operator runs a flow from wherever it is installed: a prefix, a package, or the container image's files."""

import json
import os
import shlex
import shutil
import subprocess
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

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


@pytest.fixture(scope="module")
def image(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """What `make image` builds, unpacked: manifest.json, config.json, and the files in root/."""
    folder = tmp_path_factory.mktemp("image")
    run(ROOT / ".ci" / "build-image.sh", BIN / "operator", folder / "image.tar")
    shutil.unpack_archive(folder / "image.tar", folder)
    (manifest,) = json.loads((folder / "manifest.json").read_text())
    (folder / manifest["Config"]).rename(folder / "config.json")
    for layer in manifest["Layers"]:
        shutil.unpack_archive(folder / layer, folder / "root", "tar")
    return folder


def test_the_image_is_configured_as_the_dockerfile_says(image):
    last_stage = (ROOT / "Dockerfile").read_text().rpartition("\nFROM ")[2].replace("\\\n", "")
    said = dict(line.split(maxsplit=1) for line in last_stage.splitlines()[1:])
    assert said.keys() == {"LABEL", "COPY", "USER", "ENTRYPOINT"}
    assert json.loads((image / "config.json").read_text())["config"] == {
        "User": said["USER"], "Entrypoint": json.loads(said["ENTRYPOINT"]),
        "Labels": dict(label.split("=", 1) for label in shlex.split(said["LABEL"]))}


def test_the_image_holds_the_helper_where_pods_look_for_it(image):
    helper = image / "root/jobflow-helper"
    assert helper.read_bytes() == (BIN / "jobflow-helper").read_bytes() and helper.stat().st_mode & 0o777 == 0o755


def test_the_image_holds_the_licences_of_what_is_linked_in(image):
    assert "Permission is hereby granted" in (image / "root/usr/share/doc/jobflow/licences/libspdlog").read_text()


def test_the_image_holds_the_time_zones(image):
    zones = image / "root/usr/share/zoneinfo"
    with (zones / "Europe/Berlin").open("rb") as file:
        assert datetime(2030, 7, 1, tzinfo=ZoneInfo.from_file(file)).utcoffset() == timedelta(hours=2)
    assert [path for path in zones.rglob("*") if not path.resolve().is_relative_to(zones)] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_the_images_files_suffice_to_run_a_flow_with_in_cluster_credentials(plane, namespace, operators, image):
    root = image / "root"
    mounted = root / "var/run/secrets/kubernetes.io/serviceaccount"
    mounted.mkdir(parents=True)
    (mounted / "token").write_text(service_account_token(plane))
    (mounted / "namespace").write_text(SYSTEM_NAMESPACE)
    (mounted / "ca.crt").write_text(plane.cert_file.read_text())
    environment = {"PATH": "/usr/sbin:/usr/bin", "KUBERNETES_SERVICE_HOST": "127.0.0.1",
                   "KUBERNETES_SERVICE_PORT": str(plane.port)}
    operators.start_command(["chroot", "--userspec=65532:65532", str(root), "/usr/local/bin/operator"], env=environment)
    assert_runs_a_flow(namespace)
