"""Sessions outlast the version that made them, and the daemon."""

import threading
import time
import unittest

from harness import Daemon, request, wait_until
from site_app import site_war
from visitor import Visitor


class MovingSessions(unittest.TestCase):
    def start(self, **settings):
        self.daemon = Daemon(self, app_defaults=settings).start()
        self.daemon.deploy("site", site_war())
        return Visitor(self.daemon.port).begin()

    def await_unloading(self):
        wait_until(lambda: len(self.daemon.admin("GET", "/apps/site").json()["versions"]) == 1, "the old one is gone")

    def restart(self, between=lambda: None):
        self.daemon.process.terminate()
        self.assertEqual(self.daemon.process.wait(), 0)
        between()
        return self.daemon.start().port

    def test_what_can_move_moves_and_the_rest_is_named(self):
        visitor = self.start()
        visitor.visit("add?v=tea")
        before = visitor.visit("oddities")
        self.daemon.deploy("site", site_war(without="WEB-INF/classes/site/Visits$Dropped.class"))
        self.assertEqual(visitor.visit("show"), {"items": "tea", "moves": "[out, in]", "names": "cart proxy twin",
                                                 "created": before["created"], "shared": "true", "proxy": "kept"})
        self.await_unloading()
        log = self.daemon.log()
        self.assertRegex(log, 'attribute "socket" .*NotSerializableException: site.Visits.Socket')
        self.assertRegex(log, 'attribute "dropped" .*ClassNotFoundException: site.Visits.Dropped')
        self.assertIn("saw socket-unbound\n", log)
        self.assertNotIn("session-destroyed", log)
        self.assertNotIn("did not unload by itself", log)

    def test_no_change_is_lost_while_versions_come_and_go(self):
        visitors = [self.start(), *(Visitor(self.daemon.port).begin() for _ in range(3))]
        counts = [0] * len(visitors)
        done = threading.Event()

        def shop(n):
            while not done.wait(0.002):
                counts[n] += 1
                visitors[n].visit("add?v=x")

        shoppers = [threading.Thread(target=shop, args=(n,)) for n in range(len(visitors))]
        self.addCleanup(done.set)
        for shopper in shoppers:
            shopper.start()
        for _ in range(5):
            self.daemon.deploy("site", site_war())
        done.set()
        for shopper in shoppers:
            shopper.join()
        self.assertEqual([visitor.visit("show")["items"].count("x") for visitor in visitors], counts)

    def test_a_request_that_holds_a_session_in_the_old_version_neither_keeps_it_there_nor_loses_its_change(self):
        quick, slow = self.start(), Visitor(self.daemon.port).begin()
        release_quick, release_slow = quick.hold(self.daemon), slow.hold(self.daemon)
        self.daemon.deploy("site", site_war())
        release_quick("in-time")
        self.assertEqual(quick.visit("show")["names"], "cart in-time")
        self.assertEqual(slow.visit("add?v=tea")["items"], "tea")
        release_slow("late")
        seen = slow.visit("show")
        self.assertEqual((seen["items"], seen["names"]), ("tea", "cart late"))

    def test_a_version_that_fails_to_start_costs_no_session(self):
        for strategy in ("overlap", "restart"):
            with self.subTest(strategy):
                visitor = self.start(redeploy={"strategy": strategy})
                visitor.visit("add?v=tea")
                self.assertEqual(self.daemon.admin("PUT", "/apps/site", site_war({"WEB-INF/classes/fail": b""})).status, 422)
                self.daemon.deploy("site", site_war())
                self.assertEqual(visitor.visit("show")["items"], "tea")

    def test_they_survive_restarts_but_one_that_has_ended_never_comes_back(self):
        visitor, idler = self.start(), Visitor(self.daemon.port).begin()
        visitor.visit("add?v=tea")
        file = self.daemon.home / "data/apps/site/sessions"
        visitor.port = self.restart(lambda: self.assertEqual(file.stat().st_mode & 0o777, 0o600))
        self.assertEqual(visitor.visit("add?v=milk")["items"], "tea milk")
        visitor.port = idler.port = self.restart()
        self.assertEqual([each.visit("show")["items"] for each in (visitor, idler)], ["tea milk", ""])
        self.daemon.kill()
        visitor.port = self.daemon.start().port
        self.assertEqual(visitor.send("/visit/show").status, 401)

    def test_a_damaged_file_costs_only_the_sessions(self):
        self.start()
        file = self.daemon.home / "data/apps/site/sessions"
        Visitor(self.restart(lambda: file.write_bytes(file.read_bytes()[:-30]))).begin()
        self.assertIn("not all of its stored sessions can be read", self.daemon.log())

    def test_undeploying_ends_them(self):
        visitor = self.start()
        self.daemon.deploy("site", site_war())
        self.await_unloading()
        self.daemon.admin("DELETE", "/apps/site")
        self.assertEqual(self.daemon.log().count("session-destroyed"), 1)
        self.daemon.deploy("site", site_war())
        self.assertEqual(visitor.send("/visit/show").status, 401)

    def test_any_request_that_names_a_session_counts_as_an_access(self):
        visitor = self.start()
        self.daemon.get("/site/digits.txt")
        time.sleep(0.01)
        before = int(time.time() * 1000)
        visitor.send("/digits.txt")
        after = time.time() * 1000
        time.sleep(0.01)
        self.assertTrue(before <= int(visitor.send("/visit/show").headers["X-Accessed"]) <= after)

    def test_their_number_is_limited(self):
        visitor = self.start(sessions={"max": 1})
        self.assertEqual(Visitor(self.daemon.port).send("/visit/begin").status, 429)
        visitor.visit("show")

    def test_the_manager_counts_and_expires_them(self):
        visitor = self.start()
        self.daemon.deploy("site", site_war())
        self.await_unloading()
        self.assertIn("/site:running:1:", self.daemon.admin("GET", "/manager/text/list").text)
        self.daemon.admin("GET", "/manager/text/expire?path=/site&idle=1")
        visitor.visit("show")
        self.daemon.admin("GET", "/manager/text/expire?path=/site&idle=0")
        self.assertEqual(visitor.send("/visit/show").status, 401)

    def test_a_session_stays_with_its_parallel_version(self):
        visitor = self.start()
        self.daemon.deploy("site%23%232", site_war({"digits.txt": b"later"}))
        self.assertEqual(visitor.send("/digits.txt").text, "0123456789")
        in_path = "/site/digits.txt;jsessionid=" + visitor.cookie.split("=")[1]
        self.assertEqual(request(self.daemon.port, "GET", in_path).text, "0123456789")
        self.assertEqual(self.daemon.get("/site/digits.txt").text, "later")
        visitor.visit("set?v=visits")
        visitor.send("/do/session/end")
        self.assertEqual(visitor.send("/digits.txt").text, "later")
