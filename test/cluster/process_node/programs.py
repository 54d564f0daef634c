"""Stands in for images: the programs that every container finds, beside those of the machine."""

import shutil
import subprocess
from pathlib import Path

from cluster import binaries
from cluster.paths import BIN
from cluster.process_node.launch import APPLETS, HELPER, MORE_PROGRAMS, PATH, Mount


def _link_busybox_applets(folder: Path) -> Mount:
    """They come last in PATH, so that a command written for the busybox image finds its programs."""
    folder.mkdir()
    if busybox := shutil.which("busybox", path=PATH):
        for applet in subprocess.check_output([busybox, "--list"], text=True).split():
            (folder / applet).symlink_to(busybox)
    return Mount(folder, APPLETS, read_only=True)


def program_mounts(folder: Path) -> list[Mount]:
    mounts = [_link_busybox_applets(folder / "busybox")]
    if (helper := BIN / "jobflow-helper").exists():
        mounts.append(Mount(helper, HELPER, read_only=True))
    if binaries.is_installed("rclone"):
        mounts.append(Mount(Path(binaries.find("rclone")), f"{MORE_PROGRAMS}/rclone", read_only=True))
    return mounts
