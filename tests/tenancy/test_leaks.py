import unittest

from harness import wait_until
from mistakes import Host

REGISTERED = ["memoryListener", "platformBeans", "timeZones", "classValue"]
HARMLESS = ["staticTimer", "sharedConstantException", "idleServices", "remoteObject", "finishingThread"]
HELD_BY_OTHERS = ["sharedProxy", "sharedException", "sharedMembers", "sharedSubclasses",
                  "hotListener", "sharedThreadLocal", "sharedTimerTask"]
LEFT_RUNNING = ["endlessSharedTask", "monitorDeadlock", "initializerDeadlock", "blockedPipeRead", "delayedFuture",
                "jdkHttpServer", "openChannels", "libraryClock", "poolOnSharedQueue", "fileCallbacks", "zipFileSystem"]
LEAKS = REGISTERED + HELD_BY_OTHERS + LEFT_RUNNING
PROBED = {"sharedProxy", "sharedException", "sharedMembers", "sharedSubclasses", "hotListener", "classValue",
          "sharedTimerTask", "endlessSharedTask", "jdkHttpServer", "openChannels", "libraryClock", "zipFileSystem",
          "timeZones", "remoteObject"}
BALLAST = 8 << 20


class Leaks(unittest.TestCase):
    def heap(self, host):
        host.admin("POST", "/gc")
        return host.metric('jvm_memory_used_bytes{area="heap"}')

    def leak(self, host, kind):
        host.add(kind.lower())
        for method in ("ballast", kind):
            self.assertEqual(host.call(kind.lower(), f"Leaks.{method}"), "done")

    def reports(self, host):
        return {leak["app"]: leak for leak in host.admin("GET", "/leaks").json()["leaks"]}

    def check_neighbour(self, host, kind):
        if kind in PROBED:
            self.assertEqual(host.call("neighbour", f"Leaks.{kind}StillWorks"), "true")

    def test_an_app_is_taken_out_of_the_jdks_registries(self):
        host = Host(self, vm={"heap": "128m", "options": ["-Djava.rmi.server.hostname=127.0.0.1"]})
        self.assertEqual(host.call("neighbour", "Leaks.classValue"), "done")
        for kind in REGISTERED + HARMLESS:
            self.leak(host, kind)
            host.remove(kind.lower())
            self.check_neighbour(host, kind)
        self.assertEqual(self.reports(host), {})
        self.assertNotIn("running", host.app_log("idleservices") + host.app_log("finishingthread"))

    def test_an_app_that_others_hold_is_hollowed_and_reported(self):
        host = Host(self)
        before = self.heap(host)
        for kind in HELD_BY_OTHERS:
            with self.subTest(kind):
                self.leak(host, kind)
                host.admin("DELETE", f"/apps/{kind.lower()}")
                wait_until(lambda: self.heap(host) < before + BALLAST / 2, f"{kind} has given its memory back")
                host.await_unloads()
                self.check_neighbour(host, kind)
                self.assertGreater(self.reports(host)[kind.lower()]["bytes"], BALLAST)

        leak = self.reports(host)["sharedsubclasses"]
        self.assertIn("the static field shared.Library.CACHE", leak["path"][0])
        self.assertEqual(leak["path"][-1], "an instance of the app's class mistakes.Leaks$2")
        self.assertIn("shared.Library.CACHE", leak["remedy"])
        self.assertIn(leak["path"][0], host.app_log("sharedsubclasses"))

    def test_what_an_app_leaves_running_is_stopped_and_closed(self):
        host = Host(self)
        for kind in LEFT_RUNNING:
            with self.subTest(kind):
                threads, files = host.metric("jvm_threads_current"), host.open_files()
                self.leak(host, kind)
                host.remove(kind.lower())
                # The JDK and the library keep a thread and a socket that the app was the first to need.
                wait_until(lambda: host.metric("jvm_threads_current") <= threads + 1 and host.open_files() <= files + 1,
                           f"the threads and files of {kind} are gone")
                self.check_neighbour(host, kind)
        self.assertRegex(host.app_log("monitordeadlock"), r'left 2 threads \("Thread-\d+", "Thread-\d+"\) running')

    def test_hollowing_needs_nobody_to_ask_and_a_clean_app_is_not_reported(self):
        host = Host(self)
        for kind in ("nothing", "sharedProxy"):
            self.leak(host, kind)
            host.remove(kind.lower())
        self.assertEqual(list(self.reports(host)), ["sharedproxy"])
