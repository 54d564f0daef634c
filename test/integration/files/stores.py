"""Makes stores of each kind, and looks into them behind the operator's back."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from cluster.api import ARTIFACT_STORE, CLAIM, SECRET, Json
from cluster.bucket_server import BUCKET, BucketServer
from cluster.process_node.node import ProcessNode
from integration.support.namespace import Namespace

KINDS = ("own", "claim", "bucket")


class Stores:
    def __init__(self, namespace: Namespace, node: ProcessNode, server: Callable[[], BucketServer]) -> None:
        self._namespace = namespace
        self._node = node
        self._server = server

    def make(self, kind: str, keep_for: str = "1h") -> Json:
        """The store is named after its kind. Returns the fields of a flow that uses it."""
        if kind == "own":
            return {}
        if kind == "bucket":
            return self.bucket(kind, keep_for)
        self._namespace.create(CLAIM, "shared", spec={"accessModes": ["ReadWriteMany"],
                                                      "resources": {"requests": {"storage": "1Gi"}}})
        self._namespace.create(ARTIFACT_STORE, kind, spec={"claimName": "shared", "keepFor": keep_for})
        return {"artifactStore": kind}

    def bucket(self, name: str, keep_for: str = "1h", endpoint: str = "", **variables: str) -> Json:
        self._namespace.create(SECRET, name, stringData={**self._server().keys, **variables})
        bucket = {"url": f"s3://{BUCKET}/flows", "endpoint": endpoint or self._server().endpoint, "secretName": name}
        self._namespace.create(ARTIFACT_STORE, name, spec={"bucket": bucket, "keepFor": keep_for})
        return {"artifactStore": name}

    def folder_on_claim(self, place: str) -> Path:
        url = urlsplit(place)
        return self._node.volumes.claim_folder(self._namespace.name, url.netloc) / url.path.lstrip("/")

    def files(self, place: str) -> list[str]:
        """Below a place, or below a folder that holds places."""
        if place.startswith("s3:"):
            return self._server().objects(urlsplit(place).path.lstrip("/"))
        folder = self.folder_on_claim(place)
        # Unlike rglob, os.walk passes over a folder that a clean-up deletes meanwhile.
        paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
        return sorted(str(path.relative_to(folder)) for path in paths if path.is_file())

    def lose(self, place: str) -> None:
        if place.startswith("s3:"):
            self._server().rclone("purge", place.replace("s3://", ":s3:"))
        else:
            shutil.rmtree(self.folder_on_claim(place))
