"""The control plane with the operator and a simulated node. Run as a module (`make cluster`), it stays up."""

import shlex
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from cluster import binaries
from cluster.control_plane import ControlPlane
from cluster.operator_process import operator_kubeconfig, spawn_operator
from cluster.paths import BIN, EXAMPLES, MANIFESTS
from cluster.process import Process
from cluster.simulated_node import SimulatedNode

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _ignore_stop_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _unwind(number: int, _frame: object) -> None:
    _ignore_stop_signals()
    raise SystemExit(128 + number)


@contextmanager
def sandbox() -> Iterator[tuple[ControlPlane, Process]]:
    """Yields the control plane and the operator. Ctrl-C removes everything, and a second one cannot cut that short."""
    for number in STOP_SIGNALS:
        signal.signal(number, _unwind)
    print("Starting a private etcd, kube-apiserver and kube-controller-manager on loopback, and the operator.")
    print("The node is simulated: its pods go through their phases, but no container runs, so there are no logs.",
          flush=True)
    with ExitStack() as stack:
        plane = stack.enter_context(ControlPlane())
        plane.install(MANIFESTS / "default")
        plane.start_controller_manager("namespace")
        stack.enter_context(SimulatedNode(plane.api))
        operator = spawn_operator(plane, [f"--kubeconfig={operator_kubeconfig(plane)}"])
        stack.callback(operator.kill)
        stack.callback(_ignore_stop_signals)
        yield plane, operator


def main() -> None:
    with sandbox() as (plane, operator):
        programs = shlex.quote(f"{BIN}:{binaries.find('kubectl').removesuffix('/kubectl')}")
        print(f"""
The cluster is up. In another terminal:

  export KUBECONFIG={shlex.quote(str(plane.admin_kubeconfig))} PATH={programs}:"$PATH"
  kubectl apply -f {shlex.quote(str(EXAMPLES / "training-pipeline.yaml"))}
  kubectl jobflow get training --watch

The operator logs to {operator.log_file}. Ctrl-C stops and removes everything.""", flush=True)
        while True:
            operator.require_running()
            time.sleep(1)


if __name__ == "__main__":
    main()
