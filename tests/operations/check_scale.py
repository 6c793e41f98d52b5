"""Many apps and many connections in one daemon. Prints what it measures."""

import re
import resource
import socket
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from apps import SHOP
from harness import BUILD, Daemon


def status(daemon, key):
    return int(re.search(rf"{key}:\s+(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())[1])


def milliseconds(step):
    began = time.monotonic()
    step()
    return 1000 * (time.monotonic() - began)


class Scale(unittest.TestCase):
    def test_a_thousand_apps(self):
        self.deploy_copies(1000, (BUILD / "examples/hello.war").read_bytes(), ["/greeting"])

    def test_a_hundred_shops(self):
        self.deploy_copies(100, SHOP.war(), SHOP.pages)

    def deploy_copies(self, count, war, pages):
        daemon, times = Daemon(self, vm={"heap": "1g"}, app_defaults={"workers": {"idle_time": "2s"}}).start(), []

        def visit(n):
            self.assertEqual({daemon.get(f"/app{n}{page}").status for page in pages}, {200})

        for n in range(count):
            times.append(milliseconds(lambda: (daemon.deploy(f"app{n}", war), visit(n))))
            if n == 199:
                with self.subTest("scrapes"):
                    self.scrape(daemon)
        tenth, last = median(times[5:15]), median(times[-10:])
        daemon.admin("POST", "/gc")
        time.sleep(3)  # the workers leave
        print(f"\n{count} copies: {tenth:.1f} ms to deploy and visit each around the tenth, {last:.1f} ms for the last ten; "
              f"{status(daemon, 'VmRSS') / 1024:.0f} MiB resident")
        daemon.kill()
        listening, ready = milliseconds(daemon.launch), milliseconds(daemon.await_readiness)
        print(f"after a kill, it answers in {listening:.0f} ms, and all have started in {listening + ready:.0f} ms")
        for n in range(count):
            visit(n)
        self.assertLess(last, 1.5 * tenth)

    def scrape(self, daemon):
        def once():
            return milliseconds(lambda: daemon.admin("GET", "/metrics"))

        quiet = median(once() for _ in range(21))
        with ThreadPoolExecutor() as pool:
            collections, busy = pool.submit(lambda: [daemon.admin("POST", "/gc") for _ in range(30)]), []
            while not collections.done():
                busy.append(once())
        print(f"\nscrapes of 200 apps: {quiet:.1f} ms; {median(busy):.1f} ms during full collections, at most {max(busy):.1f}")
        self.assertLess(max(quiet, median(busy)), 50)

    def test_ten_thousand_idle_connections(self):
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        daemon = Daemon(self, http={"idle_time": "10m"}).start()
        daemon.deploy("hello", (BUILD / "examples/hello.war").read_bytes())
        daemon.get("/hello/greeting")
        resident, threads = status(daemon, "VmRSS"), status(daemon, "Threads")
        for _ in range(10_000):
            wire = daemon.connect(daemon.port)
            wire.sendall(b"GET /hello/greeting HTTP/1.1\r\nHost: test\r\n\r\n")
            self.assertEqual(wire.recv(15, socket.MSG_WAITALL), b"HTTP/1.1 200 OK")
        self.assertEqual(daemon.metric("insula_http_connections"), 10_000)
        megabytes, more_threads = (status(daemon, "VmRSS") - resident) / 1000, status(daemon, "Threads") - threads
        print(f"\n10,000 idle connections: {megabytes:.0f} MB and {more_threads} threads more")
        self.assertLess(megabytes, 100)
        self.assertLess(more_threads, 20)
