"""The app in app/, with its package `shared` as a library of the daemon's."""

from __future__ import annotations

import functools
import io
import os
import unittest
import zipfile
from typing import Any

from harness import BUILD, Daemon, wait_until

SHARED = "WEB-INF/classes/shared/"


@functools.cache
def repacked(shared: bool) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(BUILD / "tests/tenancy/tenancy_mistakes.war") as war, zipfile.ZipFile(packed, "w") as out:
        for name in war.namelist():
            if name.startswith(SHARED) == shared:
                out.writestr(name.removeprefix("WEB-INF/classes/") if shared else name, war.read(name))
    return packed.getvalue()


class Host(Daemon):
    """A started daemon with the app deployed as `neighbour`."""

    def __init__(self, test: unittest.TestCase, **config: Any) -> None:
        super().__init__(test, shared_lib="lib", **config)
        (self.home / "lib").mkdir()
        (self.home / "lib/shared.jar").write_bytes(repacked(shared=True))
        self.start().add("neighbour")

    def add(self, name: str) -> None:
        self.deploy(name, repacked(shared=False))

    def call(self, app: str, method: str) -> str:
        reply = self.get(f"/{app}/{method.replace('.', '/')}")
        self.test.assertEqual(reply.status, 200, reply.text + self.log())
        return reply.text

    def remove(self, name: str) -> None:
        """Returns once the app is unloaded, which nobody asks for."""
        self.test.assertLess(self.admin("DELETE", f"/apps/{name}").status, 300)
        self.await_unloads()

    def await_unloads(self) -> None:
        wait_until(lambda: self.metric("insula_unloads_pending") == 0, "the old versions are unloaded")

    def hits(self, app: str, limit: str) -> float:
        return self.metric(f'insula_app_limit_hits_total{{app="{app}",limit="{limit}"}}')

    def open_files(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))
