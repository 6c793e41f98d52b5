"""Non-blocking I/O and upgraded connections."""

import http.client
import random
import socket
import threading

from harness import wait_until
from site_app import SharedDaemon, site_war


class Streams(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        # With one worker, a listener that waited for its client would stop every other request.
        settings = {"redeploy": {"drain_time": "100ms"}, "workers": {"max": 1}}
        cls.make_daemon(app_defaults=settings).start().deploy("site", site_war())

    def await_events(self, name, *expected):
        wait_until(lambda: self.events(name + ":") == [f"{name}:{event}" for event in expected], f"it saw {expected}")

    def post(self, name, length):
        wire = self.daemon.connect(self.daemon.port)
        wire.sendall(f"POST /site/stream/copy?{name} HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n\r\n".encode())
        return wire

    def upgrade(self, name, early=b"", app="site"):
        wire = self.daemon.connect(self.daemon.port)
        wire.sendall(f"GET /{app}/stream/upgrade?{name} HTTP/1.1\r\nHost: test\r\n\r\n".encode() + early)
        incoming = wire.makefile("rb")
        self.addCleanup(incoming.close)
        self.assertIn(b" 101 ", incoming.readline())
        self.assertIn("Upgrade", http.client.parse_headers(incoming))
        self.assertEqual(incoming.read(6), b"hello ")
        return wire, incoming

    def test_a_body_is_copied_with_back_pressure_and_no_thread(self):
        data = random.Random(1).randbytes(24 << 20).replace(b"!", b".")
        wire = self.post("large", len(data))
        sender = threading.Thread(target=wire.sendall, args=(data,))
        sender.start()
        with http.client.HTTPResponse(wire) as response:
            response.begin()
            self.assertEqual(self.send("/digits.txt").status, 200)
            self.assertTrue(response.read() == data)
        sender.join()
        self.await_events("large", "all-read")

    def test_an_empty_body_is_all_read_at_once(self):
        self.assertEqual(self.send("/stream/copy?empty").status, 200)
        self.await_events("empty", "all-read")

    def test_failures_reach_the_listener(self):
        self.assertEqual(self.send("/stream/copy?thrown", b"!").status, 500)
        self.await_events("thrown", "error")
        wire = self.post("cut", 10)
        wire.shutdown(socket.SHUT_WR)
        self.assertEqual(wire.recv(12), b"HTTP/1.1 400")
        self.await_events("cut", "broken")

    def test_a_listener_needs_an_asynchronous_request(self):
        self.assertEqual(self.send("/stream/too-early").status, 500)
        self.assertIn("Non-blocking I/O needs an asynchronous or an upgraded request", self.daemon.log())

    def test_an_upgraded_connection_carries_raw_bytes_until_the_client_closes_it(self):
        wire, incoming = self.upgrade("raw", early=b"early")
        self.assertEqual(incoming.read(5), b"early")
        wire.sendall(b"late")
        self.assertEqual(incoming.read(4), b"late")
        wire.shutdown(socket.SHUT_WR)
        self.assertEqual(incoming.read(), b" bye")
        self.await_events("raw", "all-read", "destroyed")

    def test_a_long_response_ends_in_good_order_when_the_drain_time_ends(self):
        self.daemon.deploy("long", site_war())
        wire = self.daemon.connect(self.daemon.port)
        wire.sendall(b"GET /long/do/async/forever HTTP/1.1\r\nHost: test\r\n\r\n")
        with http.client.HTTPResponse(wire) as response:
            response.begin()
            self.daemon.deploy("long", site_war())
            self.assertEqual((response.chunked, response.read()), (True, b""))

    def test_the_handler_takes_its_leave_when_the_drain_time_ends(self):
        self.daemon.deploy("brief", site_war())
        _, incoming = self.upgrade("drained", app="brief")
        self.daemon.admin("DELETE", "/apps/brief")
        self.assertEqual(incoming.read(), b" bye")
        wait_until(lambda: self.daemon.metric("insula_unloads_pending") == 0, "it is unloaded")
