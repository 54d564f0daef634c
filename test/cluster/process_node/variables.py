"""A container's variables, and the kubelet's expansion of $(NAME)."""

import re
from collections.abc import Mapping

from cluster.api import CONFIG_MAP, SECRET, Api, Json
from cluster.process_node.config import ConfigError, read_config


def expand(text: str, variables: Mapping[str, str]) -> str:
    """`$$` is a `$`, an unknown name is left as it stands, and what is put in is not searched again."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda found: "$" if found[1] is None else variables.get(found[1], found[0]),
                  text)


def field_of(pod: Json, path: str) -> str:
    if keyed := re.fullmatch(r"metadata\.(\w+)\['(.*)'\]", path):
        return pod["metadata"].get(keyed[1], {}).get(keyed[2], "")
    part, name = path.split(".")
    return pod[part].get(name.replace("IPs", "IP"), "")


def _value_from(api: Api, pod: Json, source: Json) -> str | None:
    if "fieldRef" in source:
        return field_of(pod, source["fieldRef"]["fieldPath"])
    for field, resource in (("configMapKeyRef", CONFIG_MAP), ("secretKeyRef", SECRET)):
        if reference := source.get(field):
            data = read_config(api, pod, resource, reference)
            if reference["key"] in data:
                return data[reference["key"]].decode(errors="replace")
            if reference.get("optional"):
                return None
            raise ConfigError(f"couldn't find key {reference['key']} in {resource.kind} {reference['name']}")
    raise ConfigError(f"this node does not support {', '.join(source)}")


def variables_of(api: Api, pod: Json, container: Json) -> dict[str, str]:
    """Each `value` sees the variables before it."""
    variables = {}
    for source in container.get("envFrom", []):
        field, resource = ("secretRef", SECRET) if "secretRef" in source else ("configMapRef", CONFIG_MAP)
        for key, content in read_config(api, pod, resource, source[field]).items():
            variables[source.get("prefix", "") + key] = content.decode(errors="replace")
    for entry in container.get("env", []):
        if "valueFrom" not in entry:
            variables[entry["name"]] = expand(entry.get("value", ""), variables)
        elif (value := _value_from(api, pod, entry["valueFrom"])) is not None:
            variables[entry["name"]] = value
    return variables
