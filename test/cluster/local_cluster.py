"""The control plane with the operator and a light node. Run as a module (`make cluster`), it stays up."""

import shlex
import signal
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from cluster import binaries
from cluster.control_plane import ControlPlane
from cluster.operator_process import operator_kubeconfig, spawn_operator
from cluster.paths import BIN, EXAMPLES
from cluster.ports import reserve_port
from cluster.process import Process
from cluster.process_node.launch import Unconfined, why_no_sandbox
from cluster.process_node.node import ProcessNode
from cluster.simulated_node import SimulatedNode
from cluster.web_view import WebView
from cluster.webhook import RESOLVE_SERVICES_BY_NAME, install_with_webhook_on, wait_for_webhook

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _ignore_stop_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _unwind(number: int, _frame: object) -> None:
    _ignore_stop_signals()
    raise SystemExit(128 + number)


def _choose_node(plane: ControlPlane, trusted: bool) -> AbstractContextManager[object]:
    if not (obstacle := why_no_sandbox()):
        print("The node ignores images: it runs each container's command with this machine's programs, in a sandbox.")
        return ProcessNode(plane)
    print(f"No sandbox can start here ({obstacle}).")
    if trusted:
        print("The node ignores images: it runs each container's command as a plain process of this machine.")
        return ProcessNode(plane, runner=Unconfined)
    print("So the node is simulated: its pods go through their phases, but no command runs, and there are no logs.")
    return SimulatedNode(plane.api)


@contextmanager
def local_cluster(trusted: bool = False) -> Iterator[tuple[ControlPlane, Process]]:
    """Yields the control plane and the operator. Ctrl-C removes everything, and a second one cannot cut that short.

    `trusted` says that only the project's own commands will run, so that they may do without a sandbox.
    """
    for number in STOP_SIGNALS:
        signal.signal(number, _unwind)
    print("Starting a private etcd, kube-apiserver and kube-controller-manager on loopback, and the operator with its "
          "webhook.", flush=True)
    with ExitStack() as stack:
        plane = stack.enter_context(ControlPlane([RESOLVE_SERVICES_BY_NAME]))
        webhook_port = reserve_port()
        install_with_webhook_on(plane, webhook_port)
        plane.start_controller_manager("namespace")
        stack.enter_context(_choose_node(plane, trusted))
        operator = spawn_operator(plane, [f"--kubeconfig={operator_kubeconfig(plane)}", "--bind-address=127.0.0.1",
                                          f"--webhook-port={webhook_port}"])
        stack.callback(operator.kill)
        stack.callback(_ignore_stop_signals)
        wait_for_webhook(plane)
        yield plane, operator


def main() -> None:
    with local_cluster() as (plane, operator), ExitStack() as stack:
        view = WebView(plane.admin_kubeconfig)
        stack.callback(view.process.kill)
        programs = shlex.quote(f"{BIN}:{binaries.find('kubectl').removesuffix('/kubectl')}")
        print(f"""
The cluster is up. In another terminal:

  export KUBECONFIG={shlex.quote(str(plane.admin_kubeconfig))} PATH={programs}:"$PATH"
  kubectl apply -f {shlex.quote(str(EXAMPLES / "training-pipeline.yaml"))}
  kubectl jobflow get training --watch

The web view is at {view.address}
The operator logs to {operator.log_file}. Ctrl-C stops and removes everything.""", flush=True)
        while True:
            operator.require_running()
            time.sleep(1)


if __name__ == "__main__":
    main()
