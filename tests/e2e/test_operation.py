"""The admin API's guard, the metrics, the command line, and starts that cannot succeed."""

import base64
import json
import os
import socket
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, ENVIRONMENT, INSULA, Daemon, probe_war, request


class AdminApi(unittest.TestCase):
    def test_only_probes_and_metrics_need_no_token(self):
        daemon = Daemon(self).start()
        self.assertEqual((daemon.home / "data/admin-token").stat().st_mode & 0o777, 0o600)
        for path in ("/healthz", "/readyz", "/metrics"):
            self.assertEqual(request(daemon.admin_port, "GET", path).status, 200)
        for method, path in [("GET", "/apps"), ("PUT", "/apps/a"), ("DELETE", "/apps/a"), ("POST", "/gc"),
                             ("GET", "/unknown"), ("GET", "/metrics/../apps")]:
            reply = request(daemon.admin_port, method, path, None, {"Authorization": "Bearer wrong"})
            self.assertEqual((reply.status, reply.headers["WWW-Authenticate"][:5]), (401, "Basic"), path)
        basic = "Basic " + base64.b64encode(f"anyone:{daemon.token}".encode()).decode()
        self.assertEqual(request(daemon.admin_port, "GET", "/apps", None, {"Authorization": basic}).status, 200)

    def test_another_site_cannot_use_the_password_that_a_browser_keeps(self):
        daemon = Daemon(self).start()
        browser = {"Authorization": "Basic " + base64.b64encode(f"me:{daemon.token}".encode()).decode(),
                   "User-Agent": "Mozilla/5.0", "Accept-Language": "en"}
        for fields, status in [({}, 403), ({"Origin": f"http://127.0.0.1:{daemon.port}"}, 403), ({"Origin": "null"}, 403),
                               ({"Sec-Fetch-Site": "same-site"}, 403), ({"Sec-Fetch-Site": "same-origin"}, 200),
                               ({"Origin": daemon.admin_url}, 200), ({"User-Agent": "curl/8"}, 200)]:
            reply = request(daemon.admin_port, "GET", "/manager/text/stop?path=/a", None, {**browser, **fields})
            self.assertEqual(reply.status, status, fields)
        page = request(daemon.admin_port, "GET", "/", None, browser)
        self.assertIn("frame-ancestors 'none'", page.headers["Content-Security-Policy"])

    def test_changes_are_logged_and_the_token_is_kept_to_itself(self):
        daemon = Daemon(self).start(INSULA_ADMIN_TOKEN="open-sesame")
        daemon.deploy("shop", probe_war("one"))
        daemon.admin("POST", "/apps/shop/rollback")
        self.assertIn('admin 127.0.0.1: PUT "/apps/shop": 201', daemon.log())
        self.assertIn('POST "/apps/shop/rollback": 409 "it has no earlier version"', daemon.log())
        environment = daemon.get("/shop/environment").text
        self.assertIn("PATH=", environment)
        for place in (daemon.log(), environment, Path(f"/proc/{daemon.process.pid}/environ").read_text()):
            self.assertNotIn("open-sesame", place)

    def test_an_exposed_port_without_tls_draws_a_warning(self):
        result = Daemon(self, admin={"listen": "0.0.0.0:8081"}).run("check-config", "insula.yaml")
        self.assertIn("without TLS", result.stderr)

    def test_a_class_is_traced_to_its_jar(self):
        daemon = Daemon(self)
        jar = (BUILD / "maven/commonmark.jar").read_bytes()
        (daemon.home / "lib").mkdir()
        (daemon.home / "lib/shared copy.jar").write_bytes(jar)
        daemon.start().deploy("shop", probe_war("one", {"WEB-INF/lib/own.jar": jar}))
        self.assertEqual(daemon.admin("GET", "/apps/shop/classes/org.commonmark.node.Node").json(),
                         {"class": "org.commonmark.node.Node", "loader": "shop#1", "source": "WEB-INF/lib/own.jar",
                          "shadows": [{"loader": "shared", "source": str(daemon.home / "lib/shared copy.jar")}]})
        self.assertEqual(daemon.admin("GET", "/apps/shop/classes/java.sql.Driver").json()["source"], "java.sql")
        self.assertEqual(daemon.admin("GET", "/apps/shop/classes/no.Such").status, 404)
        loaders = daemon.admin("GET", "/apps/shop/loaders").json()["loaders"]
        self.assertEqual(loaders[0], {"name": "shop#1", "sources": ["WEB-INF/classes", "WEB-INF/lib/own.jar"]})

    def test_metrics_can_be_put_behind_the_token(self):
        daemon = Daemon(self, admin={"listen": "127.0.0.1:0", "public_metrics": False}).start()
        self.assertEqual(request(daemon.admin_port, "GET", "/metrics").status, 401)
        self.assertEqual(daemon.admin("GET", "/metrics").status, 200)

    def test_wrong_calls_are_explained(self):
        daemon = Daemon(self).start()
        for method, path, status, cause in [("GET", "/apps/none", 404, "no such app"), ("GET", "/app", 404, "GET /apps"),
                                            ("POST", "/apps/a", 405, "PUT"), ("PUT", "/apps/a%22b", 400, "valid app name"),
                                            ("PUT", "/apps/a%2Fb", 400, "encoded"),
                                            ("POST", "/apps/a/rollback?to=x", 400, "whole number")]:
            reply = daemon.admin(method, path)
            self.assertEqual(reply.json()["status"], status, path)
            self.assertIn(cause, reply.text)

    def test_metrics_follow_requests_and_collections(self):
        daemon = Daemon(self).start()
        for label in ("one", "two"):
            daemon.deploy("shop", probe_war(label))
            daemon.get("/shop/label")
        self.assertEqual(daemon.metric('insula_http_requests_total{app="shop",code="200"}'), 2)
        self.assertEqual(daemon.metric('insula_http_request_duration_seconds_count{app="shop"}'), 2)
        self.assertEqual(daemon.metric('insula_deployments_total{result="success"}'), 2)
        pauses = daemon.metric("insula_gc_pause_seconds_count")
        self.assertEqual(daemon.admin("POST", "/gc").status, 204)
        self.assertGreater(daemon.metric("insula_gc_pause_seconds_count"), pauses)
        for series in ('jvm_memory_used_bytes{area="heap"}', 'jvm_memory_pool_used_bytes{pool="Metaspace"}',
                       "jvm_classes_currently_loaded", "jvm_threads_current", "process_resident_memory_bytes"):
            self.assertGreater(daemon.metric(series), 0, series)


class CommandLine(unittest.TestCase):
    def assert_fails_in_one_line(self, result, cause):
        self.assertEqual((result.returncode, result.stdout, result.stderr.count("\n")), (1, "", 1), result.stderr)
        self.assertIn(cause, result.stderr)

    def test_the_life_of_an_app(self):
        daemon = Daemon(self).start()

        def run(*arguments, **environment):
            return daemon.run(*arguments, INSULA_SERVER=daemon.admin_url, **environment)

        (daemon.home / "shop.war").write_bytes(probe_war("one"))
        for version in (1, 2, 3):
            self.assertEqual(run("deploy", "shop.war").stdout, f"shop version {version} is serving at /shop/\n")
        self.assertEqual(json.loads(run("deploy", "shop.war", "--name", "a#b", "--json").stdout)["path"], "/a/b/")
        self.assertRegex(run("list").stdout, r"\nshop +running +3 +/shop/")
        self.assertRegex(run("show", "shop").stdout, r"\n1 +kept .*\n2 +kept ")
        self.assertRegex(run("top", "--interval", "0.1").stdout, r"\nshop +running +\d+% ")
        self.assertRegex(run("which", "shop", "probe.Probe").stdout, r"\nused +shop#3 +WEB-INF/classes\n")
        self.assertEqual(run("rollback", "shop", "--to", "1").stdout, "shop version 1 is serving at /shop/\n")
        self.assertEqual(run("stop", "shop").stdout, "shop is stopped\n")
        self.assertEqual(daemon.get("/shop/label").status, 503)
        self.assertEqual([run(command, "shop").returncode for command in ("start", "reload", "undeploy")], [0, 0, 0])
        self.assertEqual(json.loads(run("leaks", "--json").stdout), {"leaks": []})
        for refused, cause in [(run("undeploy", "shop"), "no such app"), (run("logs", "none"), "no such app"),
                               (run("rollback", "a#b"), "no earlier version"),
                               (run("deploy", "insula.yaml"), "not a zip"),
                               (run("list", INSULA_ADMIN_TOKEN="wrong"), "token"),
                               (run("list", "--server", f"127.0.0.1:{daemon.port}"), "Is that the admin port?")]:
            self.assertEqual(refused.returncode, 1)
            self.assertIn(cause, refused.stderr)

    def test_logs_are_followed_through_a_rotation(self):
        daemon = Daemon(self).start()
        log = daemon.home / "data/logs/shop.log"
        log.write_text("one\ntwo\nthree\n")
        command = [INSULA, "logs", "shop", "-n", "2", "--follow", "--server", daemon.admin_url]
        with subprocess.Popen(command, cwd=daemon.home, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as follower:
            try:
                self.assertEqual([follower.stdout.readline() for _ in range(2)], ["two\n", "three\n"])
                with log.open("a") as before_rotation:
                    before_rotation.write("four\n")
                log.rename(f"{log}.1")
                log.write_text("five\n")
                self.assertEqual([follower.stdout.readline() for _ in range(2)], ["four\n", "five\n"])
            finally:
                follower.kill()
        self.assertEqual(daemon.admin("GET", "/apps/shop/logs?tail=2").text, "four\nfive\n")

    def test_an_upload_shows_its_progress_on_a_terminal(self):
        daemon = Daemon(self).start()
        (daemon.home / "shop.war").write_bytes(probe_war("one"))
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run([INSULA, "deploy", "shop.war", "--server", daemon.admin_url], cwd=daemon.home, env=ENVIRONMENT,
                       stdout=terminal, stderr=terminal, check=True)
        self.assertIn(b"100% of ", os.read(screen, 1000))

    def test_usage(self):
        daemon = Daemon(self)
        self.assertRegex(daemon.run("--version").stdout, r"^insula \d+\.\d+\.\d+\n$")
        self.assertIn("check-config", daemon.run("--help").stdout)
        self.assertEqual([daemon.run(*wrong).returncode for wrong in ([], ["sevre"], ["deploy"])], [2, 2, 2])

    def test_java_runs_on_our_vm(self):
        result = Daemon(self).run("java", "-version")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("Insula", result.stderr)

    def test_a_wrong_key_is_refused(self):
        for command in (["check-config"], ["serve", "--config"]):
            self.assert_fails_in_one_line(Daemon(self, lisen="x").run(*command, "insula.yaml"), '"listen"')

    def test_a_start_that_cannot_succeed_says_why_in_one_line(self):
        serve = ("serve", "--config", "insula.yaml")
        self.assert_fails_in_one_line(Daemon(self).start().run(*serve), "in use by another Insula")
        with socket.create_server(("127.0.0.1", 0)) as taken:
            address = f"127.0.0.1:{taken.getsockname()[1]}"
            self.assert_fails_in_one_line(Daemon(self, listen=address).run(*serve), f"cannot listen on {address}")
        self.assert_fails_in_one_line(Daemon(self, data_dir="insula.yaml/data").run(*serve), "cannot use data_dir")
        self.assert_fails_in_one_line(Daemon(self).run(*serve, INSULA_JAVA_HOME="/no/jdk"), "/no/jdk")
