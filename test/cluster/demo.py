"""`make demo`: runs the training pipeline, changes a parameter while it runs, and undoes a change."""

import os
import shlex
import subprocess
import sys

from cluster import binaries
from cluster.api import JOB_FLOW
from cluster.control_plane import ControlPlane
from cluster.local_cluster import local_cluster
from cluster.paths import EXAMPLES
from cluster.process import Process
from cluster.waiting import until

TRAINING, SWEEP = "training-pipeline.yaml", "sweep.yaml"


def _bold(text: str) -> str:
    return f"\033[1m{text}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


class Demo:
    def __init__(self, plane: ControlPlane, operator: Process) -> None:
        self._plane = plane
        self._operator = operator
        for name in (TRAINING, SWEEP):
            (plane.folder / name).write_text((EXAMPLES / name).read_text())

    def say(self, text: str) -> None:
        print(_bold(f"\n# {text}"), flush=True)

    def kubectl(self, arguments: str) -> None:
        print(f"\n$ kubectl {arguments}", flush=True)
        subprocess.run([binaries.find("kubectl"), *shlex.split(arguments)], cwd=self._plane.folder,
                       env=self._plane.environment(), check=True)

    def wait_for(self, step: str, state: str, name: str = "training") -> None:
        # On a busy machine, a short step can end before a status says that it runs.
        states = {state, "Succeeded"} if state == "Running" else {state}

        def reached() -> bool:
            self._operator.require_running()
            flow = self._plane.api.get(JOB_FLOW.path("default", name))
            status = flow.get("status", {})
            return status.get("observedGeneration") == flow["metadata"]["generation"] and any(
                entry["name"] == step and entry["state"] in states for entry in status.get("steps", []))

        until(reached, f"{step} to be {state}", 120)


def main() -> None:
    with local_cluster(trusted=True) as (plane, operator):
        demo = Demo(plane, operator)

        demo.say("1. Start a pipeline: prepare the data, train two models, publish the better one if it is good.")
        demo.kubectl(f"apply -f {TRAINING}")
        demo.wait_for("train-large", "Running")
        demo.kubectl("jobflow get training")

        demo.say("2. While it trains, lower one model's learning rate.")
        demo.kubectl("jobflow set training large-rate=0.001")
        demo.wait_for("train-large", "Running")

        demo.say("3. The running flow has followed: train-large started over, and train-small was left alone.")
        demo.kubectl("jobflow get training")

        demo.say("4. Outputs and files pass between steps. The new accuracy meets the `if` of publish, so that runs.")
        demo.kubectl("wait jobflow/training --for=condition=Complete --timeout=120s")
        demo.kubectl("jobflow get training")
        demo.kubectl("jobflow logs training train-large")
        demo.kubectl("jobflow logs training publish")

        demo.say("5. Try another rate. Its model is worse, so nothing is published.")
        demo.kubectl("jobflow set training large-rate=0.1")
        demo.wait_for("publish", "Skipped")
        demo.kubectl("jobflow get training")

        demo.say("6. Undo that. Nothing is trained again: the earlier model file comes back, and is published.")
        demo.kubectl("jobflow set training large-rate=0.001")
        demo.wait_for("publish", "Succeeded")
        demo.kubectl("jobflow get training")
        demo.kubectl("jobflow logs training publish")

        demo.say("7. Start a sweep over two rates and two sizes, and add a rate while it runs.")
        demo.kubectl(f"apply -f {SWEEP}")
        demo.wait_for("train", "Running", "sweep")
        demo.kubectl("""jobflow set sweep 'rates=["0.1","0.01","0.001"]'""")

        demo.say("8. Only the two new models are added. Each has run once, and pick has waited for all six.")
        demo.kubectl("wait jobflow/sweep --for=condition=Complete --timeout=120s")
        demo.kubectl("jobflow get sweep")
        demo.kubectl("jobflow get sweep score")
        demo.kubectl("get jobflows")
    print("\nThe control plane is gone. `make cluster` starts one that stays up, to try your own edits.\n"
          "There, as on any cluster, `kubectl jobflow ui` opens the web view.")


if __name__ == "__main__":
    main()
