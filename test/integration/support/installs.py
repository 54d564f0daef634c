"""The clusters that the operator meets, by the name that the `install` marker takes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cluster.control_plane import ControlPlane
from cluster.paths import CRD_FILES, MANIFESTS

STAND_INS = Path(__file__).resolve().parents[1] / "crds"
VOLCANO_JOB_CRD = STAND_INS / "volcano-job.yaml"
JOB_SET_CRD = STAND_INS / "jobset.yaml"
VOLCANO_COMMAND_CRD = STAND_INS / "volcano-command.yaml"
STOCK_FLOW_CRDS = STAND_INS / "stock-flow.yaml"
RELEASED_OPERATOR = STAND_INS / "released-operator.yaml"
RELEASED_FLOW_CRD = STAND_INS / "released-flow.yaml"

INSTALLS: dict[str, list[Path]] = {
    "native": [MANIFESTS / "default"],
    "volcano": [MANIFESTS / "volcano", VOLCANO_JOB_CRD, JOB_SET_CRD, STAND_INS / "queues.yaml",
                STAND_INS / "described-kinds.yaml"],
    "only-volcano-jobs": [MANIFESTS / "default", VOLCANO_JOB_CRD],
    "stock": [MANIFESTS / "operator", STOCK_FLOW_CRDS, VOLCANO_JOB_CRD],
    "released": [RELEASED_OPERATOR, RELEASED_FLOW_CRD, CRD_FILES / "jobtemplates.yaml", VOLCANO_JOB_CRD],
    "nothing": [],
    "no-crds": [MANIFESTS / "operator"],
}


@contextmanager
def installed_plane(install: str, apiserver_flags: Sequence[str] = ()) -> Iterator[ControlPlane]:
    with ControlPlane(apiserver_flags) as plane:
        plane.install(*INSTALLS[install])
        plane.start_controller_manager()
        yield plane
