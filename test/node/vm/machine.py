"""A virtual machine with containerd, a kubelet and kube-proxy, under QEMU's software emulation.

The guest can reach nothing but the API server and the tests' S3 server. The host reaches it through forwarded loopback
ports, and never dials one of its addresses: on the host's network, that would be someone else's.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from cluster import binaries
from cluster.control_plane import KUBERNETES_SERVICE_IP, ControlPlane
from cluster.paths import BUILD
from cluster.ports import reserve_port
from cluster.process import Process
from node.vm.images import build_images

DISK = BUILD / "node"
CONSOLE_LOG = DISK / "console.log"
# The API server dials a kubelet by the name of its node.
NODE_NAME = "localhost"
# As the guest sees them. QEMU would pass the first to the host's loopback, were the guest not sealed in.
HOST_ADDRESS = "10.0.2.2"
API_SERVER_ADDRESS = "10.0.2.100"
API_SERVER_PORT = 6443
BUCKET_ADDRESS = "10.0.2.101"
BUCKET_PORT = 8333
# The second line is for speed. The timer that the kernel would fall back on is very slow to emulate, and QEMU would
# translate a program anew for each random address that it is loaded at.
KERNEL_PARAMETERS = ("root=/dev/vda init=/init console=ttyS0 quiet panic=-1 net.ifnames=0 "
                     "tsc=reliable norandmaps mitigations=off init_on_alloc=0")


def _write_kubeconfig(plane: ControlPlane, path: Path) -> None:
    kubeconfig = json.loads(plane.admin_kubeconfig.read_text())
    kubeconfig["clusters"][0]["cluster"].update({"server": f"https://{API_SERVER_ADDRESS}:{API_SERVER_PORT}",
                                                 "tls-server-name": KUBERNETES_SERVICE_IP})
    path.write_text(json.dumps(kubeconfig))


def _build_second_disk(plane: ControlPlane) -> Path:
    """What the guest mounts at /mnt: guest/, the programs, the images and the credentials."""
    files, disk = plane.folder / "guest", plane.folder / "guest.ext4"
    shutil.copytree(Path(__file__).with_name("guest"), files)
    for program in ("kubelet", "kube-proxy"):
        shutil.copy(binaries.find(program), files)
    shutil.copy(plane.cert_file, files / "ca.crt")
    _write_kubeconfig(plane, files / "kubeconfig")
    build_images(files / "images", DISK / "busybox")
    subprocess.run(["mke2fs", "-q", "-t", "ext4", "-d", files, disk, "1G"], check=True, stdout=subprocess.DEVNULL,
                   env={"PATH": f"{os.environ['PATH']}:/usr/sbin"})
    shutil.rmtree(files)
    return disk


@contextmanager
def virtual_machine(plane: ControlPlane, bucket_port: int,
                    guest_port_by_host_port: Mapping[int, int]) -> Iterator[Process]:
    """Yields QEMU's process as soon as it has started. What the guest writes to its disks is thrown away."""
    kubelet_port = reserve_port()
    forwards = {kubelet_port: kubelet_port, **guest_port_by_host_port}
    network = ["user", "model=virtio-net-pci", "restrict=on", "ipv6=off",
               f"guestfwd=tcp:{API_SERVER_ADDRESS}:{API_SERVER_PORT}-cmd:socat - TCP:127.0.0.1:{plane.port}",
               f"guestfwd=tcp:{BUCKET_ADDRESS}:{BUCKET_PORT}-cmd:socat - TCP:127.0.0.1:{bucket_port}",
               *(f"hostfwd=tcp:127.0.0.1:{host}-:{guest}" for host, guest in forwards.items())]
    # The kernel hands a parameter that it does not know to init, as a variable.
    parameters = f"{KERNEL_PARAMETERS} KUBELET_PORT={kubelet_port}"
    drives = [word for disk in (DISK / "root.ext4", _build_second_disk(plane))
              for word in ("-drive", f"file={disk},format=raw,if=virtio,snapshot=on")]
    CONSOLE_LOG.unlink(missing_ok=True)
    qemu = Process(["qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-m", "3G", "-nodefaults",
                    "-display", "none", "-serial", "stdio", "-no-reboot", "-device", "virtio-rng-pci", *drives,
                    "-kernel", str(DISK / "kernel"), "-initrd", str(DISK / "initrd"), "-append", parameters,
                    "-nic", ",".join(network)], CONSOLE_LOG)
    try:
        yield qemu
    finally:
        qemu.kill()
