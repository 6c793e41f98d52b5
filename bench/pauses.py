"""Runs a steady churn of objects in a 2 GB heap under each collector, and under HotSpot's G1, and prints the pauses.

Pauses are as each VM's -verbose:gc gives them. The last column is a System.gc() at the end of the run.
"""

from __future__ import annotations

import argparse
import itertools
import math
import re
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import median

from speed import PATIENCE_SECONDS, java_home

SOURCES = Path(__file__).resolve().parent / "pauses"
WORKLOADS = ["trees", "sessions"]
HEAP = ["-Xms2g", "-Xmx2g"]
GOAL = "-XX:MaxGCPauseMillis=20"
COLLECTORS = {
    "hotspot": ["-XX:+UseG1GC", GOAL],
    "g1": ["-XX:+UseG1GC", GOAL],
    "cms": ["-XX:+UseConcMarkSweepGC", GOAL],
    "parallel": ["-XX:+UseParallelGC"],
    "serial": ["-XX:+UseSerialGC"],
}


def pauses_in(log: str, kind: str = "") -> list[float]:
    """In milliseconds, shortest first."""
    return sorted(map(float, re.findall(rf"Pause {kind}.*?[KM]\) ([\d.]+)ms", log)))


def row(log: str, seconds: float) -> list[str]:
    before, _, rest = log.partition("measuring\n")
    measured, _, after = rest.partition("requests_per_second ")
    pauses = pauses_in(measured) or [0.0]
    young = pauses_in(measured, r"Young \((?!Mixed)") or [0.0]
    return [
        f"{int(after.split()[0]) / 1000:.0f}",
        f"{median(young):.1f}",
        f"{pauses[math.ceil(0.99 * len(pauses)) - 1]:.1f}",
        f"{pauses[-1]:.1f}",
        f"{sum(pauses) / seconds / 10:.0f}%",
        str(len(pauses_in(before + measured, "Full"))),
        f"{pauses_in(after, 'Full')[-1]:.0f}",
    ]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev pauses", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="COLLECTOR", help="default: " + " ".join(COLLECTORS))
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder, which also gets the logs")
    parser.add_argument("--workload", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--live", type=int, nargs="+", default=[1024, 100], help="MiB")
    parser.add_argument("--warmup", type=float, default=8, help="seconds")
    parser.add_argument("--measure", type=float, default=20, help="seconds")
    parser.add_argument("--flags", default="", help="for both VMs, as in --flags=-Xmn64m")
    options = parser.parse_args()
    if unknown := set(options.names) - set(COLLECTORS):
        parser.error("no such collector: " + " ".join(sorted(unknown)))
    return options


def main() -> None:
    options = parse_options()
    tools, folder = java_home(options.build) / "bin", options.build / "bench"
    subprocess.run([tools / "javac", "-d", folder, *SOURCES.glob("*.java")], check=True)
    print("| workload | live, MiB | collector | requests/ms | median young, ms | 99th percentile, ms | longest, ms "
          "| time paused | full collections | one full, ms |\n| --- | ---: | --- |" + " ---: |" * 7)
    for workload, live, name in itertools.product(options.workload, options.live, options.names or COLLECTORS):
        vm = [str(tools / "java")] if name == "hotspot" else [str(options.build / "bin" / "insula"), "java"]
        command = [*vm, *HEAP, *COLLECTORS[name], *shlex.split(options.flags), "-verbose:gc", "-cp", str(folder),
                   "Churn", workload, str(live), str(options.warmup), str(options.measure)]
        run = subprocess.run(command, capture_output=True, text=True, check=False,
                             timeout=options.warmup + options.measure + PATIENCE_SECONDS)
        (folder / f"pauses-{workload}-{live}-{name}.log").write_text(run.stdout)
        if run.returncode != 0:
            sys.exit(f"no result from {shlex.join(command)}\n{run.stderr}")
        print(f"| {workload} | {live} | {name} | {' | '.join(row(run.stdout, options.measure))} |", flush=True)


if __name__ == "__main__":
    main()
