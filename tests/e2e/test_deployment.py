"""Deploy, redeploy, unload, and what survives a kill or a shutdown."""

import http.client
import random
import re
import resource
import threading
import time
import unittest
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from harness import BUILD, PATIENCE, Daemon, free_port, probe_war, wait_until


class Deployment(unittest.TestCase):
    def test_the_example_runs_on_our_vm_alone(self):
        daemon = Daemon(self).start()
        daemon.deploy("ROOT", (BUILD / "examples/hello.war").read_bytes())
        self.assertIn("<h1>Hello from Insula</h1>", daemon.get("/").text)
        self.assertRegex(daemon.get("/greeting?name=Zo%C3%AB").text, "Hello, Zoë, from .*Insula")
        self.assertIn("<p><em>a</em> &lt;b&gt;</p>", daemon.get("/preview?text=*a*+%3Cb%3E").text)
        mapped = set(re.findall(r"\S*/libjvm\.so", Path(f"/proc/{daemon.process.pid}/maps").read_text()))
        self.assertEqual(mapped, {str((BUILD / "lib/libjvm.so").resolve())})

    def test_undeploy_unloads_with_nobody_asking(self):
        daemon = Daemon(self).start()
        created = daemon.deploy("shop", probe_war("one"))
        self.assertEqual((created.status, created.headers["Location"]), (201, "/apps/shop"))
        self.assertEqual((daemon.get("/shop/label").text, daemon.get("/shop/page.txt").text), ("one", "static page\n"))
        self.assertGreater(daemon.metric('insula_app_metaspace_bytes{app="shop"}'), 0)
        unloaded = daemon.metric("jvm_classes_unloaded_total")

        self.assertEqual(daemon.admin("DELETE", "/apps/shop").status, 204)
        self.assertIn("destroyed one", daemon.app_log("shop"))
        self.assertEqual(daemon.get("/shop/label").status, 404)
        wait_until(lambda: daemon.metric("insula_unloads_pending") == 0, "it is unloaded")
        self.assertGreaterEqual(daemon.metric("jvm_classes_unloaded_total") - unloaded, 2)
        self.assertNotIn('app="shop"', daemon.admin("GET", "/metrics").text)
        self.assertEqual(list((daemon.home / "data/work").iterdir()), [])

    def test_shared_classes_go_with_their_last_user(self):
        daemon = Daemon(self).start()
        for name in ("first", "second"):
            daemon.deploy(name, probe_war(name))
            daemon.get(f"/{name}/label")

        def shared_bytes_without(name):
            daemon.admin("DELETE", f"/apps/{name}")
            wait_until(lambda: daemon.metric("insula_unloads_pending") == 0, "it is unloaded")
            return daemon.metric("insula_shared_class_bytes")

        with_both = daemon.metric("insula_shared_class_bytes")
        with_one = shared_bytes_without("first")
        self.assertGreaterEqual(with_one, with_both)
        self.assertLess(shared_bytes_without("second"), with_one)

    def test_what_a_correct_app_leaves_in_the_jdk_does_not_keep_it(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("one"))
        habits = daemon.get("/shop/habit/").text.split()
        self.assertGreater(len(habits), 10)
        for habit in habits:
            self.assertEqual(daemon.get(f"/shop/habit/{habit}").text, "true", habit)
        daemon.admin("DELETE", "/apps/shop")
        wait_until(lambda: daemon.metric("insula_unloads_pending") == 0, "it is unloaded")

    def test_redeploys_under_load_fail_no_request_and_serve_nothing_stale(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("0"))
        acknowledged, seen, done = 0, set(), threading.Event()

        def client():
            with closing(http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE)) as connection:
                while not done.wait(0.001):
                    oldest_allowed = acknowledged
                    connection.request("GET", "/shop/label")
                    version = int(connection.getresponse().read())
                    self.assertGreaterEqual(version, oldest_allowed)
                    seen.add(version)

        with ThreadPoolExecutor() as pool:
            clients = [pool.submit(client) for _ in range(4)]
            try:
                for version in range(1, 9):
                    self.assertEqual(daemon.deploy("shop", probe_war(str(version))).status, 200)
                    acknowledged = version
                    wait_until(lambda: acknowledged in seen or any(c.done() for c in clients), "it has served")
            finally:
                done.set()
        for finished in clients:
            finished.result()
        wait_until(lambda: len(daemon.admin("GET", "/apps/shop").json()["versions"]) == 1, "old versions are unloaded")

    def test_under_the_restart_strategy_an_app_keeps_its_port_and_no_request_fails(self):
        daemon = Daemon(self, apps={"shop": {"redeploy": {"strategy": "restart"}}}).start()
        port, done = free_port(), threading.Event()
        daemon.deploy("shop", probe_war(f"port {port} 0"))

        def client():
            while not done.wait(0.001):
                reply = daemon.get("/shop/label")
                self.assertEqual((reply.status, reply.text[:5]), (200, "port "))

        with ThreadPoolExecutor() as pool:
            clients = [pool.submit(client) for _ in range(4)]
            try:
                for version in range(1, 5):
                    daemon.deploy("shop", probe_war(f"port {port} {version}"))
                self.assertEqual(daemon.admin("PUT", "/apps/shop", probe_war("throws")).status, 422)
                self.assertEqual(daemon.get("/shop/label").text, f"port {port} 4")
            finally:
                done.set()
        for finished in clients:
            finished.result()
        self.assertIn("Address already in use", daemon.admin("PUT", "/apps/rival", probe_war(f"port {port} 0")).text)

    def test_requests_that_wait_for_a_restart_are_not_refused_for_it(self):
        daemon = Daemon(self, app_defaults={"redeploy": {"strategy": "restart"}, "workers": {"max": 1, "queue": 1},
                                            "limits": {"request_time": "2s"}}).start()
        gate = daemon.home / "gate"
        daemon.deploy("shop", probe_war("one"))
        with ThreadPoolExecutor(21) as pool:
            deployed = pool.submit(daemon.deploy, "shop", probe_war(f"awaits {gate}"))
            wait_until(lambda: "destroyed one" in daemon.app_log("shop"), "the old version has stopped")
            replies = [pool.submit(daemon.get, "/shop/label") for _ in range(20)]
            time.sleep(2.5)
            gate.touch()
        deployed.result()
        self.assertEqual({(each.result().status, each.result().text) for each in replies}, {(200, f"awaits {gate}")})

    def test_a_restart_keeps_the_parsed_classes_of_its_libraries(self):
        daemon = Daemon(self, app_defaults={"redeploy": {"strategy": "restart"}}).start()
        gate = daemon.home / "gate"
        with zipfile.ZipFile(BUILD / "examples/hello.war") as example:
            libraries = {name: example.read(name) for name in example.namelist() if name.endswith(".jar")}
        daemon.deploy("shop", (BUILD / "examples/hello.war").read_bytes())
        unused = daemon.metric("insula_shared_class_bytes")
        daemon.get("/shop/preview?text=*a*")
        used = daemon.metric("insula_shared_class_bytes")
        with ThreadPoolExecutor() as pool:
            deployed = pool.submit(daemon.deploy, "shop", probe_war(f"awaits {gate}", libraries))
            wait_until(lambda: "shop version 1 is unloaded" in daemon.log(), "the old version is unloaded")
            between = daemon.metric("insula_shared_class_bytes")
            gate.touch()
        deployed.result()
        self.assertGreater(between - daemon.metric("insula_shared_class_bytes"), (used - unused) / 2)

    def test_a_request_waits_for_a_stored_app_that_is_starting_and_its_neighbour_does_not(self):
        daemon = Daemon(self).start()
        gate = daemon.home / "gate"
        gate.touch()
        daemon.deploy("early", probe_war(f"awaits {gate}"))
        daemon.deploy("late", probe_war("late"))
        daemon.kill()
        gate.unlink()
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(daemon.launch().get, "/early/label")
            try:
                self.assertEqual(daemon.get("/late/label").text, "late")
                self.assertEqual((daemon.admin("GET", "/readyz").status, waiting.done()), (503, False))
            finally:
                gate.touch()
            self.assertEqual(waiting.result().status, 200)

    def test_a_disk_that_takes_no_more_loses_nothing(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("one"))
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        for contents in (random.Random(1).randbytes(2 << 20), bytes(2 << 20)):  # too much to receive; to unpack
            reply = daemon.admin("PUT", "/apps/shop", probe_war("two", {"big": contents}))
            self.assertEqual(reply.status, 507, reply.text)
            self.assertIn("free space", reply.text)
        daemon.kill()
        self.assertEqual(daemon.start().get("/shop/label").text, "one")

    def test_an_outgoing_version_finishes_its_requests(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("one"))
        release = daemon.hold("shop")
        app = daemon.deploy("shop", probe_war("two")).json()
        self.assertEqual([version["state"] for version in app["versions"]], ["draining", "serving"])
        self.assertEqual(daemon.get("/shop/label").text, "two")
        self.assertNotIn("destroyed one", daemon.app_log("shop"))
        self.assertEqual(release(), "one")
        wait_until(lambda: "destroyed one" in daemon.app_log("shop"), "the old version has stopped")

    def test_a_request_that_outlasts_the_drain_time_is_cut_off(self):
        daemon = Daemon(self, app_defaults={"redeploy": {"drain_time": "50ms"}, "workers": {"max": 1}}).start()
        daemon.deploy("shop", probe_war("one"))
        release = daemon.hold("shop")
        self.assertEqual(daemon.admin("DELETE", "/apps/shop").status, 204)
        self.assertRaises((http.client.IncompleteRead, ConnectionError), release)
        wait_until(lambda: daemon.metric("insula_unloads_pending") == 0, "it is unloaded")

    def test_a_kill_at_any_moment_leaves_the_old_version_or_the_new(self):
        daemon = Daemon(self).start()
        daemon.deploy("gone", probe_war("gone"))
        daemon.admin("DELETE", "/apps/gone")
        began = time.monotonic()
        daemon.deploy("shop", probe_war("0"))
        deploy_time, serving, chance = time.monotonic() - began, "0", random.Random(1)
        for label in "12345":
            allowed = {serving, label}
            killer = threading.Timer(chance.uniform(0, 1.5 * deploy_time), daemon.process.kill)
            killer.start()
            with suppress(OSError, http.client.HTTPException):
                daemon.deploy("shop", probe_war(label))
                allowed = {label}
            killer.join()
            daemon.kill()
            serving = daemon.start().get("/shop/label").text
            self.assertIn(serving, allowed)
        self.assertEqual(daemon.get("/gone/label").status, 404)

    def test_a_stored_app_that_no_longer_starts_is_listed_as_failed(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("one"))
        daemon.kill()
        (daemon.home / "data/apps/shop/1.bundle").write_bytes(probe_war("throws"))
        app = daemon.start().admin("GET", "/apps/shop").json()
        self.assertEqual(app["state"], "failed")
        self.assertIn("no database", app["failure"])
        self.assertEqual(daemon.get("/shop/label").status, 503)

    def test_sigterm_drains_stops_the_apps_and_exits_with_0(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("one"))
        release = daemon.hold("shop")
        daemon.process.terminate()
        wait_until(lambda: daemon.admin("GET", "/readyz").status == 503, "it is no longer ready")
        self.assertEqual(release(), "one")
        self.assertEqual(daemon.process.wait(PATIENCE), 0)
        self.assertIn("destroyed one", daemon.app_log("shop"))
