"""The part of the kubelet's API that `kubectl logs` and `kubectl jobflow cp` need."""

import ssl
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from cluster.control_plane import ControlPlane
from cluster.process_node import remote_command
from cluster.process_node.pod import Container

# Takes the names of the namespace, the pod and the container.
FindContainer = Callable[[str, str, str], Container | None]


class KubeletServer(ThreadingHTTPServer):
    """It listens on loopback, and answers only the API server."""

    def __init__(self, plane: ControlPlane, find: FindContainer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.find = find
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=plane.cert_file)
        tls.verify_mode = ssl.CERT_REQUIRED
        tls.load_cert_chain(plane.cert_file, plane.key_file)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


def _first_bytes(lines: Iterable[bytes], room: int) -> Iterator[bytes]:
    for line in lines:
        yield line[:room]
        room -= len(line)
        if room <= 0:
            return


class _Handler(BaseHTTPRequestHandler):
    server: KubeletServer
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = parse_qsl(url.query, keep_blank_values=True)
        _, service, *names = url.path.split("/")
        container = self.server.find(*names) if service in ("containerLogs", "exec") else None
        self.close_connection = True
        if service == "exec":
            self._execute(container, [value for name, value in query if name == "command"])
        else:
            self._send_log(container, dict(query))

    # The API server passes on the method that its client chose.
    do_POST = do_GET

    def _execute(self, container: Container | None, command: list[str]) -> None:
        if remote_command.PROTOCOL not in self.headers.get("Sec-WebSocket-Protocol", ""):
            self._answer(400, [f"this node runs commands only over a WebSocket of {remote_command.PROTOCOL}".encode()])
        elif not container or not container.run or not container.is_running():
            self._answer(400, [b"the container is not running"])
        else:
            self.send_response(101)
            for name, value in remote_command.handshake_headers(self.headers["Sec-WebSocket-Key"]).items():
                self.send_header(name, value)
            self.end_headers()
            remote_command.relay(container.run.execute(command), self.wfile.write)

    def _send_log(self, container: Container | None, query: dict[str, str]) -> None:
        run = (container.previous if "previous" in query else container.run) if container else None
        if not run:
            self._answer(400, [b"the container has not run"])
            return
        lines = run.log(int(query["tailLines"]) if "tailLines" in query else None, "follow" in query,
                        "timestamps" in query)
        self._answer(200, _first_bytes(lines, int(query["limitBytes"])) if "limitBytes" in query else lines)

    def _answer(self, code: int, pieces: Iterable[bytes]) -> None:
        self.send_response(code)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        # The reader may hang up, and the pod may be removed.
        with suppress(OSError):
            for piece in pieces:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: object) -> None:
        pass
