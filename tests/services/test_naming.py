"""JNDI, and the pools behind it. compat/ tries them against PostgreSQL."""

from extras_app import ExtrasTest, extras_war
from harness import BUILD

CONTEXT = b"""<Context reloadable="true">
  <Environment name="greeting" type="java.lang.String" value="yields to web.xml"/>
  <Resource name="jdbc/main" auth="Container" type="javax.sql.DataSource" driverClassName="extras.PaperDriver"
      url="jdbc:paper:context" username="ann" password="${paper.password}" maxTotal="2" maxIdle="1" maxWaitMillis="100"
      defaultTransactionIsolation="-1"/>
  <ResourceLink name="alias" global="limits/retries"/>
</Context>"""
JNDI = {"limits/retries": 5, "jdbc/main": {"url": "jdbc:paper:configured"}, "jdbc/lost": {"url": "jdbc:other:${unset.host}"}}


def mail_library():
    return {f"WEB-INF/lib/{name}.jar": (BUILD / f"maven/{name}.jar").read_bytes() for name in ("jakarta.mail", "jakarta.activation-api")}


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

    def test_mail_sessions(self):
        context = b"""<Context><Resource name="mail/bare" type="jakarta.mail.Session"/>
          <Resource name="mail/own" type="jakarta.mail.Session" mail.smtp.host="h" mail.smtp.user="ann" password="p"/></Context>"""
        page = b"""<% var mail = (jakarta.mail.Session) new javax.naming.InitialContext().lookup("java:comp/env/mail/" + request.getQueryString());
          var login = mail.requestPasswordAuthentication(null, 0, "smtp", "", "");
          %><%= mail.getProperty("mail.smtp.host") + " " + (login == null ? null : login.getPassword()) %>"""
        self.daemon.deploy("mute", extras_war({"META-INF/context.xml": context}))
        self.assertIn("Jakarta Mail is absent", self.look_up("mute", "java:comp/env/mail/own"))
        self.daemon.deploy("mail", extras_war({"META-INF/context.xml": context, "mail.jsp": page, **mail_library()}))
        self.assertEqual([self.daemon.get(f"/mail/mail.jsp?{name}").text for name in ("bare", "own")], ["localhost null", "h p"])
        self.assert_unloads("mail")

    def test_entries_that_tomcat_takes(self):
        self.daemon.deploy("lax", extras_war({"META-INF/context.xml": b"""<Context><Environment name="n" type="int" value="1"/>
          <Environment name="home" type="java.net.URL" value="file:/home"/>
          <Resource name="jdbc/unused" type="javax.sql.DataSource" maxTotal="2"/>
          <Resource name="date" type="java.util.Date" factory="org.apache.naming.factory.BeanFactory" time="0" forceString="time"/>
        </Context>"""}))
        self.assertEqual(self.look_up("lax", "java:comp/env/n"), "Integer 1")
        self.assertEqual(self.look_up("lax", "java:comp/env/home"), "URL file:/home")
        self.assertRegex(self.look_up("lax", "java:comp/env/date"), "^Date .* 19(69|70)$")
        self.await_log("jdbc/unused is not bound: a DataSource needs a url")

    def test_a_pool_is_closed_and_unloaded_with_its_app(self):
        self.daemon.deploy("brief", extras_war({"META-INF/context.xml": CONTEXT.replace(b":context", b":brief")}))
        self.assertIn("jdbc:paper:brief", self.look_up("brief", "java:comp/env/jdbc/main"))
        self.assert_unloads("brief")
        self.await_log("jdbc:paper:brief is closed")
        self.assertNotIn("Timed-out", self.log())
