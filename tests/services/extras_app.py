"""The app in app/, and a test case that runs it."""

from __future__ import annotations

import io
import unittest
import zipfile
from collections.abc import Mapping
from typing import Any

from harness import BUILD, Daemon, wait_until


def built_entries() -> dict[str, bytes]:
    with zipfile.ZipFile(BUILD / "tests/services/services_extras.war") as built:
        return {name: built.read(name) for name in built.namelist()}


def pack(entries: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return packed.getvalue()


def extras_war(more: Mapping[str, bytes] | None = None) -> bytes:
    return pack({**built_entries(), **(more or {})})


class ExtrasTest(unittest.TestCase):
    @classmethod
    def start_daemon(cls, **config: Any) -> Daemon:
        owner = unittest.TestCase()
        cls.addClassCleanup(owner.doCleanups)
        cls.daemon = Daemon(owner, **config).start()
        return cls.daemon

    def log(self) -> str:
        """The daemon's and the apps'."""
        return self.daemon.log() + "".join(file.read_text() for file in self.daemon.home.glob("data/logs/*.log"))

    def await_log(self, text: str) -> None:
        wait_until(lambda: text in self.log(), f"it logs {text}")

    def assert_unloads(self, name: str) -> None:
        self.daemon.admin("DELETE", f"/apps/{name}")
        self.await_log(f"{name} version 1 is unloaded")
        self.assertNotIn("did not unload by itself", self.log())
