"""The part of the kubelet's API that `kubectl logs` needs."""

import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from cluster.control_plane import ControlPlane
from cluster.process_node.pod import Container

# Takes the names of the namespace, the pod and the container.
FindContainer = Callable[[str, str, str], Container | None]


class LogServer(ThreadingHTTPServer):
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


class _Handler(BaseHTTPRequestHandler):
    server: LogServer
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        _, service, *names = url.path.split("/")
        container = self.server.find(*names) if service == "containerLogs" else None
        run = (container.previous if "previous" in query else container.run) if container else None
        self.send_response(200 if run else 400)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        tail = int(query["tailLines"]) if "tailLines" in query else None
        lines = run.log(tail, "follow" in query, "timestamps" in query) if run else [b"the container has not run"]
        # The reader may hang up, and the pod may be removed.
        with suppress(OSError):
            for line in lines:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: object) -> None:
        pass
