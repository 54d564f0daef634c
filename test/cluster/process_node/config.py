"""The ConfigMaps and Secrets that a pod names."""

import base64

from cluster.api import SECRET, Api, Json, Resource


class ConfigError(Exception):
    """The container waits with the reason CreateContainerConfigError, and this as its message."""


def read_config(api: Api, pod: Json, resource: Resource, reference: Json) -> dict[str, bytes]:
    name = reference.get("name") or reference["secretName"]
    found = api.find(resource.path(pod["metadata"]["namespace"], name)) or {}
    if not found and not reference.get("optional"):
        raise ConfigError(f'{resource.kind.lower()} "{name}" not found')
    data = found.get("data", {})
    texts, encoded = ({}, data) if resource == SECRET else (data, found.get("binaryData", {}))
    return {**{key: text.encode() for key, text in texts.items()},
            **{key: base64.b64decode(text) for key, text in encoded.items()}}
