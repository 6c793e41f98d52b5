"""The app in app/, and a test case that shares one daemon running it."""

from __future__ import annotations

import io
import unittest
import zipfile
from collections.abc import Mapping
from typing import Any

from harness import BUILD, Daemon, Reply, request

FORM = "application/x-www-form-urlencoded"


def built_entries() -> dict[str, bytes]:
    with zipfile.ZipFile(BUILD / "tests/servlet/servlet_site.war") as built:
        return {name: built.read(name) for name in built.namelist()}


def pack(entries: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0)), data)
    return packed.getvalue()


def site_war(extra: Mapping[str, bytes] | None = None, without: str = "") -> bytes:
    entries = {name: data for name, data in built_entries().items()
               if not name.startswith("WEB-INF/classes/lib/") and name != without}
    entries["WEB-INF/classes/META-INF/services/jakarta.servlet.ServletContainerInitializer"] = b"site.Setup"
    return pack({**entries, **(extra or {})})


class SharedDaemon(unittest.TestCase):
    @classmethod
    def make_daemon(cls, **config: Any) -> Daemon:
        owner = unittest.TestCase()
        cls.addClassCleanup(owner.doCleanups)
        cls.daemon = Daemon(owner, **config)
        return cls.daemon

    def send(self, path: str, body: Any = None, method: str = "", **headers: str) -> Reply:
        """`If_Match=` sends If-Match."""
        fields = {name.replace("_", "-"): value for name, value in headers.items()}
        return request(self.daemon.port, method or ("GET" if body is None else "POST"), "/site" + path, body, fields)

    def events(self, prefix: str) -> list[str]:
        return [event for event in self.send("/do/events").text.split() if event.startswith(prefix)]

    def assert_echo(self, reply: Reply, facts: Mapping[str, str | None], status: int = 200) -> None:
        said = dict(line.split("=", 1) for line in reply.text.splitlines() if "=" in line)
        self.assertEqual((reply.status, {name: said.get(name) for name in facts}), (status, facts))
