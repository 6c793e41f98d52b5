"""Runs the built program on loopback ports of its own, as a user would."""

from __future__ import annotations

import http.client
import io
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import unittest
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("INSULA_BUILD", Path(__file__).resolve().parents[2] / "build"))
INSULA = BUILD / "bin/insula"
PATIENCE = 120  # seconds; only a failing test waits this long
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "INSULA_ADMIN_TOKEN"}


def probe_war(label: str, extra: Mapping[str, bytes] | None = None) -> bytes:
    """The app in app/, answering with `label`, with `extra` entries added or replaced."""
    with zipfile.ZipFile(BUILD / "tests/e2e/e2e_probe.war") as built:
        entries = {name: built.read(name) for name in built.namelist()}
    entries.update({"WEB-INF/classes/label.txt": label.encode(), **(extra or {})})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as war:
        for name, data in entries.items():
            war.writestr(name, data)
    return packed.getvalue()


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.02)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Any:
        return json.loads(self.body)


def request(port: int, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None,
            tls: ssl.SSLContext | None = None) -> Reply:
    connection = (http.client.HTTPSConnection("127.0.0.1", port, timeout=PATIENCE, context=tls) if tls
                  else http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE))
    try:
        connection.request(method, path, body, dict(headers or {}))
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


class Daemon:
    """Not yet started. `config` is laid over a configuration with free ports and a small heap."""

    def __init__(self, test: unittest.TestCase, **config: Any) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="insula-e2e-"))
        test.addCleanup(shutil.rmtree, self.home)
        self.test = test
        self.tls: ssl.SSLContext | None = None  # for get() and admin()
        self.configure(**config)

    def configure(self, **config: Any) -> None:
        defaults = {"listen": "127.0.0.1:0", "admin": {"listen": "127.0.0.1:0"}, "vm": {"heap": "128m"}}
        (self.home / "insula.yaml").write_text(json.dumps({**defaults, **config}))

    def launch(self, **environment: str) -> Daemon:
        """Returns once it listens, which is before its stored apps have started."""
        with (self.home / "log").open("wb") as log:
            self.process = subprocess.Popen([INSULA, "serve", "--config", "insula.yaml"], cwd=self.home,
                                            env={**ENVIRONMENT, **environment}, stdout=log, stderr=log)
        self.test.addCleanup(self.kill)
        wait_until(lambda: "admin API at" in self.log() or self.process.poll() is not None, "it listens")
        urls = re.search(r"apps at \S+:(\d+), admin API at (\S+:(\d+))", self.log())
        if not urls:
            raise AssertionError(f"the daemon did not start:\n{self.log()}")
        self.port, self.admin_url, self.admin_port = int(urls[1]), urls[2], int(urls[3])
        self.token = environment.get("INSULA_ADMIN_TOKEN") or (self.home / "data/admin-token").read_text().strip()
        return self

    def start(self, **environment: str) -> Daemon:
        self.launch(**environment).await_readiness()
        return self

    def await_readiness(self) -> None:
        wait_until(lambda: self.admin("GET", "/readyz").status == 200, "it is ready")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def log(self) -> str:
        return (self.home / "log").read_text(errors="replace")

    def app_log(self, name: str) -> str:
        file = self.home / f"data/logs/{name}.log"
        return file.read_text(errors="replace") if file.exists() else ""

    def run(self, *arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
        """Runs the program in the daemon's folder."""
        return subprocess.run([INSULA, *arguments], cwd=self.home, env={**ENVIRONMENT, **environment},
                              capture_output=True, text=True, timeout=PATIENCE)

    def get(self, path: str) -> Reply:
        return request(self.port, "GET", path, tls=self.tls)

    def admin(self, method: str, path: str, body: Any = None) -> Reply:
        return request(self.admin_port, method, path, body, {"Authorization": f"Bearer {self.token}"}, self.tls)

    def deploy(self, name: str, bundle: bytes) -> Reply:
        reply = self.admin("PUT", f"/apps/{name}", bundle)
        self.test.assertIn(reply.status, (200, 201), reply.text + self.log())
        return reply

    def metric(self, series: str) -> float:
        """The value of one series, named with its labels as /metrics spells them."""
        page = self.admin("GET", "/metrics").text
        found = re.search(rf"^{re.escape(series)} (\S+)$", page, re.MULTILINE)
        if not found:
            raise AssertionError(f"no {series} in\n{page}")
        return float(found[1])

    def connect(self, port: int) -> socket.socket:
        wire = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.test.addCleanup(wire.close)
        return wire

    def hold(self, name: str) -> Callable[[], str]:
        """Keeps a request inside the app. The function that it returns lets it go on, and gives the rest of the body."""
        wire = self.connect(self.port)
        wire.sendall(f"POST /{name}/hold HTTP/1.1\r\nHost: test\r\nContent-Length: 1\r\n\r\n".encode())
        response = http.client.HTTPResponse(wire)
        self.test.addCleanup(response.close)
        response.begin()
        self.test.assertEqual(response.read(5), b"held ")

        def release() -> str:
            wire.sendall(b".")
            return response.read().decode()

        return release
