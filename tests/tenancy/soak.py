"""The checks of tenancy that take minutes or depend on the clock. `./dev soak` runs them."""

from __future__ import annotations

import http.client
import itertools
import os
import threading
import time
import unittest

from mistakes import Host
from test_leaks import LEAKS
from web_apps import APPS, WORK, Browser

REDEPLOYS = int(os.environ.get("INSULA_REDEPLOYS", 1000))
WARM_UP = 50
NEIGHBOUR = "spring-boot-3"
NEIGHBOURS_WARM_UP = 30_000  # requests, after which it is steady
TOLERANCE = 0.10
# Two take what overlapping versions cannot share, and one gets slower with each listener that it leaves.
KINDS = [kind for kind in LEAKS if kind not in ("openChannels", "zipFileSystem", "hotListener")]
LEVELS = {
    "heap": 'jvm_memory_used_bytes{area="heap"}',
    "Metaspace": 'jvm_memory_pool_used_bytes{pool="Metaspace"}',
    "code cache": 'jvm_memory_pool_used_bytes{pool="CodeCache"}',
    "threads": "jvm_threads_current",
    "descriptors": "process_open_fds",
    "resident memory": "process_resident_memory_bytes",
}


class Load(threading.Thread):
    """Requests for one page, for the length of a `with`."""

    def __init__(self, host: Host, path: str, expected: str) -> None:
        super().__init__()
        self.host, self.path, self.expected, self.done = host, path, expected, threading.Event()
        self.requests = 0
        self.failures: list[str] = []

    def __enter__(self) -> Load:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()
        self.join()

    def run(self) -> None:
        while not self.done.wait(0.003):
            self.requests += 1
            try:
                if self.expected not in (reply := self.host.get(self.path)).text:
                    self.failures.append(f"{reply.status} {reply.text[:100]}")
            except (OSError, http.client.HTTPException) as error:
                self.failures.append(repr(error))


class Soak(unittest.TestCase):
    def redeploy(self, host: Host, count: int) -> None:
        with Load(host, "/leaky/Bugs/hello", "hello") as leaky, Load(host, "/app/actuator/health", "UP") as neighbour:
            for kind in itertools.islice(itertools.cycle(KINDS), count):
                for method in ("ballast", kind):
                    self.assertEqual(host.call("leaky", f"Leaks.{method}"), "done")
                host.add("leaky")
        self.assertEqual(leaky.failures + neighbour.failures, [])
        print(f"\n{count} redeploys, {leaky.requests + neighbour.requests} requests, none failed")

    def levels(self, host: Host) -> dict[str, float]:
        host.await_unloads()
        host.admin("POST", "/gc")
        time.sleep(12)  # idle workers leave, and an idle heap returns its spare regions
        host.admin("POST", "/gc")
        return {name: host.metric(series) for name, series in LEVELS.items()}

    def test_nothing_grows_over_redeploys_of_leaking_apps(self) -> None:
        host = Host(self, vm={"heap": "512m"}, app_defaults={"workers": {"idle_time": "1s"}})
        host.deploy("app", APPS[NEIGHBOUR].make_war(WORK / NEIGHBOUR).read_bytes())
        APPS[NEIGHBOUR].use(Browser(host.port, "/app/"))
        for _ in range(NEIGHBOURS_WARM_UP):
            host.get("/app/actuator/health")
        host.add("leaky")
        self.redeploy(host, WARM_UP)
        before = self.levels(host)
        self.redeploy(host, REDEPLOYS - WARM_UP)
        after = self.levels(host)
        for name in LEVELS:
            print(f"{name:>16} {before[name]:12,.0f} -> {after[name]:12,.0f}  {after[name] / before[name] - 1:+.1%}")
        self.assertEqual([name for name in LEVELS if after[name] > before[name] * (1 + TOLERANCE)], [])

    def test_limits_are_kept_closely(self) -> None:
        host = Host(self, vm={"heap": "256m"}, apps={"rogue": {"limits": {"cpu": 0.5, "heap": "64m"}}})
        host.add("rogue")
        megabytes = int(host.call("rogue", "Bugs.hoardHeap").split()[0])
        host.call("rogue", "Bugs.spinInBackground")
        time.sleep(1)
        start, used = time.monotonic(), host.metric('insula_app_cpu_seconds_total{app="rogue"}')
        time.sleep(10)
        cores = (host.metric('insula_app_cpu_seconds_total{app="rogue"}') - used) / (time.monotonic() - start)
        print(f"\nlimited to 64 MiB, it was refused at {megabytes} MiB; limited to 0.5 cores, it used {cores:.3f}")
        self.assertTrue(56 <= megabytes <= 80 and 0.4 <= cores <= 0.6)
