"""What `make release` makes."""

import hashlib
import json
import os
import shutil
import subprocess
import tarfile

import jsonschema
import pytest
import yaml

from cluster import binaries
from cluster.paths import BIN, CRD_FILES, EXAMPLES, MANIFESTS, ROOT
from integration.support.builders import graph

pytestmark = [pytest.mark.release_only, pytest.mark.skipif(not binaries.is_installed("helm"), reason="no helm")]


def output_of(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@pytest.mark.private_plane
@pytest.mark.install("nothing")
def test_each_part_of_a_release_works_outside_the_checkout(plane, namespace, operators, tmp_path):
    folders = [os.path.dirname(binaries.find(program)) for program in ("helm", "kubectl")]
    release = tmp_path / "release"
    output_of(ROOT / ".ci/release.sh", BIN.parent, release, "https://example.com/v",
              env={**os.environ, "PATH": os.pathsep.join([*folders, os.environ["PATH"]])})
    output_of("sha256sum", "--check", "SHA256SUMS", cwd=release)
    plane.helm("install", "jobflow", *release.glob("*.tgz"), "--namespace=jobflow-system", "--create-namespace")
    plane.install(*release.glob("jobflow-[0-9]*.yaml"))
    output_of("dpkg-deb", "--extract", *release.glob("*.deb"), tmp_path / "root")
    operators.start_command([str(tmp_path / "root/usr/bin/operator")], f"--kubeconfig={plane.admin_kubeconfig}")
    namespace.submit(graph("a")).job("a")

    (platform,) = yaml.safe_load((release / "krew-jobflow.yaml").read_text())["spec"]["platforms"]
    archive = release / platform["uri"].removeprefix("https://example.com/v/")
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == platform["sha256"]
    with tarfile.open(archive) as members:
        assert [each.name for each in members if not each.isfile() and not each.isdir()] == [], "Krew refuses these"
    shutil.unpack_archive(archive, tmp_path / "plugin")
    for licences in ("plugin/licences", "root/usr/share/doc/jobflow/licences"):
        assert "Permission is hereby granted" in (tmp_path / licences / "libyaml-cpp").read_text()
        assert "=== preact\n\nThe MIT License" in (tmp_path / licences / "web-view").read_text()
    plugin = tmp_path / "plugin" / platform["bin"]
    bundled = [line for line in output_of("ldd", plugin).splitlines() if "fmt" in line or "yaml" in line]
    assert bundled and all(str(tmp_path) in line for line in bundled)
    assert "flow" in output_of(plugin, "list", "-n", namespace.name, env=plane.environment())


@pytest.mark.private_plane
@pytest.mark.install("nothing")
def test_an_install_from_a_git_url_runs_a_flow(plane, namespace, node, operators, tmp_path):
    shutil.copytree(MANIFESTS, tmp_path / "manifests")
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m manifests"):
        output_of("git", *command.split(), cwd=tmp_path)
    plane.kubectl("apply", "--kustomize", f"file://{tmp_path}//manifests/default")
    plane.install()
    operators.start()
    flow = namespace.submit(graph("a b:a"))
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b")


def test_the_editors_schemas_take_every_example_and_mark_a_misspelt_field(tmp_path):
    output_of("/usr/bin/python3", "-B", ROOT / ".ci/editor_schemas.py", CRD_FILES, tmp_path)

    def faults(text):
        return [error.message for each in yaml.safe_load_all(text) if each["apiVersion"].startswith("flow.")
                for error in jsonschema.Draft7Validator(
                    json.loads((tmp_path / f"{each['kind'].lower()}.schema.json").read_text())).iter_errors(each)]

    assert [fault for path in EXAMPLES.glob("*.yaml") for fault in faults(path.read_text())] == []
    (fault,) = faults((EXAMPLES / "nightly-etl.yaml").read_text().replace("maxAge: 168h", "maxAge: 1h, size: 1"))
    assert "'size' was unexpected" in fault
