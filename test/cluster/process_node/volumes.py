"""Volumes, as folders below the node's own."""

import shutil
from pathlib import Path
from urllib.parse import quote

from cluster.api import CLAIM, CONFIG_MAP, SECRET, Api, Json
from cluster.process_node.config import ConfigError, read_config
from cluster.process_node.launch import Mount
from cluster.process_node.variables import field_of


class Volumes:
    def __init__(self, api: Api, folder: Path) -> None:
        self._api = api
        self._folder = folder
        self._claim_uids: set[str] = set()

    def mounts_of(self, pod: Json, container: Json, pod_folder: Path) -> list[Mount]:
        volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes", [])}
        mounts = []
        for mount in container.get("volumeMounts", []):
            if "subPathExpr" in mount:
                raise ConfigError("this node does not support subPathExpr")
            folder = self._prepare(pod, volumes[mount["name"]], pod_folder / "volumes" / mount["name"])
            source = (folder / mount.get("subPath", "")).resolve()
            # An earlier container may have left a link there.
            if not source.is_relative_to(folder.resolve()):
                raise ConfigError(f"subPath {mount['subPath']} leaves its volume")
            if not source.exists():
                source.mkdir(parents=True)
            mounts.append(Mount(source, mount["mountPath"], mount.get("readOnly", False)))
        return mounts

    def claim_folder(self, namespace: str, name: str) -> Path:
        """A claim that is made again starts empty. A pod may also name one that does not exist."""
        # The API server lets any text through as the name, `../` too.
        name = quote(name, safe="")
        claim = self._api.find(CLAIM.path(namespace, name))
        if not claim:
            return self._folder / f"{namespace}.{name}"
        self._claim_uids.add(claim["metadata"]["uid"])
        return self._folder / claim["metadata"]["uid"]

    def remove_deleted_claims(self, namespace: str | None) -> None:
        if known := set(self._claim_uids):
            for uid in known - {claim["metadata"]["uid"] for claim in self._api.items(CLAIM.path(namespace))}:
                shutil.rmtree(self._folder / uid, ignore_errors=True)
                self._claim_uids.remove(uid)

    def _prepare(self, pod: Json, volume: Json, folder: Path) -> Path:
        (kind,) = volume.keys() - {"name"}
        source = volume[kind]
        if kind == "persistentVolumeClaim":
            return self.claim_folder(pod["metadata"]["namespace"], source["claimName"])
        if kind != "emptyDir" and not folder.exists():
            files = self._files_of(pod, kind, source)
            folder.mkdir(parents=True)
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
                (folder / name).chmod(source["defaultMode"])
        return folder

    def _files_of(self, pod: Json, kind: str, source: Json) -> dict[str, bytes]:
        items = source.get("items", [])
        if kind == "downwardAPI" and all("fieldRef" in item for item in items):
            return {item["path"]: field_of(pod, item["fieldRef"]["fieldPath"]).encode() for item in items}
        if kind in ("configMap", "secret") and not items:
            return read_config(self._api, pod, SECRET if kind == "secret" else CONFIG_MAP, source)
        raise ConfigError("this node mounts only whole ConfigMaps and Secrets, fields of the pod, emptyDir and claims, "
                          f"and not this {kind}")
