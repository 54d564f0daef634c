"""The images that the node has. It can pull no other."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from cluster import binaries
from cluster.paths import BIN, ROOT
from integration.support.builders import IMAGE

PAUSE_IMAGE = "pause:local"
RCLONE_IMAGE = "rclone:local"


def build_images(folder: Path, busybox: Path) -> None:
    """The operator's, as `make image` builds it, two of Debian's static busybox, and one that adds rclone."""
    folder.mkdir()
    subprocess.run([ROOT / ".ci/build-image.sh", BIN / "operator", folder / "operator.tar"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "bin").mkdir()
        (root / "tmp").mkdir()
        (root / "tmp").chmod(0o1777)
        shutil.copy(busybox, root / "bin/busybox")
        for applet in set(subprocess.check_output([busybox, "--list"], text=True).split()) - {"busybox"}:
            (root / "bin" / applet).symlink_to("busybox")

        def pack(name: str, archive: str, *command: str) -> None:
            flags = ["--config.env=PATH=/bin", *(f"--config.cmd={word}" for word in command)]
            subprocess.run([ROOT / ".ci/pack-image.sh", root, name, folder / archive, *flags], check=True)

        pack(IMAGE, "busybox.tar", "sh")
        pack(PAUSE_IMAGE, "pause.tar", "sleep", "inf")
        shutil.copy(binaries.find("rclone"), root / "bin")
        # conda-forge's build needs no library, but names a loader.
        (root / "lib64").mkdir()
        shutil.copy("/lib64/ld-linux-x86-64.so.2", root / "lib64")
        pack(RCLONE_IMAGE, "rclone.tar", "rclone")
