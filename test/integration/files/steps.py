"""Steps that run for real on the light node, and that the restricted Pod Security profile admits."""

from typing import Any

from cluster.api import Json
from cluster.waiting import until
from integration.support.builders import IMAGE
from integration.support.flow import Flow

CACHE: Json = {"maxAge": "1h"}
CONTINUE: Json = {"action": "Continue"}
OUT = {"data": "/out"}
RESTRICTED: Json = {"runAsNonRoot": True, "runAsUser": 1000, "allowPrivilegeEscalation": False,
                    "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}


def script(name: str, text: str, container: Json | None = None, **fields: Any) -> Json:
    return {"name": name, "container": {"image": IMAGE, "securityContext": RESTRICTED, **(container or {})},
            "script": text, **fields}


def says(name: str, text: str, **fields: Any) -> Json:
    """What the script prints is the output `text`."""
    return script(name, text, outputFiles={"text": "/dev/stdout"}, **fields)


def data_of(step: str) -> dict[str, str]:
    """The `inputs` of a step that finds the other's OUT at /in."""
    return {"/in": f"$(steps.{step}.artifacts.data)"}


def ended(flow: Flow, step: str) -> Json:
    return until(lambda: entry if (entry := flow.steps().get(step, {})).get("state") in ("Succeeded", "Failed") else {},
                 f"step {step} to end")


def text_of(flow: Flow, step: str) -> str:
    entry = ended(flow, step)
    assert entry["state"] == "Succeeded", entry
    return str(entry["outputs"]["text"])


def cause_of(flow: Flow, step: str) -> str:
    entry = ended(flow, step)
    assert entry["state"] == "Failed", entry
    return f"{entry['reason']}: {entry['message']}"


def place_of(flow: Flow, step: str) -> str:
    return str(flow.wait_for_step(step, state="Succeeded")["artifacts"]["data"])
