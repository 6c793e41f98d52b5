"""Runs published suites and programs on Insula and on HotSpot, and lists every difference.

A case passes on Insula if its outcome is the one on HotSpot. Cases that fail on HotSpot are left out.
The web apps of web_apps.py are suites too, and run on the daemon alone.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from web_apps import APPS, try_app

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build"
WORK = BUILD / "compat"
LIB = WORK / "lib"
PROGRAMS = WORK / "programs"
STRESS = WORK / "stress"
SOURCES = WORK / "sources"
TIME_LIMIT_SECONDS = 3600

Cases = Iterable[tuple[str, str]]


def jars(*patterns: str) -> list[Path]:
    return [jar for pattern in patterns for jar in sorted(LIB.glob(f"{pattern}.jar"))]


def joined(paths: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, paths))


@dataclass
class Run:
    """One suite on one VM, in an empty folder that keeps its output."""

    java_home: Path
    environment: dict[str, str]
    folder: Path

    def execute(self, *command: object) -> str:
        with (self.folder / "stderr.txt").open("ab") as errors, (self.folder / "stdout.txt").open("w+b") as output:
            try:
                subprocess.run(list(map(str, command)), cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL,
                               stdout=output, stderr=errors, timeout=TIME_LIMIT_SECONDS, check=False)
            except subprocess.TimeoutExpired as expiry:
                print(expiry, file=sys.stderr)
            output.seek(0)
            return output.read().decode(errors="replace")

    def java(self, *arguments: object) -> str:
        return self.execute(self.java_home / "bin/java", "-Xmx2g", *arguments)

    def program(self, class_path: list[Path], *arguments: object) -> Cases:
        output = self.java("-cp", joined([PROGRAMS, *class_path]), *arguments)
        return re.findall(r"^case\t([^\t\n]*)\t(.*)$", output, re.M)

    def digests(self, pattern: str) -> Cases:
        return [(str(file.relative_to(self.folder)), hashlib.sha256(file.read_bytes()).hexdigest())
                for file in sorted(self.folder.glob(pattern))]


def junit(library: str, classes: str) -> Callable[[Run], Cases]:
    def suite(run: Run) -> Cases:
        frameworks = jars("junit-*", "hamcrest-2*", "opentest4j-*", "apiguardian-*", "easymock-*", "objenesis-*",
                          "byte-buddy-*", "commons-lang3-*[0-9]")
        opens = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "lang.reflect", "util")]
        return run.program([*jars(f"{library}-*"), *frameworks], *opens, "JUnitSuites", *jars(f"{library}-*-tests"), classes)

    return suite


def javac(run: Run) -> Cases:
    run.java("com.sun.tools.javac.Main", "-encoding", "ISO-8859-1", "-g", "-d", "out", *sorted(SOURCES.rglob("*.java")))
    return run.digests("out/**/*.class")


def ecj(run: Run) -> Cases:
    run.java("-jar", *jars("ecj-*"), "-17", "-encoding", "ISO-8859-1", "-nowarn", "-g", "-d", "out", SOURCES)
    return run.digests("out/**/*.class")


def maven(run: Run) -> Cases:
    shutil.copytree(HERE / "maven-project", run.folder, dirs_exist_ok=True)
    run.execute("mvn", "--batch-mode", "package")
    return run.digests("target/*.jar")


def kotlin(run: Run) -> Cases:
    library = jars("kotlin-stdlib-*")
    run.java("-cp", joined(jars("kotlin-*", "trove4j-*", "annotations-*")), "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
             "-no-stdlib", "-no-reflect", "-cp", *library, "-d", "out", HERE / "scripts/Words.kt")
    return [*run.digests("out/*.class"), *run.program([run.folder / "out", *library], "WordsKt")]


def scala(run: Run) -> Cases:
    run.java("-cp", joined(jars("scala-*")), "scala.tools.nsc.Main", "-usejavacp", HERE / "scripts/Words.scala")
    return [*run.digests("*.class"), *run.program([run.folder, *jars("scala-library-*")], "Words")]


def jcstress(run: Run) -> Cases:
    output = run.java("-cp", joined([STRESS, *jars("jcstress-*", "jopt-*", "jna-*")]), "org.openjdk.jcstress.Main",
                      "-v", "-f", "1", "-iters", "3", "-time", "500", "-sc", "false", "-af", "NONE", "-jvmArgs", "-Xss1m")
    verdicts = re.findall(r"^\.+ \[(\w+)] (stress\.\S+)", output.partition("RUN RESULTS")[2], re.M)
    return [(name, "passed" if verdict == "OK" else f"failed: {verdict}") for verdict, name in verdicts]


# The quickest come first.
SUITES: dict[str, Callable[[Run], Cases]] = {
    "native-libraries": lambda run: run.program(jars("sqlite-*", "slf4j-*", "jna-[0-9]*", "zstd-*"), "NativeLibraries"),
    "jdk-libraries": lambda run: run.program([], "JdkLibraries"),
    "bytecode": lambda run: run.program(jars("byte-buddy-*", "asm-*", "commons-codec-*[0-9]"), "GeneratedClasses",
                                        *jars("commons-codec-*[0-9]")),
    "lucene": lambda run: run.program(jars("lucene-*"), "LuceneSearch", SOURCES),
    "groovy": lambda run: run.program(jars("groovy-*"), "groovy.ui.GroovyMain", HERE / "scripts/Words.groovy"),
    "ecj": ecj,
    "javac": javac,
    "maven": maven,
    "scala": scala,
    "kotlin": kotlin,
    "guava-testlib": lambda run: run.program(jars("guava-*", "failureaccess-*", "junit-4*", "hamcrest-2*"), "GuavaTestlib"),
    "commons-collections": junit("commons-collections4", r"(?!.*\.Abstract).*Test"),
    "commons-codec": junit("commons-codec", r"(?!.*(Abstract|Performance)).*Test"),
    "commons-lang": junit("commons-lang3", r"(?!.*(Abstract|Performance)).*Test"),
    "jcstress": jcstress,
}


def prepare(java_home: Path) -> None:
    subprocess.run(["mvn", "--quiet", "--batch-mode", "-f", HERE / "pom.xml", "dependency:copy-dependencies",
                    f"-DoutputDirectory={LIB}"], check=True)
    with zipfile.ZipFile(*jars("commons-lang3-*-sources")) as sources:
        sources.extractall(SOURCES)
    compiler = [java_home / "bin/javac", "-cp", joined(jars("*"))]
    subprocess.run([*compiler, "-proc:none", "-Xlint:all,-classfile,-path", "-Werror", "-d", PROGRAMS,
                    *HERE.glob("programs/*.java")], check=True)
    subprocess.run([*compiler, "-d", STRESS, *HERE.glob("stress/*.java")], check=True)


def numbered(cases: Cases) -> Iterator[tuple[str, str]]:
    """Tells apart the cases that share a name."""
    seen: Counter[str] = Counter()
    for name, outcome in cases:
        seen[name] += 1
        yield (name if seen[name] == 1 else f"{name} #{seen[name]}"), outcome


def outcomes(suite: str, vm: str, java_home: Path) -> tuple[dict[str, str], float]:
    # The launcher reads JDK_ALTERNATE_VM, so the processes that a suite starts run on the same VM.
    choice = {"JDK_ALTERNATE_VM": str(BUILD / "lib")} if vm == "insula" else {}
    run = Run(java_home, {**os.environ, "JAVA_HOME": str(java_home), **choice}, WORK / vm / suite)
    shutil.rmtree(run.folder, ignore_errors=True)
    run.folder.mkdir(parents=True)
    if ("Insula" in run.java("--version")) != (vm == "insula"):
        sys.exit(f"The launcher did not start {vm}: see {run.folder}")
    started = time.monotonic()
    return dict(numbered(SUITES[suite](run))), time.monotonic() - started


def compare(suite: str, java_home: Path) -> tuple[int, int]:
    """Prints the suite's differences, and returns how many cases passed and failed."""
    reference, hotspot_seconds = outcomes(suite, "hotspot", java_home)
    expected = {name: outcome for name, outcome in reference.items() if not outcome.startswith("failed")}
    if not expected:
        sys.exit(f"No case of {suite} passes on HotSpot: see {WORK / 'hotspot' / suite}")
    actual, insula_seconds = outcomes(suite, "insula", java_home)
    differing = [name for name in expected if actual.get(name) != expected[name]]
    for name in differing:
        print(f"  {name}\n    HotSpot: {expected[name]}\n    Insula:  {actual.get(name, 'did not run')}")
    print(f"{suite}: {len(expected) - len(differing)} of {len(expected)} agree, {len(reference) - len(expected)} left out; "
          f"{insula_seconds:.1f} s, HotSpot {hotspot_seconds:.1f} s", flush=True)
    return len(expected) - len(differing), len(differing)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev compat", description=__doc__)
    names = [*APPS, *SUITES]
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"by default all of: {', '.join(names)}")
    suites = parser.parse_args().suites or names
    if unknown := set(suites) - set(names):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    java_home = Path(re.findall(r"^INSULA_JAVA_HOME:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[0])
    if set(suites) & set(SUITES):
        prepare(java_home)
    passed, failed = map(sum, zip(*(try_app(suite) if suite in APPS else compare(suite, java_home) for suite in suites)))
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
