"""The admin API's guard, the metrics, the command line, and starts that cannot succeed."""

import base64
import json
import socket
import unittest

from harness import Daemon, probe_war, request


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

    def test_metrics_can_be_put_behind_the_token(self):
        daemon = Daemon(self, admin={"listen": "127.0.0.1:0", "public_metrics": False}).start()
        self.assertEqual(request(daemon.admin_port, "GET", "/metrics").status, 401)
        self.assertEqual(daemon.admin("GET", "/metrics").status, 200)

    def test_wrong_calls_are_explained(self):
        daemon = Daemon(self).start()
        for method, path, status, cause in [("GET", "/apps/none", 404, "no such app"), ("GET", "/app", 404, "GET /apps"),
                                            ("POST", "/apps/a", 405, "PUT"), ("PUT", "/apps/a%22b", 400, "valid app name"),
                                            ("PUT", "/apps/a%2Fb", 400, "encoded")]:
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

    def test_deploy_list_and_undeploy(self):
        daemon = Daemon(self).start()
        server = ("--server", f"http://127.0.0.1:{daemon.admin_port}")
        (daemon.home / "shop.war").write_bytes(probe_war("one"))
        self.assertEqual(daemon.run("deploy", "shop.war", *server).stdout, "shop version 1 is serving at /shop/\n")
        self.assertEqual(json.loads(daemon.run("deploy", "shop.war", "--name", "ROOT", "--json", *server).stdout)["path"], "/")
        self.assertRegex(daemon.run("list", *server).stdout, r"\nshop +running +1 +/shop/")
        self.assertEqual(daemon.run("undeploy", "shop", *server).returncode, 0)
        for refused, cause in [(daemon.run("undeploy", "shop", *server), "no such app"),
                               (daemon.run("deploy", "insula.yaml", *server), "not a zip"),
                               (daemon.run("list", *server, INSULA_ADMIN_TOKEN="wrong"), "token")]:
            self.assertEqual(refused.returncode, 1)
            self.assertIn(cause, refused.stderr)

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
