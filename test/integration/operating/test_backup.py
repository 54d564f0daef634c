"""Runs the commands of docs/backup.md as they stand there."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from cluster import binaries
from cluster.api import JOB_FLOW, JOB_TEMPLATE, VOLCANO_JOB
from cluster.control_plane import ControlPlane
from cluster.paths import ROOT
from cluster.waiting import PATIENCE, until
from integration.support.builders import CHANGED, QUICK_RETRY, graph


def follow(section: str, plane: ControlPlane, folder: Path) -> None:
    text = (ROOT / "docs" / "backup.md").read_text().split(f"\n## {section}\n")[1].split("\n## ")[0]
    environment = plane.environment()
    environment["PATH"] = os.path.dirname(binaries.find("kubectl")) + os.pathsep + environment["PATH"]
    script = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    subprocess.run(["sh", "-e", "-c", script], cwd=folder, env=environment, check=True, timeout=3 * PATIENCE)


@pytest.mark.private_plane
def test_restored_flows_repeat_no_finished_step_and_take_edits(plane, namespace, operators, tmp_path):
    first = operators.start()
    done = namespace.submit(graph("a"), "done")
    done.edit(graph("a b:a"))
    done.finish("a b")
    done.wait_for_phase("Succeed")
    busy = namespace.submit(graph("a b:a"), "busy", retryPolicy=QUICK_RETRY)
    busy.finish("a")
    busy.run("b")
    busy.wait_for_states(a="Succeeded", b="Running")
    follow("Back up", plane, tmp_path)

    # No kubelet runs the Deployment here, so scaling it has to be acted out.
    assert first.terminate() == 0
    for resource in (JOB_FLOW, JOB_TEMPLATE):
        namespace.api.delete(namespace.path(resource))
    until(lambda: not namespace.items(VOLCANO_JOB), "the jobs to go with their flows")
    follow("Restore", plane, tmp_path)
    operators.start()

    done, busy = namespace.flow("done"), namespace.flow("busy")
    busy.finish("b")
    busy.wait_for_phase("Succeed")
    busy.assert_ran("b")
    done.wait_for_phase("Succeed")
    done.assert_ran("")
    done.edit(graph("a b:a", b=CHANGED))
    done.assert_ran("b")
