"""A real S3 server on loopback: SeaweedFS, with one bucket and one key."""

from __future__ import annotations

import json
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from cluster import binaries
from cluster.ports import reserve_port
from cluster.process import Process
from cluster.waiting import until

BUCKET = "artifacts"
START_SECONDS = 120


class BucketServer:
    """A context manager. `keys` holds the variables for a store's Secret."""

    def __init__(self) -> None:
        self.port = reserve_port()
        self._grpc_ports = {part: reserve_port() for part in ("master", "volume", "filer", "s3")}
        self.endpoint = f"http://127.0.0.1:{self.port}"
        # Without the last of these, a client that lacks a key would ask a cloud's metadata address for one.
        self.keys = {"AWS_ACCESS_KEY_ID": secrets.token_hex(8), "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
                     "AWS_EC2_METADATA_DISABLED": "true"}

    def __enter__(self) -> BucketServer:
        self._folder = Path(tempfile.mkdtemp(prefix="jobflow-bucket-"))
        self._server = Process([binaries.find("weed"), "server", *self._flags()], self._folder / "weed.log",
                               {"PATH": "/usr/bin:/bin", "HOME": str(self._folder)})
        try:
            until(self._listens, "SeaweedFS to listen", START_SECONDS)
            self.rclone("mkdir", f":s3:{BUCKET}")
            self.rclone("copyto", __file__, f":s3:{BUCKET}/trial")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._server.kill()
        shutil.rmtree(self._folder)
        # No flag moves these into the folder.
        for part, port in self._grpc_ports.items():
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)

    def _flags(self) -> list[str]:
        key = {"accessKey": self.keys["AWS_ACCESS_KEY_ID"], "secretKey": self.keys["AWS_SECRET_ACCESS_KEY"]}
        user = {"name": "tester", "credentials": [key], "actions": ["Admin", "Read", "Write", "List"]}
        (self._folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        return ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
                f"-dir={self._folder}", "-volume.max=32", "-master.volumeSizeLimitMB=1024", "-volume.minFreeSpace=0",
                "-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0", f"-s3.config={self._folder}/s3.json",
                f"-s3.localSocket={self._folder}/s3.sock", f"-filer.localSocket={self._folder}/filer.sock",
                *(f"-{part}.port={reserve_port()}" for part in ("master", "volume", "filer")),
                *(f"-{part}.port.grpc={port}" for part, port in self._grpc_ports.items())]

    def _listens(self) -> bool:
        self._server.require_running()
        with socket.socket() as link:
            return link.connect_ex(("127.0.0.1", self.port)) == 0

    def rclone(self, *arguments: str) -> str:
        """In its arguments, `:s3:` is this server."""
        variables = {**self.keys, "RCLONE_CONFIG": "/dev/null", "RCLONE_S3_ENV_AUTH": "true",
                     "RCLONE_S3_PROVIDER": "Other", "RCLONE_S3_ENDPOINT": self.endpoint, "HOME": str(self._folder)}
        done = subprocess.run([binaries.find("rclone"), *arguments], env=variables, capture_output=True,
                              errors="replace", check=False)
        if done.returncode:
            raise RuntimeError(f"rclone {' '.join(arguments)}: {done.stderr}")
        return done.stdout

    def objects(self, prefix: str) -> list[str]:
        """Their names below the prefix."""
        return sorted(self.rclone("lsf", "--recursive", "--files-only", f":s3:{BUCKET}/{prefix}").splitlines())
