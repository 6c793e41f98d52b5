"""The app in app/, and a test case that runs it."""

from __future__ import annotations

import io
import unittest
import zipfile
from collections.abc import Mapping
from typing import Any

from harness import BUILD, Daemon, wait_until

CONSTANT_SIZES = {3: 4, 4: 4, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 18: 4}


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


def for_javax(class_file: bytes) -> bytes:
    at, rewritten = 10, class_file[:10]
    for _ in range(int.from_bytes(class_file[8:10], "big") - 1):
        if class_file[at] == 1:
            end = at + 3 + int.from_bytes(class_file[at + 1:at + 3], "big")
            text = class_file[at + 3:end].replace(b"jakarta/", b"javax/")
            rewritten += b"\1" + len(text).to_bytes(2, "big") + text
        else:
            end = at + 1 + CONSTANT_SIZES[class_file[at]]
            rewritten += class_file[at:end]
        at = end
    return rewritten + class_file[at:]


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
