"""Runs a command for the API's `exec`, and sends its output over a WebSocket. It takes no input."""

import base64
import hashlib
import json
import signal
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from cluster.api import Json
from cluster.process_node.launch import Runner

PROTOCOL = "v4.channel.k8s.io"
OUTPUT, ERRORS, STATUS = 1, 2, 3
# These are from RFC 6455.
KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
BINARY_FRAME, CLOSE_FRAME, NORMAL_CLOSURE = 0x82, 0x88, 1000


def handshake_headers(key: str) -> dict[str, str]:
    proof = base64.b64encode(hashlib.sha1((key + KEY_SUFFIX).encode()).digest()).decode()
    return {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": proof,
            "Sec-WebSocket-Protocol": PROTOCOL}


def _frame(kind: int, payload: bytes) -> bytes:
    size = len(payload)
    return (struct.pack("!BB", kind, size) if size < 126 else struct.pack("!BBH", kind, 126, size)) + payload


def _status(exit_code: int) -> Json:
    if not exit_code:
        return {"metadata": {}, "status": "Success"}
    return {"metadata": {}, "status": "Failure", "reason": "NonZeroExitCode",
            "message": f"command terminated with non-zero exit code: {exit_code}",
            "details": {"causes": [{"reason": "ExitCode", "message": str(exit_code)}]}}


def relay(runner: Runner, write: Callable[[bytes], object]) -> None:
    """Returns once the command has ended. A client that hangs up ends it."""
    lock = threading.Lock()

    def send(channel: int, payload: bytes) -> None:
        with lock:
            write(_frame(BINARY_FRAME, bytes([channel]) + payload))

    def copy(channel: int, pipe: IO[bytes]) -> None:
        with pipe:
            try:
                while piece := pipe.read(32 * 1024):
                    send(channel, piece)
            except OSError:
                runner.send(signal.SIGKILL)

    assert runner.child.stdout and runner.child.stderr
    errors = threading.Thread(target=copy, args=(ERRORS, runner.child.stderr), daemon=True)
    errors.start()
    copy(OUTPUT, runner.child.stdout)
    errors.join()
    code = runner.child.wait()
    with suppress(OSError):
        send(STATUS, json.dumps(_status(code if code >= 0 else 128 - code)).encode())
        write(_frame(CLOSE_FRAME, struct.pack("!H", NORMAL_CLOSURE)))
