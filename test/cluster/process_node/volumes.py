"""Volumes, as folders below the node's own."""

from pathlib import Path
from urllib.parse import quote

from cluster.api import CONFIG_MAP, SECRET, Api, Json
from cluster.process_node.config import ConfigError, read_config
from cluster.process_node.launch import Mount


class Volumes:
    def __init__(self, api: Api, folder: Path) -> None:
        self._api = api
        self._folder = folder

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

    def _prepare(self, pod: Json, volume: Json, folder: Path) -> Path:
        (kind,) = volume.keys() - {"name"}
        source = volume[kind]
        if kind == "persistentVolumeClaim":
            # The API server lets any text through as the name, `../` too.
            return self._folder / quote(f"{pod['metadata']['namespace']}/{source['claimName']}", safe="")
        if kind not in ("emptyDir", "configMap", "secret") or "items" in source:
            raise ConfigError(f"this node has only whole ConfigMaps and Secrets, emptyDir and claims: {volume['name']}")
        if kind != "emptyDir" and not folder.exists():
            files = read_config(self._api, pod, SECRET if kind == "secret" else CONFIG_MAP, source)
            folder.mkdir(parents=True)
            for name, content in files.items():
                (folder / name).write_bytes(content)
                (folder / name).chmod(source["defaultMode"])
        return folder
