"""Holds a container until the test lets it go on, since no sleep is long enough on a slow machine."""

from integration.support.namespace import Namespace

WAIT_FOR_GATE = "until [ -e /tmp/gate ]; do sleep 1; done"


def open_gate(namespace: Namespace, pod: str) -> None:
    # The container may end, and take `touch` with it, before that has reported its success.
    done = namespace.plane.kubectl("exec", f"--namespace={namespace.name}", pod, "--", "touch", "/tmp/gate",
                                   check=False)
    assert done.returncode in (0, 137), done.stderr
