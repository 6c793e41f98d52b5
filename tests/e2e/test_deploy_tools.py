"""Deploying as Tomcat's users do: through the Manager, with curl, and through a watched folder."""

import subprocess
import unittest

from harness import PATIENCE, Daemon, probe_war, wait_until


class Manager(unittest.TestCase):
    def setUp(self):
        self.daemon = Daemon(self).start()

    def curl(self, command, label=None):
        upload = ["--upload-file", "-"] if label else []  # in chunks, as Cargo sends it
        return subprocess.run(["curl", "--silent", "--fail", "--noproxy", "*", "--user", f"tomcat:{self.daemon.token}",
                               *upload, f"{self.daemon.admin_url}/manager/text/{command}"], check=True, timeout=PATIENCE,
                              input=probe_war(label or ""), capture_output=True).stdout.decode()

    def test_the_life_of_an_app(self):
        for command, label, answer in [
            ("deploy?path=/a/b&tag=first", "one", "OK - Deployed application at context path [/a/b]"),
            ("deploy?path=/a/b", "two", "FAIL - Application already exists at path [/a/b]"),
            ("deploy?path=%2Fa%2Fb&update=true", "two", "OK - Deployed"),
            ("deploy?path=/a/b&update=true", "throws", "FAIL - Failed to deploy application at context path [/a/b]"),
            ("stop?path=/a/b", None, "OK - Stopped application at context path [/a/b]"),
            ("list", None, "OK - Listed applications for virtual host [localhost]\n/a/b:stopped:0:a#b\n"),
            ("start?path=/a/b", None, "OK - Started"),
            ("reload?path=/a/b", None, "OK - Reloaded"),
            ("expire?path=/a/b&idle=0", None, "OK - Session information for application at context path [/a/b]"),
            ("undeploy?path=/a/b", None, "OK - Undeployed"),
            ("undeploy?path=/a/b", None, "FAIL - No context exists named [/a/b]"),
            ("deploy?path=/a/b&tag=first", None, "OK - Deployed"),
            ("serverinfo", None, "OK - Server info\nTomcat Version: [Insula/"),
            ("findleaks?statusLine=true", None, "OK - No memory leaks found"),
            ("vminfo", None, "OK - VM info"),
            ("threaddump", None, "OK - JVM thread dump"),
            ("stop?path=/../x%0A", None, r"FAIL - Invalid context path [/../x\n] was specified"),
            ("deploy?path=/x", None, "FAIL - Invalid parameters supplied for command [/deploy]"),
            ("frobnicate", None, "FAIL - Unknown command [/frobnicate]"),
        ]:
            self.assertEqual(self.curl(command, label)[:len(answer)], answer, command)
        self.assertEqual(self.daemon.get("/a/b/label").text, "one")
        self.assertIn("Manager's undeploy", self.daemon.log())

    def test_the_greatest_version_serves_whatever_the_order(self):
        (self.daemon.home / "ROOT##11.war").write_bytes(probe_war("eleven"))
        self.assertIn("[/##2]", self.curl("deploy?path=/&version=2", "two"))
        self.assertIn("[/##11]", self.curl(f"deploy?war=file:{self.daemon.home}/ROOT%23%2311.war"))
        self.assertEqual(self.daemon.get("/label").text, "two")
        self.assertIn("\n/:running:0:ROOT##11\n", self.curl("list"))
        self.curl("undeploy?path=/ROOT&version=2")
        self.assertEqual(self.daemon.get("/label").text, "eleven")


class WatchedFolder(unittest.TestCase):
    def test_a_file_is_deployed_when_it_is_whole_and_only_once(self):
        daemon = Daemon(self, watch_dir="webapps")
        (daemon.home / "webapps").mkdir()
        file = daemon.home / "webapps/shop.WAR"
        file.write_bytes(probe_war("one"))
        self.assertEqual(daemon.start().get("/shop/label").text, "one")

        file.write_bytes(probe_war("two")[:-200])
        wait_until(lambda: "not a whole zip" in daemon.log(), "the partial file is seen")
        self.assertEqual(daemon.get("/shop/label").text, "one")
        file.write_bytes(probe_war("two"))
        wait_until(lambda: daemon.log().count('"shop.WAR" is deployed') == 2, "the whole file is deployed")

        daemon.kill()
        self.assertEqual(daemon.start().admin("GET", "/apps/shop").json()["version"], 2)
        file.unlink()
        wait_until(lambda: daemon.get("/shop/label").status == 404, "the app has gone with its file")
