"""Measures Insula beside Tomcat, and for the cost of a request beside Jetty and Undertow too, turn about.

Every figure is a cost, so a ratio below 1 is ahead. docs/performance.md says what each one is.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from apps import HELLO, SHOP, App
from hosts import Host, Insula, Jetty, ManagedHost, Tomcat, Undertow

HOSTS = (Insula, Tomcat, Jetty, Undertow)


def microseconds_per_request(url: str, seconds: int) -> float:
    report = subprocess.run(["wrk", "-t1", "-c32", f"-d{seconds}s", "--timeout=10s", url],
                            capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(f"{report}requests failed under load")
    return 1e6 / float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def request_cost(app: App, page: str, host: Host, options: argparse.Namespace) -> float:
    host.serve(app)
    url = f"http://127.0.0.1:{host.port}/app{page}"
    microseconds_per_request(url, options.warmup)
    return min(microseconds_per_request(url, 2) for _ in range(2))


def start_time(host: ManagedHost, _: argparse.Namespace) -> float:
    host.serve(HELLO)
    times = []
    for _attempt in range(3):
        host.kill()
        began = time.monotonic()
        host.launch(host.port, "/app/hello")
        times.append(1000 * (time.monotonic() - began))
    return median(times)


def deploy_time(versions: int, host: ManagedHost, options: argparse.Namespace) -> float:
    """Of the first version if that is the only one, else of those after it."""
    wars, times = [options.war.read_bytes() if options.war else SHOP.war(version) for version in range(versions)], []
    host.start()
    for war in wars:
        began = time.monotonic()
        host.deploy("app", war)
        if not options.war:
            host.visit("app", SHOP)
        times.append(1000 * (time.monotonic() - began))
    return median(times[1:] or times)


def settled_memory(host: ManagedHost) -> float:
    host.collect()
    time.sleep(2)
    return host.resident_megabytes()


def idle_memory(host: ManagedHost, _: argparse.Namespace) -> float:
    host.serve(HELLO)
    host.visit("app", HELLO)
    return settled_memory(host)


def density(host: ManagedHost, options: argparse.Namespace) -> float:
    host.heap = f"{max(1024, 32 * options.copies)}m"
    host.start()
    war, levels = SHOP.war(), []
    for copy in range(options.copies + 1):
        host.deploy(f"app{copy}", war)
        for _ in range(20):
            host.visit(f"app{copy}", SHOP)
        if copy in (0, options.copies):
            levels.append(settled_memory(host))
    return float((levels[1] - levels[0]) / options.copies)


MEASURES: dict[str, tuple[str, type[Host], Callable[[Any, argparse.Namespace], float]]] = {
    "servlet": ("µs", Host, partial(request_cost, HELLO, "/hello")),
    "static": ("µs", Host, partial(request_cost, HELLO, "/index.html")),
    "spring": ("µs", Host, partial(request_cost, SHOP, "/json")),
    "start": ("ms", ManagedHost, start_time),
    "deploy": ("ms", ManagedHost, partial(deploy_time, 1)),
    "redeploy": ("ms", ManagedHost, partial(deploy_time, 6)),
    "idle": ("MiB", ManagedHost, idle_memory),
    "density": ("MiB", ManagedHost, density),
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench servers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MEASURE", help="default: " + " ".join(MEASURES))
    parser.add_argument("--runs", type=int, default=3, help="the median of so many counts")
    parser.add_argument("--warmup", type=int, default=30, help="seconds of load before a request's cost is taken")
    parser.add_argument("--copies", type=int, default=8, help="further copies of the shop, for density")
    parser.add_argument("--war", type=Path, help="deploy and redeploy this one instead of the shop, and visit no page")
    parser.add_argument("--only", nargs="+", choices=[host.__name__ for host in HOSTS], help="leave the others out")
    options = parser.parse_args()
    if unknown := set(options.names) - set(MEASURES):
        parser.error("no such measure: " + " ".join(sorted(unknown)))
    return options


def main() -> None:
    options = parse_options()
    print("| measure | " + " | ".join(host.__name__ for host in HOSTS) + " | Insula / Tomcat |\n| --- |" + " ---: |" * 5)
    for name in options.names or MEASURES:
        unit, able, measure = MEASURES[name]
        runs: dict[type[Host], list[float]] = {
            kind: [] for kind in HOSTS if issubclass(kind, able) and kind.__name__ in (options.only or [kind.__name__])}
        for _ in range(options.runs):
            for kind, costs in runs.items():
                with kind() as host:
                    costs.append(measure(host, options))
        cells = [f"{median(runs[kind]):.1f}" if kind in runs else "" for kind in HOSTS]
        ratio = f"{median(runs[Insula]) / median(runs[Tomcat]):.2f}" if {Insula, Tomcat} <= set(runs) else ""
        print(f"| `{name}`, {unit} | {' | '.join(cells)} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
