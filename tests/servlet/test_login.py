"""Security constraints, with BASIC, DIGEST and FORM login against the configuration's users."""

import base64
import hashlib
import re

from site_app import FORM, SharedDaemon, built_entries, site_war
from visitor import Visitor

# The password is "thé" for all. The first is SHA-512, the second bcrypt.
HASH = "$6$insula$jthKOA2shvL.8j9jUeOqgcLChmJWZ2M8r9FvlS1UwNw1mINher/Qvme6TiXKRd0zGoo9qrU9qoEOjyIUMTzeS1"
OTHER_HASH = "$2y$04$insulainsulainsulainse5BiR0wRrqv0qhyEVl.12r78aDmpbjXC"
USERS = {"ann": {"password_hash": HASH, "roles": ["staff"]}, "bob": {"password_hash": OTHER_HASH, "roles": ["other"]},
         "eve": {"password_hash": HASH, "roles": "staff"}, "gus": {"password_hash": HASH, "roles": "guest"},
         "dan": {"digest_hash": hashlib.sha256("dan:shop:thé".encode()).hexdigest(), "roles": "staff"},
         "old": {"digest_hash": hashlib.md5("old:shop:thé".encode()).hexdigest(), "roles": "staff"}}
FORM_PAGES = ("<form-login-config><form-login-page>/login.txt</form-login-page>"
              "<form-error-page>/sorry.txt</form-error-page></form-login-config>")


def with_login(method, more="", beside=""):
    login = f"<login-config><auth-method>{method}</auth-method>{more}</login-config>{beside}</web-app>"
    descriptor = built_entries()["WEB-INF/web.xml"].replace(b"</web-app>", login.encode())
    return site_war({"WEB-INF/web.xml": descriptor, "login.txt": b"who?", "sorry.txt": b"wrong",
                     "vault/index.html": b"secret"})


def basic(user, password="thé", encoding="utf-8"):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode(encoding)).decode()


def digest(user, algorithm, nonce, count, password="thé", uri="/digest/echo/staff?a=b,c"):
    def hashed(*parts):
        return hashlib.new(algorithm, ":".join(parts).encode()).hexdigest()

    proof = hashed(hashed(user, "shop", password), nonce, f"{count:08x}", "mine", "auth", hashed("GET", uri))
    return (f'Digest username="{user}", realm="shop", nonce="{nonce}", uri="{uri}", qop=auth, nc={count:08x}, '
            f'cnonce="mine", response="{proof}"')


class Logins(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        daemon = cls.make_daemon(app_defaults={"users": USERS}, http={"trusted_proxies": ["127.0.0.1"]}).start()
        daemon.deploy("site", with_login("BASIC", "<realm-name>the shop</realm-name>"))
        daemon.deploy("form", with_login("FORM", FORM_PAGES))

    def submit(self, visitor, password="th%C3%A9"):
        return visitor.send("/echo/j_security_check", "j_username=ann&j_password=" + password, Content_Type=FORM)

    def test_basic_lets_in_only_the_right_password(self):
        for encoding in ("utf-8", "latin-1"):
            reply = self.send("/echo/staff", Authorization=basic("ann", encoding=encoding))
            self.assert_echo(reply, {"user": "ann BASIC true"})
            self.assertEqual(reply.headers["Cache-Control"], "private")
        for field in ("", "Basic !", "Bearer x", basic("ann", ""), basic("ann", "thé\0"), basic("ann", HASH),
                      basic("ann", "x" * 1000), basic("nobody"), basic("dan", "")):
            reply = self.send("/echo/staff", Authorization=field)
            self.assertEqual((reply.status, reply.headers["WWW-Authenticate"]), (401, 'Basic realm="the shop"'))

    def test_digest_lets_in_each_right_answer_once(self):
        def send(field):
            return Visitor(self.daemon.port, "digest").send("/echo/staff?a=b,c", Authorization=field)

        self.daemon.deploy("digest", with_login("DIGEST", "<realm-name>shop</realm-name>"))
        offers = re.findall(r'algorithm=([\w-]+).*nonce="(.*)"', "\n".join(send("").headers.get_all("WWW-Authenticate")))
        self.assertEqual([algorithm for algorithm, _ in offers], ["SHA-256", "MD5"])
        nonce = offers[0][1]
        self.assert_echo(send(digest("dan", "sha256", nonce, 2)), {"user": "dan DIGEST true"})
        self.assert_echo(send(digest("old", "md5", nonce, 1)), {"user": "old DIGEST true"})
        for field, is_stale in ((digest("dan", "sha256", nonce, 2), True), (digest("dan", "sha256", "f" + nonce, 3), True),
                                (digest("dan", "sha256", nonce, 3, "tea"), False), (digest("ann", "sha256", nonce, 3), False),
                                (digest("dan", "sha256", nonce, 3, uri="/digest/echo"), False), (basic("ann"), False),
                                (digest("dan", "sha256", nonce, 1 << 31), False), ("Digest ", False), ('Digest ",=', False)):
            reply = send(field)
            self.assertEqual((reply.status, "stale=true" in reply.headers["WWW-Authenticate"]), (401, is_stale), field)

    def test_roles_decide(self):
        paths = ("/echo/staff", "/guarded", "/echo/any-role", "/echo/any-user")
        for user, statuses in (("ann", [200] * 4), ("gus", [403, 403, 200, 200]), ("bob", [403, 403, 403, 200])):
            self.assertEqual([self.send(path, Authorization=basic(user)).status for path in paths], statuses)

    def test_a_protected_file_is_never_repeated_to_the_next_client(self):
        self.assertEqual(self.send("/vault/", Authorization=basic("ann")).text, "secret")
        self.assertEqual(self.send("/vault/").status, 401)

    def test_methods_that_an_annotation_leaves_uncovered_can_be_denied(self):
        self.daemon.deploy("strict", with_login("BASIC", beside="<deny-uncovered-http-methods/>"))
        self.assertEqual([Visitor(self.daemon.port, app).send("/half-guarded", b"").status for app in ("site", "strict")],
                         [200, 403])

    def test_guessing_locks_a_user_out(self):
        for attempt in range(10):
            self.send("/echo/staff", Authorization=basic("eve", attempt))
        self.assertEqual(self.send("/echo/staff", Authorization=basic("eve")).status, 401)
        self.assertIn("eve is locked out", self.daemon.log())

    def test_a_confidential_page_needs_https(self):
        self.assertEqual(self.send("/echo/pay", b"").status, 403)
        self.assert_echo(self.send("/echo/pay", b"", X_Forwarded_Proto="https", Host="shop"),
                         {"url": "https://shop/site/echo/pay"})
        self.assertIn("Secure", self.send("/visit/begin", X_Forwarded_Proto="https").headers["Set-Cookie"])

    def test_the_app_can_log_in_and_out(self):
        visitor = Visitor(self.daemon.port)
        self.assertEqual(visitor.send("/do/authenticate").status, 401)
        self.assertEqual(visitor.send("/do/login/ann?v=wrong").status, 500)
        visitor.send("/do/login/ann?v=th%C3%A9")
        self.assert_echo(visitor.send("/echo"), {"user": "ann BASIC true"})
        visitor.send("/do/logout")
        self.assertEqual(visitor.send("/echo/staff").status, 401)

    def test_a_form_login_resumes_the_request_under_a_new_id_even_across_redeploys(self):
        visitor = Visitor(self.daemon.port, "form")
        self.assertEqual(visitor.send("/echo/staff?a=1", "b=2", Content_Type=FORM).text, "who?")
        self.assertEqual(self.submit(visitor, "wrong").text, "wrong")
        onlooker = Visitor(self.daemon.port, "form")
        onlooker.cookie = visitor.cookie
        self.daemon.deploy("form", with_login("FORM", FORM_PAGES))
        self.assertEqual(self.submit(visitor).headers["Location"], "/form/echo/staff?a=1")
        self.daemon.deploy("form", with_login("FORM", FORM_PAGES))
        self.assert_echo(visitor.send("/echo/staff?a=1"), {"user": "ann FORM true", "method": "POST", "?b": "[2]"})
        self.assert_echo(visitor.send("/echo/staff?a=1"), {"user": "ann FORM true", "method": "GET", "?b": None})
        self.assertEqual(onlooker.send("/echo/staff").text, "who?")

    def test_a_form_login_on_its_own_leads_to_the_front_page(self):
        visitor = Visitor(self.daemon.port, "form")
        self.assertEqual(self.submit(visitor).headers["Location"], "/form/")
        self.assertEqual(visitor.send("/echo/staff").headers["X-Echo"], "set")

    def test_a_large_body_is_not_kept(self):
        self.assertEqual(Visitor(self.daemon.port, "form").send("/echo/staff", bytes(9000)).status, 413)

    def test_another_kind_of_login_is_named_and_closed(self):
        self.daemon.deploy("cert", with_login("SPNEGO"))
        self.assertEqual(self.daemon.get("/cert/echo/staff").status, 403)
        self.assertIn("SPNEGO login in WEB-INF/web.xml is not supported", self.daemon.log())

    def test_a_form_login_needs_its_pages_only_to_show_them(self):
        for name, pages, asking in (("bare", "", 500), ("half", re.sub("<form-error.*page>", "", FORM_PAGES), 200)):
            self.daemon.deploy(name, with_login("FORM", pages))
            visitor = Visitor(self.daemon.port, name)
            self.assertEqual(visitor.send("/echo/staff").status, asking)
            self.assertEqual(self.submit(visitor, "no").status, 500)
            self.submit(visitor)
            self.assertEqual(visitor.send("/echo/staff").headers["X-Echo"], "set")
        self.assertIn("FORM login has no <form-error-page>", self.daemon.log())

    def test_a_password_in_the_configuration_is_refused_and_not_repeated(self):
        for text in ("hunter2", "$6$hunter2", HASH[:-1]):
            (self.daemon.home / "bad.yaml").write_text(f"app_defaults:\n  users: {{ann: {{password_hash: {text}}}}}")
            result = self.daemon.run("check-config", "bad.yaml")
            self.assertRegex(result.stderr, "bad.yaml:2: .*not a hash of a password")
            self.assertNotIn(text, result.stderr)
