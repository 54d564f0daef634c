"""A proxy in front of kube-apiserver that misbehaves on request.

It ends TLS with the server's own certificate, so that a fault can single out requests. Each `pattern` is a regular
expression that is searched in "METHOD /path?query".
"""

from __future__ import annotations

import asyncio
import re
import ssl
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cluster.control_plane import ControlPlane
from cluster.ports import reserve_port


@dataclass
class Fault:
    """Strikes the next `times` matching requests. With no `statuses`, they take effect and their replies are lost."""

    pattern: str
    times: float
    statuses: Sequence[int] = ()
    struck: int = 0


@dataclass(eq=False)
class _Link:
    client: asyncio.StreamWriter
    server: asyncio.StreamWriter
    request: str = ""
    loses_reply: bool = False
    silent: bool = False

    def abort(self) -> None:
        self.client.transport.abort()
        self.server.transport.abort()


def _refusal(status: int) -> bytes:
    retry_after = "Retry-After: 1\r\n" if status == 429 else ""
    body = "injected fault"
    return f"HTTP/1.1 {status} Fault\r\n{retry_after}Content-Length: {len(body)}\r\n\r\n{body}".encode()


@dataclass
class FaultProxy:
    """A context manager. `requests` lists all that was asked, and `expired_watches` those answered with 410."""

    plane: ControlPlane
    port: int = field(default_factory=reserve_port)
    requests: list[str] = field(default_factory=list)
    expired_watches: list[str] = field(default_factory=list)
    _faults: list[Fault] = field(default_factory=list)
    _held: list[str] = field(default_factory=list)
    _links: set[_Link] = field(default_factory=set)

    def __enter__(self) -> FaultProxy:
        listening = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(listening)), daemon=True)
        self._thread.start()
        if not listening.wait(60):
            raise TimeoutError("the proxy did not start")
        return self

    def __exit__(self, *_: object) -> None:
        self.cut()
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def refuse(self, pattern: str, statuses: Sequence[int], times: float = float("inf")) -> Fault:
        """Answers with each of `statuses` in turn, without asking the server."""
        self._faults.append(fault := Fault(pattern, times, statuses))
        return fault

    def lose_replies(self, pattern: str, times: float) -> Fault:
        self._faults.append(fault := Fault(pattern, times))
        return fault

    def hold_replies(self, pattern: str) -> None:
        """Delays replies and watch events until `heal`, which makes a cache lag."""
        self._held.append(pattern)

    def heal(self) -> None:
        self._faults = []
        self._held = []

    def cut(self) -> None:
        """Breaks every open connection."""
        for link in list(self._links):
            self._loop.call_soon_threadsafe(link.abort)

    def silence(self) -> None:
        """The connections that are open now stay open, but never carry anything again. New ones work."""
        for link in list(self._links):
            link.silent = True

    async def _serve(self, listening: threading.Event) -> None:
        self._loop = asyncio.get_running_loop()
        self._stopping = asyncio.Event()
        self._upstream_tls = ssl.create_default_context(cafile=self.plane.cert_file)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.plane.cert_file, self.plane.key_file)
        server = await asyncio.start_server(self._connect, "127.0.0.1", self.port, ssl=tls)
        listening.set()
        await self._stopping.wait()
        server.close()

    async def _connect(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.plane.port, ssl=self._upstream_tls)
            link = _Link(to_client, to_server)
            self._links.add(link)
            replies = asyncio.create_task(self._pass_replies(from_server, link))
            try:
                await self._pass_requests(from_client, link)
            finally:
                replies.cancel()
                self._links.remove(link)
                link.abort()
        to_client.transport.abort()

    async def _pass_requests(self, from_client: asyncio.StreamReader, link: _Link) -> None:
        while True:
            head = await from_client.readuntil(b"\r\n\r\n")
            length = re.search(rb"\r\ncontent-length: *(\d+)", head, re.IGNORECASE)
            body = await from_client.readexactly(int(length[1]) if length else 0)
            if link.silent:
                continue
            link.request = head.partition(b" HTTP/")[0].decode()
            self.requests.append(link.request)
            fault = next((f for f in self._faults if f.struck < f.times and re.search(f.pattern, link.request)), None)
            if fault and fault.statuses:
                link.client.write(_refusal(fault.statuses[fault.struck % len(fault.statuses)]))
            else:
                link.loses_reply = fault is not None
                link.server.write(head + body)
            if fault:
                fault.struck += 1

    async def _pass_replies(self, from_server: asyncio.StreamReader, link: _Link) -> None:
        with suppress(OSError):
            while (data := await from_server.read(65536)) and not link.loses_reply:
                while any(re.search(pattern, link.request) for pattern in self._held):
                    await asyncio.sleep(0.05)
                if b'"code":410' in data:
                    self.expired_watches.append(link.request)
                if not link.silent:
                    link.client.write(data)
        if not link.silent:
            link.abort()
