"""Times Java programs at steady state on Insula and on HotSpot, turn about, and prints the ratios.

A program in programs/ is a Callable<Long> that does a fixed amount of work and returns its checksum.
Its `// flags:` lines apply to both VMs, and its `// libs:` lines name Debian's jars as package:file.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median

PROGRAMS = Path(__file__).resolve().parent / "programs"
HARNESS = PROGRAMS / "Harness.java"
DEBIAN_JARS = Path("/usr/share/java")
PATIENCE_SECONDS = 300


def header(source: Path, key: str) -> list[str]:
    return " ".join(re.findall(rf"^// {key}: (.*)", source.read_text(), re.M)).split()


def jars(source: Path) -> list[Path]:
    return [DEBIAN_JARS / lib.split(":")[1] for lib in header(source, "libs")]


def class_path(entries: list[Path]) -> str:
    return os.pathsep.join(map(str, entries))


def measure(command: list[str], seconds: float) -> tuple[str, float]:
    """The checksum, and the best call's time in milliseconds."""
    run = subprocess.run(command, capture_output=True, text=True, timeout=seconds + PATIENCE_SECONDS, check=False)
    found = re.search(r"^checksum (\S+) best_ns (\d+)", run.stdout, re.M)
    if not found:
        sys.exit(f"no result from {shlex.join(command)}\n{run.stdout}{run.stderr}")
    return found[1], int(found[2]) / 1e6


def parse_options(known: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help="default: " + " ".join(known))
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--runs", type=int, default=3, help="the median of so many counts")
    parser.add_argument("--warmup", type=float, default=12, help="seconds")
    parser.add_argument("--measure", type=float, default=1.5, help="seconds")
    parser.add_argument("--flags", default="", help="for Insula alone, as in --flags=-XX:TieredStopAtLevel=1")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error("no such program: " + " ".join(sorted(unknown)))
    return options


def java_home(build: Path) -> Path:
    return Path(re.findall(r"^INSULA_JAVA_HOME:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[0])


def main() -> None:
    known = sorted(source.stem for source in PROGRAMS.glob("*.java") if source != HARNESS)
    options = parse_options(known)
    sources = [PROGRAMS / f"{name}.java" for name in options.names or known]
    tools, classes = java_home(options.build) / "bin", options.build / "bench"
    libraries = class_path([jar for source in sources for jar in jars(source)])
    subprocess.run([tools / "javac", "-proc:none", "-cp", libraries, "-d", classes, HARNESS, *sources], check=True)
    insula = [str(options.build / "bin" / "insula"), "java", *shlex.split(options.flags)]
    hotspot = [str(tools / "java")]

    print("| program | Insula, ms | HotSpot, ms | ratio |\n| --- | ---: | ---: | ---: |")
    ratios = []
    for source in sources:
        arguments = [*header(source, "flags"), "-cp", class_path([classes, *jars(source)]), HARNESS.stem, source.stem,
                     str(options.warmup), str(options.measure)]
        seconds = options.warmup + options.measure
        runs = [[measure(vm + arguments, seconds) for vm in (insula, hotspot)] for _ in range(options.runs)]
        if len({checksum for run in runs for checksum, _ in run}) != 1:
            sys.exit(f"{source.stem}: the checksums differ: {runs}")
        ours, theirs = (median(run[side][1] for run in runs) for side in (0, 1))
        ratios.append(ours / theirs)
        print(f"| {source.stem} | {ours:.1f} | {theirs:.1f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| geometric mean | | | {geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
