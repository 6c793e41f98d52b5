"""Whatever is uploaded or sent, the cause is named and the running version keeps serving."""

import random
import socket
import unittest

from harness import Daemon, probe_war, wait_until

NEWER_CLASS = b"\xca\xfe\xba\xbe\x00\x00\x00\x41"


class BadInput(unittest.TestCase):
    def test_bad_bundles(self):
        daemon = Daemon(self, bundles={"max_size": "1m", "max_expanded_size": "2m", "max_entries": 50}).start()
        daemon.deploy("shop", probe_war("good"))
        for case, bundle, status, causes in [
            ("empty", b"", 422, ["not a zip"]),
            ("not a zip", b"<html>", 422, ["not a zip"]),
            ("truncated", probe_war("bad")[:-100], 422, ["truncated"]),
            ("escaping", probe_war("bad", {"../../x.txt": b""}), 422, ["x.txt", "outside"]),
            ("too big", bytes(8 << 20), 413, ["1 MiB", "bundles.max_size"]),
            ("too big, in chunks", [bytes(1 << 20)] * 8, 413, ["1 MiB"]),
            ("expands too far", probe_war("bad", {"zeros": bytes(3 << 20)}), 413, ["zeros", "2 MiB"]),
            ("too many entries", probe_war("bad", {str(n): b"" for n in range(50)}), 413, ["50 entries"]),
            ("broken XML", probe_war("bad", {"WEB-INF/web.xml": b"<web-app>\n<a></web-app>"}), 422, ["web.xml"]),
            ("broken jar", probe_war("bad", {"WEB-INF/lib/cart.jar": b"PK"}), 422, ["cart.jar"]),
            ("newer Java", probe_war("bad", {"WEB-INF/classes/Cart.class": NEWER_CLASS}), 422, ["Cart", "Java 21"]),
            ("listener throws", probe_war("throws"), 422, ["probe.Lifecycle", "no database"]),
        ]:
            with self.subTest(case):
                reply = daemon.admin("PUT", "/apps/shop", bundle)
                self.assertEqual((reply.status, reply.json()["status"]), (status, status), reply.text)
                self.assertEqual(reply.headers["Content-Type"], "application/problem+json")
                for cause in [*causes, "still serving"]:
                    self.assertIn(cause, reply.text)
                self.assertEqual(daemon.get("/shop/label").text, "good")
        self.assertEqual(daemon.metric('insula_deployments_total{result="failure"}'), 12)
        self.assertEqual(len(list((daemon.home / "data/work").iterdir())), 1)
        wait_until(lambda: daemon.metric("insula_unloads_pending") == 0, "the refused versions are unloaded")

    def test_an_upload_that_is_cut_short(self):
        daemon = Daemon(self).start()
        wire = daemon.connect(daemon.admin_port)
        wire.sendall(f"PUT /apps/shop HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {daemon.token}\r\n"
                     "Content-Length: 1000\r\n\r\nPK".encode())
        wait_until(lambda: daemon.admin("GET", "/apps/shop").status == 200, "the upload has begun")
        self.assertEqual(daemon.admin("PUT", "/apps/shop", probe_war("rival")).status, 409)
        wire.shutdown(socket.SHUT_WR)
        with wire.makefile() as answer:
            self.assertRegex(answer.read(), r"(?s)^HTTP/1.1 400 .*cut short")
        self.assertEqual(daemon.admin("GET", "/apps").json(), {"apps": []})

    def test_a_version_that_never_finishes_starting(self):
        daemon = Daemon(self, apps={"slow": {"start_time": "200ms"}}).start()
        reply = daemon.admin("PUT", "/apps/slow", probe_war("hangs"))
        self.assertEqual(reply.status, 422)
        self.assertIn("did not start within 200ms", reply.text)
        daemon.deploy("other", probe_war("fine"))

    def test_damaged_requests(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("good"))
        intact = (b"POST /shop/label?a=%41 HTTP/1.1\r\nHost: test:1\r\nCookie: a=b\r\n"
                  b"Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n")
        chance = random.Random(1)
        for _ in range(300):
            damaged = bytearray(intact)
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
            with daemon.connect(daemon.port) as wire, wire.makefile("rb") as answer:
                wire.sendall(damaged)
                wire.shutdown(socket.SHUT_WR)
                self.assertRegex(answer.read(), rb"^(HTTP/1.1 [24]\d\d |\Z)", damaged)
        self.assertEqual(daemon.get("/shop/label").text, "good")
