"""A node on loopback that does nothing but serve container logs to the API server."""

from __future__ import annotations

import io
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from cluster.api import NODE, POD, Json
from cluster.waiting import PATIENCE
from integration.support.builders import IMAGE
from integration.support.namespace import Namespace


class FakeKubelet:
    """A context manager. A followed log stays open until `exit_containers`, and then gets the line "bye"."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._logs: dict[tuple[str, str], str] = {}
        self._exited = threading.Event()

    def __enter__(self) -> FakeKubelet:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self) -> None:
                answer(self)

            def log_message(self, format: str, *args: object) -> None:
                pass

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._namespace.plane.cert_file, self._namespace.plane.key_file)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        status = {"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
                  "daemonEndpoints": {"kubeletEndpoint": {"Port": self._server.server_port}}}
        self._namespace.api.create(NODE.path(), NODE.new(self._namespace.name, status=status))
        return self

    def __exit__(self, *_: object) -> None:
        self.exit_containers()
        self._namespace.api.delete(self._namespace.path(POD), gracePeriodSeconds=0)
        self._namespace.api.delete(NODE.path(name=self._namespace.name))
        self._server.shutdown()
        self._server.server_close()

    def run_pod(self, job: Json, name: str, **log_by_container: str) -> None:
        """Acts as the controller of `job` too. A container whose name starts with "init" is an init container."""
        self._logs.update({(name, container): log for container, log in log_by_container.items()})
        labels = {"volcano.sh/job-name": job["metadata"]["name"]}
        if job["kind"] == "JobSet":
            template = job["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]
            labels = {**template["metadata"]["labels"], "jobset.sigs.k8s.io/jobset-name": job["metadata"]["name"]}
        spec: Json = {"nodeName": self._namespace.name}
        for container in log_by_container:
            key = "initContainers" if container.startswith("init") else "containers"
            spec.setdefault(key, []).append({"name": container, "image": IMAGE})
        self._namespace.create(POD, name, metadata={"labels": labels}, spec=spec)
        self.report(name, "Running", **{container: 0 if container.startswith("init") else None
                                        for container in log_by_container})

    def report(self, pod: str, phase: str, **exit_code_by_container: int | None) -> None:
        """A container without an exit code is running."""
        status: Json = {"phase": phase}
        for container, code in exit_code_by_container.items():
            key = "initContainerStatuses" if container.startswith("init") else "containerStatuses"
            state = {"running": {}} if code is None else {"terminated": {"exitCode": code}}
            status.setdefault(key, []).append({"name": container, "image": IMAGE, "state": state})
        self._namespace.api.patch(f"{self._namespace.path(POD, pod)}/status", {"status": status})

    def exit_containers(self) -> None:
        self._exited.set()

    def _answer(self, request: BaseHTTPRequestHandler) -> None:
        def send(text: str) -> None:
            request.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

        url = urlsplit(request.path)
        *_, pod, container = url.path.split("/")
        query = parse_qs(url.query)
        lines = io.StringIO(self._logs[pod, container]).readlines()  # only a line feed ends one
        request.send_response(200)
        request.send_header("Transfer-Encoding", "chunked")
        request.send_header("Connection", "close")
        request.end_headers()
        send("".join(lines[-int(query["tailLines"][0]):] if "tailLines" in query else lines))
        if "follow" in query:
            self._exited.wait(PATIENCE)
            send("bye\n")
        send("")
