"""Loopback ports for child processes, safe to pick from several test processes at once."""

import random
import socket

_claims: list[socket.socket] = []


def reserve_port() -> int:
    """A free port that no other caller gets while this process lives."""
    while True:
        # Below the ephemeral range, so that no outgoing connection takes the port before its server binds it.
        port = random.SystemRandom().randrange(20000, 32000)
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0jobflow-port-{port}")
            with socket.socket() as trial:
                trial.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
            continue
        _claims.append(claim)
        return port
