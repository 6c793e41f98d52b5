"""The rules of Tomcat's RewriteValve."""

import random
from urllib.parse import quote

from site_app import SharedDaemon, site_war

VALVE = '<Context><Valve className="org.apache.catalina.valves.rewrite.RewriteValve"/></Context>'
RULES = "\ufeff" + r"""# As an editor on Windows saves it.
RewriteRule ^/to/(.*)$ /echo/$1 [L]
RewriteRule ^/item/(\d+) /echo?id=$1 [L]
RewriteRule ^/add "/echo?id=a b" [QSA,L]
RewriteRule ^/drop /echo [QSD,L]
RewriteRule ^/old/(.*) /new/$1 [R=301,L]
RewriteRule ^/away https://%{SERVER_NAME}%{REQUEST_URI} [R]
RewriteRule ^/closed - [F,NC]
RewriteRule ^/gone - [G]
RewriteRule ^/private /WEB-INF/hidden.txt [L]
RewriteRule ^/never - [C]
RewriteRule .* - [F]
RewriteRule ^/skip /echo/skipped [S=1]
RewriteRule ^/echo/skipped - [F]
RewriteCond %{QUERY_STRING} ^k=(.*)$ [OR]
RewriteCond %{HTTP:X-Tag} =b
RewriteRule ^/either /echo/either%1 [L]
RewriteCond %{REQUEST_PATH} !-f
RewriteCond %{REQUEST_PATH} !-d
RewriteRule !^/echo.* /docs/index.html
""".replace("\n", "\r\n")


def with_rules(rules):
    return site_war({"META-INF/context.xml": VALVE, "WEB-INF/rewrite.config": rules})


class Rewriting(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        cls.make_daemon().start().deploy("site", with_rules(RULES))

    def test_a_single_page_app_gets_its_deep_links(self):
        page = self.send("/docs/").text
        self.assertEqual([self.send(path).text for path in ("/orders/7", "/either", "/digits.txt")], [page, page, "0123456789"])

    def test_paths_and_queries(self):
        self.assert_echo(self.send("/to/a?z=1"), {"route": "PATH /echo /a", "type": "REQUEST", "?z": "[1]"})
        self.assert_echo(self.send("/item/7?z=1"), {"?id": "[7]", "?z": None})
        self.assert_echo(self.send("/add?z=1"), {"?id": "[a b]", "?z": "[1]"})
        self.assert_echo(self.send("/drop?z=1"), {"?z": None})
        self.assert_echo(self.send("/skip"), {"route": "PATH /echo /skipped"})
        self.assert_echo(self.send("/either?k=v"), {"route": "PATH /echo /eitherv"})
        self.assert_echo(self.send("/either", X_Tag="b"), {"route": "PATH /echo /either"})

    def test_answers(self):
        for path, answer in {"/old/a%20%3F?z=1": (301, "/site/new/a%20%3F?z=1"), "/away": (302, "https://127.0.0.1/site/away"),
                             "/CLOSED": (403, None), "/gone": (410, None), "/never": (403, None)}.items():
            reply = self.send(path)
            self.assertEqual((reply.status, reply.headers["Location"]), answer, path)

    def test_the_new_path_is_guarded_like_any(self):
        self.assertEqual([self.send(path).status for path in ("/private", "/to/staff/a", "/either?k=/../../../a",
                                                              "/either?k=/%2e%2e/staff/a", "/either?k=%00")],
                         [404, 403, 400, 400, 400])

    def test_a_captured_path_is_decoded_once(self):
        chance = random.Random(1)
        for _ in range(100):
            name = "a" + "".join(chance.choices(["%", "2e", "?", ";", "#", "+", " ", "é", "$1", "&"], k=5)) + "a"
            self.assert_echo(self.send("/to/" + quote(name)), {"route": "PATH /echo /" + name})

    def test_rules_that_cannot_all_be_honoured_are_named(self):
        for line, cause in (("RewriteMap a int:tolower", "RewriteMap is not supported"), ("RewriteRule ( /", "Unclosed group"),
                            ("RewriteRule a b [P]", "the flag P"), ("RewriteCond %{TIME} a", "%{TIME} is not supported")):
            self.daemon.deploy("other", with_rules("RewriteRule .* - [G]\n" + line))
            self.assertIn("the RewriteValve has no effect: WEB-INF/rewrite.config, line 2: " + cause, self.daemon.log())
            self.assertEqual(self.daemon.get("/other/digits.txt").status, 200)
