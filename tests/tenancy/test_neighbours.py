import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import wait_until
from mistakes import Host


class Limits(unittest.TestCase):
    def host(self, **limits):
        host = Host(self, apps={"rogue": {"limits": limits}})
        host.add("rogue")
        return host

    def test_each_limit_gives_the_error_that_java_expects(self):
        host = self.host(heap="32m", metaspace="4m", direct_memory="8m", threads=20, open_files=40)
        for limit, bug, least, most, error in [
            ("heap", "hoardHeap", 28, 40, "OutOfMemoryError: Java heap space: rogue may have 32 MiB"),
            ("direct_memory", "hoardDirectMemory", 7, 8, "OutOfMemoryError: Direct buffer memory"),
            ("metaspace", "hoardClasses", 50, 1000, "OutOfMemoryError: Metaspace"),
            ("threads", "hoardThreads", 10, 19, "OutOfMemoryError: unable to create native thread"),
            ("open_files", "hoardFiles", 30, 40, "FileNotFoundException: /dev/null (Too many open files)"),
        ]:
            with self.subTest(limit):
                count, thrown = host.call("rogue", f"Bugs.{bug}").split(" ", 1)
                self.assertIn(error, thrown)
                self.assertTrue(least <= int(count) <= most, count)
                self.assertGreater(host.hits("rogue", limit), 0)
                self.assertIn(f"is at its {limit} limit", host.app_log("rogue"))
                self.assertEqual(host.hits("neighbour", limit), 0)

    def test_mappings_are_limited(self):
        self.assertEqual(self.host().call("rogue", "Bugs.hoardMappings"), "16000 java.io.IOException: Map failed")

    def test_a_stack_is_limited(self):
        host = self.host()
        self.assertGreater(int(host.call("rogue", "Bugs.fillHugeStack")), 100_000)
        peak_kib = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{host.process.pid}/status").read_text())[0]
        self.assertLess(int(peak_kib), 512 << 10)

    def test_a_librarys_lazy_pool_is_not_its_first_callers(self):
        host = self.host(threads=4)
        for app in ["rogue"] * 4 + ["neighbour"]:
            self.assertEqual(host.call(app, "Bugs.useLazyPool"), "done")
        host.remove("rogue")
        self.assertEqual(host.call("neighbour", "Bugs.useLazyPool"), "done")

    def test_garbage_does_not_count(self):
        host = self.host(heap="16m", metaspace="2m")
        self.assertEqual(host.call("rogue", "Bugs.churn"), "done")

    def test_without_limits_the_app_that_holds_most_is_refused(self):
        host = self.host()
        self.assertIn("rogue holds most", host.call("rogue", "Bugs.fillCache"))
        self.assertEqual(host.call("neighbour", "Bugs.churn"), "done")

    def test_an_app_that_keeps_running_out_is_restarted(self):
        host = self.host(heap="16m")
        wait_until(lambda: host.get("/rogue/Bugs/fillCache") and "keeps hitting its heap limit" in host.log(),
                   "it is given up on")
        wait_until(lambda: host.get("/rogue/Bugs/churn").text == "done", "it has started anew")

    def test_spinning_threads_are_throttled_and_can_be_stopped(self):
        host = self.host(cpu=0.05)
        host.call("rogue", "Bugs.spinInBackground")
        wait_until(lambda: host.hits("rogue", "cpu") > 3, "it is throttled")
        wait_until(lambda: "Bugs.lambda$spinInBackground" in host.admin("GET", "/apps/rogue/threads").text, "one spins")
        self.assertNotIn("spinInBackground", host.admin("GET", "/apps/neighbour/threads").text)
        host.remove("rogue")

    def test_a_request_is_stopped_wherever_it_is(self):
        host = self.host(request_time="1s")
        wait_until(lambda: host.get("/rogue/Bugs/hello").status == 200, "it is warm")
        host.call("neighbour", "Bugs.holdSharedLock")
        with ThreadPoolExecutor() as clients:
            bugs = ["runawayRegex", "runawaySearch", "swallowEverything", "takeSharedLock"]
            replies = list(clients.map(lambda bug: host.get(f"/rogue/Bugs/{bug}"), bugs))
        self.assertEqual([reply.status for reply in replies], [503] * len(bugs))
        wait_until(lambda: host.hits("rogue", "request_time") >= len(bugs), "they are counted")
        wait_until(lambda: host.get("/rogue/Bugs/takeOwnLock").status == 200, "its monitor is free")
        self.assertEqual(host.call("neighbour", "Bugs.letGoOfSharedLock"), "done")

    def test_an_app_whose_workers_are_stuck_sheds_its_requests(self):
        host = Host(self, apps={"rogue": {"workers": {"max": 2}, "redeploy": {"drain_time": "0s"}}})
        host.add("rogue")

        def is_shed():
            wire = host.connect(host.port)
            wire.sendall(b"GET /rogue/Bugs/hang HTTP/1.1\r\nHost: test\r\n\r\n")
            wire.settimeout(0.5)
            try:
                return wire.recv(12) == b"HTTP/1.1 503"
            except TimeoutError:
                return False

        wait_until(is_shed, "it sheds")
        self.assertEqual(host.call("neighbour", "Bugs.hello"), "hello")
        host.remove("rogue")


class SharedByAccident(unittest.TestCase):
    def setUp(self):
        self.host = Host(self, apps={"neighbour": {"properties": {"mode": "configured", "user.language": "de"}}})
        self.host.add("rogue")

    def check(self, app, bug, answer="done"):
        self.assertIn(answer, self.host.call(app, f"Bugs.{bug}"))

    def test_monitors_of_everybodys_objects(self):
        self.check("rogue", "holdEverybodysLocks")
        self.check("neighbour", "countUnderEverybodysLocks", "10000")
        self.host.remove("rogue")
        self.check("neighbour", "countUnderEverybodysLocks", "10000")

    def test_the_finalizer_and_the_common_pool(self):
        self.check("rogue", "hangServices")
        self.check("neighbour", "useServices")
        self.host.remove("rogue")

    def test_a_listener_that_fails_does_not_silence_the_others(self):
        self.check("rogue", "failAtCollections")
        self.check("neighbour", "awaitCollection")
        self.assertIn("that is the mistake", self.host.app_log("rogue"))

    def test_the_lock_of_the_jdbc_log(self):
        self.check("rogue", "hangInJdbcLog")
        self.check("neighbour", "useJdbcLog")

    def test_child_processes_end_with_their_app(self):
        children = {app: [Path(f"/proc/{pid}") for pid in self.host.call(app, "Bugs.startChildren").split()]
                    for app in ("rogue", "neighbour")}
        self.host.remove("rogue")
        self.assertEqual([child.exists() for child in children["rogue"] + children["neighbour"]],
                         [False, False, True, True])
        self.assertIn("left 2 child processes running", self.host.app_log("rogue"))
        self.assertNotIn("process reaper", self.host.app_log("rogue"))
        self.host.remove("neighbour")

    def test_threads_signals_and_the_security_manager(self):
        self.check("neighbour", "startSleeper")
        self.check("rogue", "interruptEverybody", "SecurityException")
        self.check("neighbour", "isSleeperAlive", "true")
        self.check("rogue", "destroyMainGroup", "SecurityException")
        self.check("rogue", "installSecurityManager", "UnsupportedOperationException")
        self.check("rogue", "handleSignal", "IllegalArgumentException")

    def test_a_shared_class_is_not_poisoned_by_its_first_user(self):
        self.check("rogue", "useTablesFromTheDepths", str((1 << 20) + 200))
        self.check("neighbour", "useTables", str((1 << 20) + 200))

    def test_a_borrowed_file_outlives_the_app_that_opened_it(self):
        self.check("rogue", "lendFile")
        self.check("neighbour", "borrowFile")
        self.host.remove("rogue")
        self.assertEqual(self.host.call("neighbour", "Bugs.readBorrowedFile"), "7")

    def test_defaults(self):
        self.check("rogue", "changeDefaults")
        self.check("rogue", "defaults", "changed ja TLSv1.2 AUDIT true")
        self.check("neighbour", "defaults", "configured de Default 1100 true")

    def test_output_goes_to_the_apps_own_rotated_log(self):
        self.check("neighbour", "print")
        self.assertRegex(self.host.app_log("neighbour"), r"(?s)on out\non err\n.*in a logger")
        self.assertNotIn("on out", self.host.log())
        self.check("rogue", "printMuch")
        sizes = {file.name: file.stat().st_size >> 20 for file in (self.host.home / "data/logs").glob("rogue*")}
        self.assertEqual(sizes, {"rogue.log": 5, "rogue.log.1": 10, "rogue.log.2": 10})

    def test_threads_that_fill_the_log_together_rotate_it_once(self):
        self.check("rogue", "printFromManyThreads")
        kept = "".join(file.read_text() for file in (self.host.home / "data/logs").glob("rogue*"))
        self.assertEqual(kept.count("x" * 1023), 25 << 10)

    def test_exit_ends_that_app_alone_as_it_would_a_process(self):
        scratch = self.host.home / self.host.call("rogue", "Bugs.tidyUpAtExit")
        self.assertTrue(scratch.exists())
        self.assertEqual(self.host.get("/rogue/Bugs/exit").status, 503)
        wait_until(lambda: not scratch.exists(), "its exit hooks have run")
        self.assertIn("the hook ran", self.host.app_log("rogue"))
        self.assertNotIn("ran on after exit", self.host.app_log("rogue"))
        self.assertIn("Runtime.exit(3)", self.host.admin("GET", "/apps/rogue").text)
        self.check("neighbour", "hello", "hello")
