"""What WARs that were written for Tomcat count on, beyond the specification."""

from email.utils import parsedate_to_datetime
from urllib.parse import quote

from site_app import FORM, SharedDaemon, built_entries, pack, site_war


def parameters(values):
    return "".join(f"<init-param><param-name>{name}</param-name><param-value>{value}</param-value></init-param>"
                   for name, value in values.items())


def tomcats(name, pattern, values=(), label=""):
    named = f"<filter-name>{name}{label}</filter-name>"
    return (f"<filter>{named}<filter-class>org.apache.catalina.filters.{name}Filter</filter-class>{parameters(dict(values))}"
            f"</filter><filter-mapping>{named}<url-pattern>{pattern}</url-pattern></filter-mapping>")


def declaring(more, **files):
    descriptor = built_entries()["WEB-INF/web.xml"].replace(b"</web-app>", more.encode() + b"</web-app>")
    return site_war({"WEB-INF/web.xml": descriptor, **files})


def with_context(text):
    return site_war({"META-INF/context.xml": text.encode()})


SHOP = "https://shop.example"
BY_PROXY = {"allow": r"192\.0\.2\.\d+|2001:db8:.*", "deny": r"192\.0\.2\.9", "denyStatus": 404}
WAR = declaring(
    tomcats("Cors", "/*", {"cors.allowed.origins": f"{SHOP}, https://other.example", "cors.support.credentials": "true",
                           "cors.allowed.methods": "GET,PUT", "cors.exposed.headers": "X-Echo"})
    + tomcats("HttpHeaderSecurity", "/echo/*", {"antiClickJackingOption": "sameorigin"})
    + tomcats("RemoteIp", "/*", {"hostHeader": "X-Forwarded-Host"})
    + tomcats("HttpHeaderSecurity", "/echo/tls", {"hstsMaxAgeSeconds": 60, "hstsPreload": "true"}, "2")
    + tomcats("RemoteAddr", "/echo/pattern", BY_PROXY)
    + tomcats("RemoteCIDR", "/echo/blocks", {"allow": "192.0.2.0/29, 2001:db8::/32"})
    + tomcats("SetCharacterEncoding", "/echo/latin", {"encoding": "ISO-8859-1"})
    + tomcats("AddDefaultCharset", "/docs/*", {"encoding": "UTF-8"})
    + tomcats("SessionInitializer", "/echo/session") + tomcats("RequestDumper", "/echo/dumped")
    + tomcats("FailedRequest", "/docs/*")
    + tomcats("Expires", "/*", {"ExpiresByType text/x-digits": "access plus 1 day 2 hours",
                                "ExpiresByType image": "modification plus 1 month"})
    + "<servlet><servlet-name>list</servlet-name><servlet-class>org.apache.catalina.servlets.DefaultServlet</servlet-class>"
    + parameters({"listings": "true"}) + "</servlet>"
    + "<servlet-mapping><servlet-name>list</servlet-name><url-pattern>/</url-pattern></servlet-mapping>",
    **{"a.png": b"", "files/<b>.txt": b"", "WEB-INF/lib/a.jar": pack({"in/jar.txt": b"jar"})})


class WrittenForTomcat(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        set_by_operator = {"parameters": {"mode": "live"}, "servlet_parameters": {"list": {"listings": "false"}, "x": {}},
                           "properties": {"minutes": "7"}}
        cls.make_daemon(apps={"set": set_by_operator}).start().deploy("site", WAR)

    def test_cors(self):
        def cors(reply):
            return reply.status, {name[15:]: value for name, value in reply.headers.items() if name.startswith("Access-")}

        granted = {"Allow-Origin": SHOP, "Allow-Credentials": "true", "Expose-Headers": "X-Echo"}
        self.assertEqual(cors(self.send("/echo", Origin=SHOP)), (200, granted))
        self.assertEqual(cors(self.send("/do/response/throw", Origin=SHOP)), (500, granted))
        self.assertEqual(cors(self.send("/echo", Origin=SHOP + ".evil")), (403, {}))
        self.assertEqual(cors(self.send("/echo", "", Origin=SHOP)), (403, {}))
        self.assertEqual(self.send("/echo", "", Origin=f"http://127.0.0.1:{self.daemon.port}").status, 200)
        for method, header, status in (("PUT", "CONTENT-type", 200), ("DELETE", "Accept", 403), ("PUT", "X-Other", 403)):
            reply = self.send("/echo", method="OPTIONS", Origin=SHOP, Access_Control_Request_Method=method,
                              Access_Control_Request_Headers=header)
            self.assertEqual((reply.status, reply.headers["X-Echo"], reply.headers["Access-Control-Max-Age"]),
                             (status, None, "1800" if status == 200 else None))

    def test_security_headers_and_proxies(self):
        names = ("X-Frame-Options", "X-Content-Type-Options", "Strict-Transport-Security")
        self.assertEqual([self.send("/echo").headers[name] for name in names], ["SAMEORIGIN", "nosniff", None])
        reply = self.send("/echo/tls", X_Forwarded_Proto="https", X_Forwarded_Host="shop.example")
        self.assertEqual(reply.headers[names[2]], "max-age=60;preload")
        self.assert_echo(reply, {"url": SHOP + "/site/echo/tls"})

    def test_address_filters(self):
        for hops, statuses in {"192.0.2.7": [200, 200], "192.0.2.8": [200, 403], "192.0.2.9": [404, 403],
                               "2001:db8::1": [200, 200], "192.0.2.7, 10.0.0.1": [200, 200],
                               "192.0.2.7, 198.51.100.1": [404, 403]}.items():
            self.assertEqual([self.send(path, X_Forwarded_For=hops).status for path in ("/echo/pattern", "/echo/blocks")],
                             statuses, hops)

    def test_the_small_filters(self):
        self.assert_echo(self.send("/echo/latin", "a=%E9", Content_Type=FORM), {"?a": "[é]"})
        self.assert_echo(self.send("/echo/latin", "a=%C3%A9", Content_Type=FORM + ";charset=UTF-8"), {"?a": "[é]"})
        self.assertEqual(self.send("/docs/index.html").headers["Content-Type"], "text/html;charset=UTF-8")
        self.assertEqual(self.send("/docs/index.html?a=%").status, 400)
        self.assertRegex(self.send("/echo/session").headers["Set-Cookie"], "^JSESSIONID=.*; Path=/site; HttpOnly")

    def test_the_dumper_logs_both_heads(self):
        self.send("/echo/dumped", X_Tag="seen")
        self.assertRegex(self.daemon.log(), r"(?s)> X-Tag: seen.*< X-Echo: set")

    def test_expires(self):
        self.assertEqual(self.send("/digits.txt").headers["Cache-Control"], "max-age=93600")
        headers = self.send("/a.png").headers
        lifetime = parsedate_to_datetime(headers["Expires"]) - parsedate_to_datetime(headers["Last-Modified"])
        self.assertIn(lifetime.days, range(28, 32))
        self.assertIsNone(self.send("/docs/index.html").headers["Expires"])
        self.assertIsNone(self.send("/digits.txt", If_None_Match="*").headers["Expires"])

    def test_a_filter_that_cannot_do_as_it_is_told_fails_the_deploy(self):
        for name, values, cause in (("Cors", {"cors.allowed.origins": "*", "cors.support.credentials": "true"}, "cannot be true"),
                                    ("Expires", {"ExpiresDefault": "soon"}, "is not a lifetime"),
                                    ("RemoteCIDR", {"allow": "10.0.0.0/33"}, "is not a block"),
                                    ("CsrfPrevention", {}, "CsrfPreventionFilter cannot be loaded")):
            reply = self.daemon.admin("PUT", "/apps/bad", declaring(tomcats(name, "/*", values)))
            self.assertEqual((reply.status, cause in reply.text), (422, True), reply.text)

    def test_listings_show_no_private_folder(self):
        self.assertIn('<a href="%3Cb%3E.txt">&lt;b&gt;.txt</a>', self.send("/files/").text)
        self.daemon.deploy("bare", pack({"WEB-INF/web.xml": f"<web-app><servlet><servlet-name>default</servlet-name>"
                                         f"{parameters({'listings': 'true'})}</servlet></web-app>", "a.txt": b""}))
        self.assertRegex(self.daemon.get("/bare/").text, r"<ul>\n<li>.*a\.txt</a>\n</ul>")

    def test_the_loader_takes_a_name_as_a_path_from_the_classes(self):
        for name, text in {"/in/jar.txt": "jar", "./in//jar.txt": "jar", "../hidden.txt": "hidden",
                           "../../digits.txt": "0123456789"}.items():
            for question in ("stream", "all"):
                self.assertEqual(self.send(f"/loader/{question}?name={quote(name)}").text, text, name)

    def test_the_loader_finds_nothing_outside_the_app(self):
        self.assertEqual(self.send("/loader/all?name=" + "../" * 20 + f"{self.daemon.home}/insula.yaml").text, "")

    def test_slips_that_tomcat_forgives(self):
        self.assertEqual(self.send("/loader/resource?name=digits.txt").text, "0123456789")
        self.assertEqual(self.send("/do/response/name?v=Pragma:").status, 200)
        self.assertEqual(self.send("/do/response/name?v=Content-Length").status, 200)
        self.assertEqual(self.send("/do/dispatch/forward?v=/echo%23top").status, 200)

    def test_the_context_path_is_spelled_as_in_the_uri(self):
        for spelled in ("/site;a=b", "/%73ite"):
            self.assertEqual(self.daemon.get(spelled + "/do/context-path").text, spelled)

    def test_the_operator_sets_parameters_and_properties(self):
        self.daemon.deploy("set", WAR)
        self.assertEqual((self.daemon.get("/set/files/").status, self.daemon.get("/set/do/parameter?v=mode").text), (404, "live"))
        self.assertIn('servlet_parameters has no effect on "x"', self.daemon.log())
        self.daemon.deploy("set", with_context('<Context><Parameter name="log" value="${catalina.base}/logs ${minutes}"/></Context>'))
        logs = self.daemon.home / "data/catalina/logs"
        self.assertEqual((self.daemon.get("/set/do/parameter?v=log").text, logs.is_dir()), (f"{logs} 7", True))

    def test_address_valves_guard_files_too(self):
        for kind, attributes, status in (("Addr", r'allow="127\.\d+\.\d+\.\d+|::1"', 200), ("Addr", 'allow="10\\..*"', 403),
                                         ("CIDR", 'allow="127.0.0.0/8,::1/128"', 200), ("CIDR", 'deny="127.0.0.1"', 403)):
            self.daemon.deploy("valve", with_context(
                f'<Context><Valve className="org.apache.catalina.valves.Remote{kind}Valve" {attributes}/></Context>'))
            self.assertEqual(self.daemon.get("/valve/digits.txt").status, status, attributes)

    def test_the_attributes_of_context_xml(self):
        self.daemon.deploy("site2", with_context('<Context useHttpOnly="false" useRelativeRedirects="false" '
                                                 'allowCasualMultipartParsing="true"><CookieProcessor sameSiteCookies="lax"/></Context>'))
        self.assertRegex(self.daemon.get("/site2/do/session/x").headers["Set-Cookie"], "; Path=/site2; SameSite=Lax$")
        self.assertEqual(self.daemon.get("/site2/do/response/cookie?v=1").headers["Set-Cookie"], "c=1; SameSite=Lax")
        self.assertRegex(self.daemon.get("/site2/do/response/redirect?v=a").headers["Location"], "^http://.*/response/a$")
        self.assert_echo(self.send("2/echo", '--e\r\nContent-Disposition: form-data; name="a"\r\n\r\nb\r\n--e--',
                                   Content_Type="multipart/form-data; boundary=e"), {"?a": "[b]"})

    def test_a_plain_jar_may_have_a_fragment_or_only_files(self):
        classes = {name.removeprefix("WEB-INF/classes/"): data for name, data in built_entries().items() if "/site/" in name}
        fragment = built_entries()["WEB-INF/web.xml"].replace(b"web-app", b"web-fragment")
        self.daemon.deploy("jar", pack({**classes, "META-INF/web-fragment.xml": fragment}))
        self.assert_echo(self.daemon.get("/jar/echo/a"), {"route": "PATH /echo /a"})
        self.daemon.deploy("jar", pack({"META-INF/resources/a.js": b"js"}))
        self.assertEqual(self.daemon.get("/jar/a.js").text, "js")
