"""Stands in for the server in a simulated pod, so that network probes have something to reach."""

import random
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


def random_pod_address() -> str:
    """Linux routes all of 127.0.0.0/8 to loopback, so each pod can have an address and any port of its own."""
    pick = random.SystemRandom().randrange
    return f"127.{pick(1, 255)}.{pick(1, 255)}.{pick(1, 255)}"


class PodListener(ThreadingTCPServer):
    """Answers every GET with `status` and `reply_headers`, and remembers what was asked."""

    daemon_threads = True

    def __init__(self, address: str, port: int = 0) -> None:
        super().__init__((address, port), _Handler)
        self.address = address
        self.port = self.server_address[1]
        self.status = 200
        self.reply_headers: dict[str, str] = {}
        self.requests: list[tuple[str, dict[str, str]]] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: PodListener

    def do_GET(self) -> None:
        self.server.requests.append((self.path, dict(self.headers)))
        self.send_response(self.server.status)
        for name, value in {"Content-Length": "0", **self.server.reply_headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass
