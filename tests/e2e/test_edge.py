"""TLS, gzip, the access log, proxies, connection limits, and what SIGHUP reloads."""

import gzip
import random
import signal
import ssl
import subprocess
import unittest

from harness import Daemon, probe_war, request, wait_until

NOISE = random.Random(1).randbytes(3 << 20)
PROSE = b"".join(b"line %d\n" % n for n in range(20_000))


def issue_certificate(daemon):
    """Writes a new one for the daemon, and returns a client that trusts only that."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem",
                    "-out", "chain.pem"], cwd=daemon.home, check=True, capture_output=True)
    return ssl.create_default_context(cafile=daemon.home / "chain.pem")


def hang_up(daemon, outcome):
    before = daemon.log().count(outcome)
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: daemon.log().count(outcome) > before, f"it says: {outcome}")


class Tls(unittest.TestCase):
    def setUp(self):
        tls = {"certificate": "chain.pem", "key": "key.pem"}
        self.daemon = Daemon(self, tls=tls, admin={"listen": "127.0.0.1:0", "tls": tls})
        self.daemon.tls = issue_certificate(self.daemon)

    def test_both_ports_carry_large_bodies(self):
        daemon = self.daemon.start()
        (daemon.home / "shop.war").write_bytes(probe_war("one", {"noise.bin": NOISE}))
        self.assertIn("certificate verify failed", daemon.run("list", "--server", daemon.admin_url).stderr)
        deployed = daemon.run("deploy", "shop.war", "--server", daemon.admin_url, "--cacert", "chain.pem")
        self.assertEqual(deployed.returncode, 0, deployed.stderr)
        by_another_name = daemon.run("list", "--config", "insula.yaml", "--server", f"https://localhost:{daemon.admin_port}")
        self.assertEqual(by_another_name.returncode, 0, by_another_name.stderr)
        self.assertTrue(daemon.get("/shop/noise.bin").body == NOISE)
        self.assertTrue(request(daemon.port, "POST", "/shop/echo", NOISE, tls=daemon.tls).body == NOISE)
        self.assertEqual(daemon.get("/shop/client").text, f"127.0.0.1 https://127.0.0.1:{daemon.port}/shop/client")
        self.assertIn("speaks HTTPS", request(daemon.port, "GET", "/").text)

    def test_sighup_takes_a_new_certificate_and_ignores_a_broken_one(self):
        daemon = self.daemon.start()
        old, daemon.tls = daemon.tls, issue_certificate(daemon)
        hang_up(daemon, "the configuration is reloaded")
        self.assertRaises(ssl.SSLCertVerificationError, request, daemon.port, "GET", "/", tls=old)
        (daemon.home / "key.pem").write_text("not a key")
        hang_up(daemon, "not reloaded, and stays as it was: cannot use the TLS key")
        self.assertEqual((daemon.get("/").status, daemon.admin("GET", "/apps").status), (404, 200))

    def test_a_missing_certificate_stops_the_start(self):
        (self.daemon.home / "chain.pem").unlink()
        for command in (["serve", "--config"], ["check-config"]):
            self.assertIn("chain.pem: No such file", self.daemon.run(*command, "insula.yaml").stderr)


class Edge(unittest.TestCase):
    def test_gzip(self):
        daemon = Daemon(self, http={"gzip": {"enabled": True}}).start()
        files = {"long.txt": PROSE, "short.txt": PROSE[:2000], "tiny.txt": b"hi", "image.png": PROSE,
                 "huge.txt": PROSE.ljust(3 << 20)}
        daemon.deploy("shop", probe_war("one", files))

        def fetch(name, body=None, **fields):
            fields = {"Accept-Encoding": "br, gzip;q=0.5", **{key.replace("_", "-"): v for key, v in fields.items()}}
            return request(daemon.port, "POST" if body else "GET", f"/shop/{name}", body, fields)

        for name, body in [("long.txt", None), ("short.txt", None)] * 2 + [("huge.txt", None), ("echo", PROSE)]:
            reply = fetch(name, body)
            self.assertEqual((reply.headers["Content-Encoding"], reply.headers["Vary"]), ("gzip", "Accept-Encoding"))
            self.assertTrue(gzip.decompress(reply.body) == (body or files[name]), name)
        self.assertEqual(fetch("long.txt", If_None_Match=fetch("long.txt").headers["ETag"]).status, 304)
        for reply in (fetch("tiny.txt"), fetch("image.png"), fetch("long.txt", Range="bytes=0-4999"),
                      fetch("long.txt", Accept_Encoding="gzip;q=0"), fetch("short.txt", Accept_Encoding="identity")):
            self.assertIsNone(reply.headers["Content-Encoding"])

    def test_only_a_trusted_proxy_names_the_client(self):
        claims = {"X-Forwarded-For": "192.0.2.1, 198.51.100.7, 10.1.2.3", "X-Forwarded-Proto": "https",
                  "X-Forwarded-Host": "shop.example", "Host": "inner"}
        for proxies, seen in [(["10.0.0.0/8"], "127.0.0.1 http://inner/shop/client"),
                              (["10.0.0.0/8", "127.0.0.1"], "198.51.100.7 https://shop.example/shop/client")]:
            daemon = Daemon(self, http={"trusted_proxies": proxies}).start()
            daemon.deploy("shop", probe_war("one"))
            self.assertEqual(request(daemon.port, "GET", "/shop/client", None, claims).text, seen)
        self.assertEqual(request(daemon.port, "GET", "/shop/client", None, {"X-Forwarded-Host": "a b"}).status, 400)

    def test_the_access_log_keeps_a_clients_text_in_its_quotes(self):
        daemon = Daemon(self, http={"access_log": "access.log"}).start()
        daemon.deploy("shop", probe_war("one"))
        request(daemon.port, "GET", "/shop/label?a=1", None, {"User-Agent": 'a" 200 "\xe9'})
        log = daemon.home / "access.log"
        wait_until(log.read_text, "the line is written")
        self.assertRegex(log.read_text(), r'^127\.0\.0\.1 - - \[\d\d/\w{3}/\d{4}:[\d:]{8} \+0000\] "GET /shop/label\?a=1 '
                                          r'HTTP/1\.1" 200 3 "-" "a\\x22 200 \\x22\\xE9" \d+\.\d{6}\n$')

    def test_a_client_has_only_so_many_connections(self):
        daemon = Daemon(self, http={"max_connections_per_client": 20}).start()
        held = [daemon.connect(daemon.port) for _ in range(20)]
        wait_until(lambda: daemon.metric("insula_http_connections") == 20, "they are accepted")
        self.assertEqual(daemon.get("/").status, 429)
        held[0].close()
        wait_until(lambda: daemon.get("/").status == 404, "there is room again")

    def test_sighup_applies_limits_and_names_what_it_cannot(self):
        daemon = Daemon(self).start()
        daemon.deploy("shop", probe_war("one"))
        daemon.configure(apps={"shop": {"limits": {"threads": 7}}}, http={"max_headers": 50})
        hang_up(daemon, "the configuration is reloaded")
        self.assertIn("wait for a restart", daemon.log())
        daemon.configure(apps={"shop": {"limits": {"treads": 9}}})
        hang_up(daemon, "not reloaded")
        self.assertEqual(daemon.metric('insula_app_threads_limit{app="shop"}'), 7)
