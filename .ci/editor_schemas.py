"""Turns the CRDs into JSON schemas for editors. Usage: editor_schemas.py CRD_FOLDER OUTPUT_FOLDER"""

import json
import sys
from pathlib import Path
from typing import Any

import yaml

Schema = dict[str, Any]


def for_editors(declared: Schema) -> Schema:
    """An editor should mark an unknown field wherever the API server would refuse one."""
    schema = {key: value for key, value in declared.items() if not key.startswith("x-kubernetes-") and key != "format"}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = for_editors(schema[key])
    if "properties" in schema:
        schema["properties"] = {name: for_editors(field) for name, field in schema["properties"].items()}
        schema.setdefault("additionalProperties", bool(declared.get("x-kubernetes-preserve-unknown-fields")))
    return schema


def schema_of(crd: Schema) -> Schema:
    (version,) = crd["spec"]["versions"]
    schema = for_editors(version["schema"]["openAPIV3Schema"])
    schema["properties"] |= {"apiVersion": {"const": f"{crd['spec']['group']}/{version['name']}"},
                             "kind": {"const": crd["spec"]["names"]["kind"]}}
    return {**schema, "required": ["apiVersion", "kind", "metadata", *schema.get("required", [])]}


def main(crds: Path, output: Path) -> None:
    schemas = {name: schema_of(yaml.safe_load((crds / f"{name}s.yaml").read_text()))
               for name in ("jobflow", "jobtemplate", "cronjobflow", "jobflowtemplate", "artifactstore", "jobkind")}
    flow_template = schemas["cronjobflow"]["properties"]["spec"]["properties"]["flowTemplate"]
    flow_template["properties"]["spec"] = schemas["jobflow"]["properties"]["spec"]
    template_spec = schemas["jobflowtemplate"]["properties"]["spec"]
    template_spec["properties"] |= schemas["jobflow"]["properties"]["spec"]["properties"]
    template_spec["additionalProperties"] = False
    for name, schema in schemas.items():
        whole = {"$schema": "http://json-schema.org/draft-07/schema#", **schema}
        (output / f"{name}.schema.json").write_text(json.dumps(whole, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
