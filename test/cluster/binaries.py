"""Finds the control plane's programs. Run as a module, it installs them into build/ if any is missing.

Its arguments name more programs of Kubernetes to install, such as kubelet. With `tools`, it installs Helm and promtool.
With `bucket`, it installs rclone and SeaweedFS.
"""

import hashlib
import io
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from cluster.paths import BUILD

KUBERNETES_VERSION = "1.34.3"
ETCD_VERSION = "3.6.5"
KUBERNETES_PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl")
PREFIX = BUILD / "control-plane"
TOOLS_PREFIX = BUILD / "tools"
BUCKET_PREFIX = BUILD / "bucket"
BUCKET_PACKAGES = {"rclone": "rclone=1.73", "weed": "seaweedfs=4.18"}


def _locate(program: str) -> str | None:
    # An installed set goes before PATH, which may hold a lone kubectl of another version.
    folders = (os.environ.get("KUBEBUILDER_ASSETS"), str(PREFIX / "bin"), str(TOOLS_PREFIX / "bin"),
               str(BUCKET_PREFIX / "bin"), os.environ.get("PATH"))
    return shutil.which(program, path=os.pathsep.join(filter(None, folders)))


def find(program: str) -> str:
    path = _locate(program)
    if not path:
        targets = {"helm": "tools", "promtool": "tools", "rclone": "bucket", "weed": "bucket"}
        target = targets.get(program, "control-plane")
        raise SystemExit(f"{program} not found: run `make {target}`, or set KUBEBUILDER_ASSETS to its folder")
    return os.path.abspath(path)


def is_installed(program: str) -> bool:
    return _locate(program) is not None


def download(url: str, checksums_url: str) -> bytes:
    """The file at `url`, provided that its SHA-256 is among the published ones."""
    with urllib.request.urlopen(checksums_url, timeout=60) as reply:
        published = reply.read().decode().split()
    with urllib.request.urlopen(url, timeout=60) as reply:
        content: bytes = reply.read()
    if hashlib.sha256(content).hexdigest() not in published:
        raise OSError(f"{url} does not match its checksum in {checksums_url}")
    return content


def _write_program(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(0o755)


def _install_from_conda_forge(packages: Sequence[str], prefix: Path) -> bool:
    if not shutil.which("micromamba"):
        return False
    print(f"Installing {', '.join(packages)} from conda-forge into {prefix}", flush=True)
    command = ["micromamba", "create", "--yes", "--quiet", f"--prefix={prefix}", "--override-channels",
               "--channel=conda-forge", *packages]
    return subprocess.run(command, check=False).returncode == 0


def _install_from_releases(kubernetes_programs: Sequence[str]) -> None:
    print(f"Downloading etcd {ETCD_VERSION} and Kubernetes {KUBERNETES_VERSION} into {PREFIX}", flush=True)
    arch = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    for program in kubernetes_programs:
        url = f"https://dl.k8s.io/release/v{KUBERNETES_VERSION}/bin/linux/{arch}/{program}"
        _write_program(PREFIX / "bin" / program, download(url, f"{url}.sha256"))

    release = f"https://github.com/etcd-io/etcd/releases/download/v{ETCD_VERSION}"
    name = f"etcd-v{ETCD_VERSION}-linux-{arch}"
    with tarfile.open(fileobj=io.BytesIO(download(f"{release}/{name}.tar.gz", f"{release}/SHA256SUMS"))) as archive:
        etcd = archive.extractfile(f"{name}/etcd")
        assert etcd
        _write_program(PREFIX / "bin" / "etcd", etcd.read())


def install_if_missing(kubernetes_programs: Sequence[str]) -> None:
    missing = [program for program in ("etcd", *kubernetes_programs) if not _locate(program)]
    packages = [f"kubernetes-{part}={KUBERNETES_VERSION}" for part in ("server", "node", "client")] + ["etcd"]
    if not missing or _install_from_conda_forge(packages, PREFIX):
        return
    try:
        _install_from_releases(kubernetes_programs)
    except OSError as error:
        raise SystemExit(f"Download failed: {error}\n"
                         f"Put {', '.join(missing)} on PATH, or in the folder named by KUBEBUILDER_ASSETS.") from error


def _unpack_promtool() -> None:
    """Debian has it only in the package of the server, which would start if it were installed."""
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run("apt-get download -qq prometheus && dpkg-deb --extract *.deb .", shell=True, cwd=folder,
                          check=False).returncode:
            print("Put promtool on PATH, or run apt-get update. Until then its test is skipped.")
        else:
            _write_program(TOOLS_PREFIX / "bin" / "promtool", Path(folder, "usr/bin/promtool").read_bytes())


def install_tools() -> None:
    if not is_installed("helm") and not _install_from_conda_forge(["kubernetes-helm=4"], TOOLS_PREFIX):
        print("Put Helm 4 on PATH, or install micromamba. Its tests are skipped, and no release can be made.")
    if not is_installed("promtool"):
        _unpack_promtool()


def install_bucket() -> None:
    if not all(map(is_installed, BUCKET_PACKAGES)) and not _install_from_conda_forge(list(BUCKET_PACKAGES.values()),
                                                                                     BUCKET_PREFIX):
        print("Put rclone and SeaweedFS's weed on PATH, or install micromamba. The tests of buckets are skipped.")


if __name__ == "__main__":
    if sys.argv[1:] == ["tools"]:
        install_tools()
    elif sys.argv[1:] == ["bucket"]:
        install_bucket()
    else:
        install_if_missing([*KUBERNETES_PROGRAMS, *sys.argv[1:]])
