"""Builds the two apps that the servers are measured with, and the launchers of the embedded peers."""

from __future__ import annotations

import io
import os
import subprocess
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
OUT = BUILD / "bench/servers"


@cache
def jars(profile: str) -> list[Path]:
    folder = OUT / "jars" / profile
    if not folder.exists():
        subprocess.run(["mvn", "--batch-mode", "--quiet", "--file", HERE / "pom.xml", f"-P{profile}",
                        "dependency:copy-dependencies", f"-DoutputDirectory={folder}"], check=True)
    return sorted(folder.glob("*.jar"))


def class_path(entries: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, entries))


def compile_java(name: str, sources: Iterable[Path], libraries: Iterable[Path]) -> Path:
    classes = OUT / "classes" / name
    subprocess.run(["javac", "-parameters", "-proc:none", "-cp", class_path(libraries), "-d", classes, *sources],
                   check=True)
    return classes


@dataclass(frozen=True)
class App:
    name: str
    servlet: str
    pattern: str
    pages: tuple[str, ...]
    has_libraries: bool = False

    def libraries(self) -> list[Path]:
        return jars(self.name) if self.has_libraries else []

    @cache
    def classes(self) -> Path:
        apis = (BUILD / "lib/insula/api").glob("*.jar")
        return compile_java(self.name, (HERE / self.name).glob("*.java"), [*apis, *self.libraries()])

    def war(self, version: int = 1) -> bytes:
        """Versions differ in one file."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as war:
            for file in self.classes().rglob("*.class"):
                war.write(file, f"WEB-INF/classes/{file.relative_to(self.classes())}")
            for jar in self.libraries():
                war.write(jar, f"WEB-INF/lib/{jar.name}")
            war.writestr("WEB-INF/classes/version.txt", str(version))
            war.writestr("index.html", STATIC_PAGE)
        return packed.getvalue()


STATIC_PAGE = "<!doctype html><title>Hello</title>" + "<p>A page of about a kilobyte.</p>" * 29
HELLO = App("hello", "hello.Hello", "/hello", ("/hello",))
SHOP = App("shop", "shop.Shop", "/", ("/json", "/page", "/db"), has_libraries=True)
