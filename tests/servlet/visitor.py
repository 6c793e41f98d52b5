"""A client of the app's Visits servlet that keeps its cookie."""

from __future__ import annotations

import http.client
from collections.abc import Callable
from typing import Any

from harness import Daemon, Reply, request


def facts(reply: Reply) -> dict[str, str]:
    assert reply.status == 200, (reply.status, reply.text)
    return dict(line.split("=", 1) for line in reply.text.splitlines())


class Visitor:
    def __init__(self, port: int, app: str = "site") -> None:
        self.port, self.app, self.cookie = port, app, ""

    def send(self, path: str, body: Any = None, port: int = 0, **headers: str) -> Reply:
        fields = {name.replace("_", "-"): value for name, value in headers.items()}
        method = "GET" if body is None else "POST"
        reply = request(port or self.port, method, f"/{self.app}{path}", body, {"Cookie": self.cookie, **fields})
        self.cookie = (reply.headers["Set-Cookie"] or self.cookie).split(";")[0]
        return reply

    def visit(self, action: str, port: int = 0) -> dict[str, str]:
        return facts(self.send("/visit/" + action, port=port))

    def begin(self) -> Visitor:
        self.visit("begin")
        return self

    def hold(self, daemon: Daemon) -> Callable[[str], None]:
        """Keeps a request inside the session. The function that it returns has that set an attribute, and end."""
        wire = daemon.connect(daemon.port)
        wire.sendall(f"POST /{self.app}/visit/hold HTTP/1.1\r\nHost: test\r\nCookie: {self.cookie}\r\n"
                     "Content-Length: 20\r\n\r\n".encode())
        response = http.client.HTTPResponse(wire)
        daemon.test.addCleanup(response.close)
        response.begin()

        def release(name: str) -> None:
            wire.sendall(name.ljust(20, "\n").encode())
            response.read()

        return release
