"""Tomcat's own Ant tasks, unchanged, against the Manager."""

import subprocess
import unittest

from harness import PATIENCE, Daemon, probe_war

BUILD_FILE = """<project>
  <taskdef resource="org/apache/catalina/ant/antlib.xml" classpath="{jars}"/>
  <target name="release">
    <deploy {manager} path="/a/b" war="one.war"/>
    <deploy {manager} path="/a/b" war="file:{home}/two.war" update="true" tag="good"/>
    <stop {manager} path="/a/b"/>
    <start {manager} path="/a/b"/>
    <reload {manager} path="/a/b"/>
    <sessions {manager} path="/a/b"/>
    <deploy {manager} path="/v" version="7" localWar="{home}/one.war"/>
    <list {manager}/>
    <undeploy {manager} path="/v" version="7"/>
    <findleaks {manager} statusLine="true"/>
    <vminfo {manager}/>
    <threaddump {manager}/>
  </target>
  <target name="again">
    <deploy {manager} path="/a/b" war="one.war"/>
  </target>
</project>"""
JARS = ":".join(f"/usr/share/java/tomcat10-{name}.jar" for name in ("catalina-ant", "catalina", "util", "juli"))


class Ant(unittest.TestCase):
    def test_a_release_script(self):
        daemon = Daemon(self).start()
        for label in ("one", "two"):
            (daemon.home / f"{label}.war").write_bytes(probe_war(label))
        manager = f'url="{daemon.admin_url}/manager/text" username="ant" password="{daemon.token}"'
        (daemon.home / "build.xml").write_text(BUILD_FILE.format(jars=JARS, manager=manager, home=daemon.home))

        def ant(target):
            return subprocess.run(["ant", target], cwd=daemon.home, capture_output=True, text=True, timeout=PATIENCE)

        release = ant("release")
        self.assertEqual(release.returncode, 0, release.stdout + release.stderr)
        self.assertIn("/v:running:0:v##7", release.stdout)
        self.assertIn("FAIL - Application already exists at path [/a/b]", ant("again").stderr)
        self.assertEqual((daemon.get("/a/b/label").text, daemon.get("/v/label").status), ("two", 404))
