"""Login against the tables that a <Realm> in context.xml names."""

import base64
import hashlib
import timeit

from extras_app import ExtrasTest, built_entries, extras_war
from harness import request

PASSWORD = "thé".encode()
# The salted ones are from Tomcat's digest.sh.
STORED = {
    "plain": "thé  ",
    "hex": hashlib.sha256(PASSWORD).hexdigest().upper(),
    "salted": "67fb6607$3$174f4addfe9962b45cf1d4069ab999f5b0d5ea785e1381565e7a76299e899dcf",
    "derived": "0c66be36$10$8ca3983cd1981d8b87af8c661c1c9979",
    "tagged": "{SSHA}" + base64.b64encode(hashlib.sha1(PASSWORD + b"salt").digest() + b"salt").decode(),
    "short": "{SSHA}AAAA",
    "odd": "abc$0$d",
}
OTHERS = {"guest": "thé", "own": "thé", "slow": "00$1000000$00"}
COLUMNS = 'userTable="users" userNameCol="name" userCredCol="secret" userRoleTable="roles" roleNameCol="role"'
CONSTRAINT = """<security-constraint><web-resource-collection><url-pattern>/who.jsp</url-pattern></web-resource-collection>
  <auth-constraint><role-name>staff</role-name></auth-constraint></security-constraint>"""


def tomcats(tag, name, attributes="", inside=""):
    return f'<{tag} className="org.apache.catalina.realm.{name}{tag}" {attributes}>{inside}</{tag}>'


def handler(name, algorithm):
    return tomcats("CredentialHandler", name, f'algorithm="{algorithm}" iterations="5"')


def data_source_realm(inside="", source="jdbc/users"):
    return tomcats("Realm", "DataSource", f'dataSourceName="{source}" localDataSource="true" {COLUMNS}', inside)


def with_realm(realm, method="BASIC"):
    login = f"{CONSTRAINT}<login-config><auth-method>{method}</auth-method></login-config></web-app>"
    rows = {f"secret FROM users WHERE name = {name}": stored for name, stored in {**STORED, **OTHERS}.items()}
    rows |= {f"role FROM roles WHERE name = {name}": "staff \nnight shift" for name in (*STORED, "own")}
    return extras_war({
        "WEB-INF/web.xml": built_entries()["WEB-INF/web.xml"].replace(b"</web-app>", login.encode()),
        "META-INF/context.xml": f"""<Context>{realm}
          <Resource name="jdbc/users" driverClassName="extras.PaperDriver" url="jdbc:paper:users"/></Context>""",
        "who.jsp": '<%= request.getRemoteUser() + " " + request.isUserInRole("night shift") %>',
        **{f"WEB-INF/classes/rows/SELECT {query}": text for query, text in rows.items()}})


class Realms(ExtrasTest):
    @classmethod
    def setUpClass(cls):
        cls.start_daemon(apps={"mixed": {"users": {"own": {"digest_hash": "0" * 64}}}})

    def visit(self, app, user, password="thé"):
        proof = base64.b64encode(f"{user}:{password}".encode()).decode()
        return request(self.daemon.port, "GET", f"/{app}/who.jsp", None, {"Authorization": "Basic " + proof})

    def test_each_handler_takes_its_own_forms_and_only_the_right_password(self):
        nested = tomcats("CredentialHandler", "Nested", inside=handler("MessageDigest", "SHA-1")
                         + handler("SecretKey", "PBKDF2WithHmacSHA512"))
        of_tomcat_7 = tomcats("Realm", "JDBC", f'driverName="extras.PaperDriver" connectionURL="jdbc:paper:" digest="SHA-256" {COLUMNS}')
        for realm, admitted in ((data_source_realm(), ["plain"]), (of_tomcat_7, ["hex", "salted"]),
                                (data_source_realm(handler("MessageDigest", "SHA-256")), ["hex", "salted"]),
                                (data_source_realm(nested), ["derived", "tagged"])):
            self.daemon.deploy("forms", with_realm(realm))
            self.assertEqual([user for user in (*STORED, "nobody") if self.visit("forms", user).status != 401], admitted)
            self.assertEqual({self.visit("forms", user, wrong).status for user in admitted for wrong in ("", "the", STORED[user])}, {401})
        self.assertNotIn("have no effect", self.daemon.app_log("forms"))
        self.assertNotIn("cannot check", self.daemon.app_log("forms"))

    def test_a_login_and_its_roles_last_as_long_as_the_app_has_a_realm(self):
        self.daemon.deploy("kept", with_realm(data_source_realm()))
        self.assertEqual(self.visit("kept", "guest").status, 403)
        cookie = {"Cookie": self.visit("kept", "plain").headers["Set-Cookie"].split(";")[0]}
        proof = {"Authorization": "Basic " + base64.b64encode(b"plain:" + PASSWORD).decode()}
        cookie["Cookie"] = request(self.daemon.port, "GET", "/kept/who.jsp", None, cookie | proof).headers["Set-Cookie"].split(";")[0]
        self.daemon.deploy("kept", with_realm(data_source_realm()))
        self.assertEqual(request(self.daemon.port, "GET", "/kept/who.jsp", None, cookie).text, "plain true")
        self.daemon.deploy("kept", with_realm(""))
        self.assertEqual(request(self.daemon.port, "GET", "/kept/who.jsp", None, cookie).status, 401)
        self.assert_unloads("kept")

    def test_realms_come_after_the_configuration_and_each_other_and_lock_out(self):
        self.daemon.deploy("mixed", with_realm(tomcats("Realm", "LockOut", inside=data_source_realm(source="gone") + data_source_realm())))
        self.assertEqual([self.visit("mixed", user).status for user in ("plain", "own")], [200, 401])
        self.await_log("NameNotFoundException: java:comp/env/gone")
        for spelling in ("Plain", "plaín", "plain ", "pla\u200bin", "ｐlain") * 2:
            self.visit("mixed", spelling, "guess")
        self.assertEqual(self.visit("mixed", "plain").status, 401)

    def test_a_name_with_a_control_character_never_reaches_the_database(self):
        self.daemon.deploy("spared", with_realm(data_source_realm(source="gone")))
        self.assertEqual({self.visit("spared", name).status for name in ("a\0", "a\nb")}, {401})
        self.assertNotIn("cannot check", self.daemon.app_log("spared"))

    def test_an_unknown_name_takes_as_long_as_a_wrong_password(self):
        self.daemon.deploy("timed", with_realm(data_source_realm(handler("MessageDigest", "SHA-256"))))

        def seconds_for(user):
            return min(timeit.repeat(lambda: self.visit("timed", user), number=1, repeat=5))

        self.assertLess(seconds_for("slow") / 10, seconds_for("nobody"))

    def test_what_is_not_supported_is_named_and_admits_nobody(self):
        for realm, method, named in ((data_source_realm('<CredentialHandler className="a.Bcrypt"/>'), "BASIC", "<CredentialHandler a.Bcrypt>"),
                                     (tomcats("Realm", "JNDI"), "BASIC", "realm.JNDIRealm>"),
                                     (data_source_realm(), "DIGEST", "realm.DataSourceRealm>")):
            self.daemon.deploy("closed", with_realm(realm, method))
            self.assertEqual(self.visit("closed", "plain").status, 401)
            self.await_log(named)
        refusal = self.daemon.admin("PUT", "/apps/closed", with_realm(tomcats("Realm", "DataSource")))
        self.assertEqual((refusal.status, "needs the attribute dataSourceName" in refusal.text), (422, True), refusal.text)
