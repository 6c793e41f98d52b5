"""JNDI, and the pools behind it. compat/ tries them against PostgreSQL."""

from extras_app import ExtrasTest, extras_war

CONTEXT = b"""<Context reloadable="true">
  <Environment name="greeting" type="java.lang.String" value="yields to web.xml"/>
  <Resource name="jdbc/main" auth="Container" type="javax.sql.DataSource" driverClassName="extras.PaperDriver"
      url="jdbc:paper:context" username="ann" password="${paper.password}" maxTotal="2" maxIdle="1" maxWaitMillis="100"/>
  <ResourceLink name="alias" global="limits/retries"/>
</Context>"""
JNDI = {"limits/retries": 5, "jdbc/main": {"url": "jdbc:paper:configured"}, "jdbc/lost": {"url": "jdbc:other:${unset.host}"}}


class Naming(ExtrasTest):
    @classmethod
    def setUpClass(cls):
        cls.start_daemon(apps={"tuned": {"jndi": JNDI}, "wrong": {"jndi": {"limits/retries": "many"}}},
                         vm={"heap": "128m", "options": ["-Dpaper.password=s3cret"]})
        for name in ("plain", "tuned"):
            cls.daemon.deploy(name, extras_war({"META-INF/context.xml": CONTEXT}))

    def look_up(self, app, name):
        return self.daemon.get(f"/{app}/lookup?name={name}").text

    def test_the_configuration_lies_over_the_bundle(self):
        for app, retries, url in (("plain", 3, "context"), ("tuned", 5, "configured")):
            self.assertEqual([self.look_up(app, "java:comp/env/" + name) for name in ("greeting", "alias", "jdbc/main")],
                             ["String hello", f"Integer {retries}", f"jdbc:paper:{url} {{password=s3cret, user=ann}}"])
        self.assertEqual(self.look_up("tuned", "java:/comp/env/jdbc"), "[lost, main]")

    def test_what_has_no_effect_is_named(self):
        self.await_log("no effect in META-INF/context.xml: reloadable")
        self.await_log("these settings have no effect: [maxIdle, maxWaitMillis]")
        self.await_log("${unset.host} in the JNDI entry jdbc/lost is not set")

    def test_failures_name_their_cause(self):
        self.assertIn("NameNotFoundException: java:comp/env/absent", self.look_up("plain", "java:comp/env/absent"))
        self.assertIn("No JDBC driver takes its url", self.look_up("tuned", "java:comp/env/jdbc/lost"))
        refusal = self.daemon.admin("PUT", "/apps/wrong", extras_war())
        self.assertEqual(refusal.status // 100, 4)
        self.assertIn("limits/retries", refusal.text)

    def test_an_app_binds_only_outside_java_comp_and_for_itself(self):
        self.assertIn("read-only", self.look_up("plain", "java:comp/env/greeting&bind=x"))
        self.assertEqual(self.look_up("plain", "own&bind=x"), "String x")
        self.assertIn("NameNotFoundException", self.look_up("tuned", "own"))

    def test_a_pool_is_closed_and_unloaded_with_its_app(self):
        self.daemon.deploy("brief", extras_war({"META-INF/context.xml": CONTEXT.replace(b":context", b":brief")}))
        self.assertIn("jdbc:paper:brief", self.look_up("brief", "java:comp/env/jdbc/main"))
        self.assert_unloads("brief")
        self.await_log("jdbc:paper:brief is closed")
        self.assertNotIn("Timed-out", self.log())
