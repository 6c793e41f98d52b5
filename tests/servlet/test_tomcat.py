"""What WARs that were written for Tomcat count on, beyond the specification."""

from email.utils import parsedate_to_datetime
from urllib.parse import quote

from harness import wait_until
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
    **{"a.png": b"", "marked.html": "\ufeffé", "files/<b>.txt": b"", "WEB-INF/lib/a.jar": pack({"in/jar.txt": b"jar"})})


class WrittenForTomcat(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        set_by_operator = {"parameters": {"mode": "live"}, "servlet_parameters": {"list": {"listings": "false"}, "x": {}},
                           "properties": {"minutes": "7"}}
        cls.make_daemon(apps={"set": set_by_operator, "lenient": {"servlet_failure": "tolerate"},
                              "strict": {"servlet_failure": "refuse"}}).start().deploy("site", WAR)

    def test_an_app_can_load_the_class_of_each_of_its_servlets(self):
        page = b"""<% for (ServletRegistration each : application.getServletRegistrations().values())
          if (Servlet.class.isAssignableFrom(application.getClassLoader().loadClass(each.getClassName())))
            out.println(each.getName()); %>"""
        self.daemon.deploy("classes", pack({"index.jsp": page}))
        self.assertEqual(sorted(self.daemon.get("/classes/").text.split()), ["default", "jsp"])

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
        self.assertRegex(self.daemon.log(), r"(?s)> x-tag: seen.*< X-Echo: set")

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
                                    ("RateLimit", {}, "RateLimitFilter cannot be loaded")):
            reply = self.daemon.admin("PUT", "/apps/bad", declaring(tomcats(name, "/*", values)))
            self.assertEqual((reply.status, cause in reply.text), (422, True), reply.text)

    def test_nonces_in_links(self):
        self.daemon.deploy("site3", declaring(tomcats("CsrfPrevention", "/*", {"entryPoints": "/do/session/x"}), **{"a.css": b""}))
        cookie = self.send("3/do/session/x").headers["Set-Cookie"].split(";")[0]

        def link(to):
            return self.send(f"3/do/session/x?v={quote(to)}", Cookie=cookie).headers["X-Link"]

        self.assertRegex(link("a?b=1#c"), r"^a\?b=1&org.apache.catalina.filters.CSRF_NONCE=[0-9A-F]{32}#c$")
        self.assertEqual((link("a.css"), link(link("a")).count("NONCE")), ("a.css", 1))
        good = link("echo")
        self.assertEqual([self.send("3/" + path, Cookie=cookie).status for path in (good, good[:-1], "echo", "a.css")],
                         [200, 403, 403, 200])
        self.assertEqual([self.send("3/" + good).status, self.send("3/do/session/x", "", Cookie=cookie).status], [403, 403])
        self.daemon.deploy("site3", declaring(tomcats("CsrfPrevention", "/*")))
        self.assertEqual([self.send("3/" + good, Cookie=cookie).status for _ in range(5)], [200] * 4 + [403])

    def test_a_nonce_in_a_header(self):
        self.daemon.deploy("site4", declaring(tomcats("RestCsrfPrevention", "/*")))
        fetched = self.send("4/echo", X_CSRF_Token="fetch").headers
        cookie, nonce = fetched["Set-Cookie"].split(";")[0], fetched["X-CSRF-Token"]
        for headers, answer in (({"Cookie": cookie, "X_CSRF_Token": nonce}, (200, None)), ({"Cookie": cookie}, (403, "Required")),
                                ({"X_CSRF_Token": nonce}, (403, "Required"))):
            reply = self.send("4/echo", "", **headers)
            self.assertEqual((reply.status, reply.headers["X-CSRF-Token"]), answer)

    def test_a_failed_servlet_is_tolerated_if_the_operator_or_else_the_bundle_says_so(self):
        servlet = (f"<servlet><servlet-name>f</servlet-name><servlet-class>site.Habits</servlet-class>{parameters({'fail': 1})}"
                   "<load-on-startup>1</load-on-startup></servlet>"
                   "<servlet-mapping><servlet-name>f</servlet-name><url-pattern>/f/*</url-pattern></servlet-mapping>")
        for name, says, starts in (("silent", "", False), ("silent", "false", True), ("lenient", "true", True),
                                   ("strict", "false", False)):
            context = {"META-INF/context.xml": f'<Context failCtxIfServletStartFails="{says}"/>'} if says else {}
            reply = self.daemon.admin("PUT", f"/apps/{name}", declaring(servlet, **context))
            if starts:
                self.assertEqual((reply.status, self.daemon.get(f"/{name}/f/a").text), (201, "up"))
            else:
                self.assertEqual((reply.status, "no database yet" in reply.text), (422, True))
        self.assertIn("failed to start, and the app starts without it", self.daemon.log())
        mute = self.daemon.admin("PUT", "/apps/strict", declaring(servlet.replace("value>1<", "value>mute<")))
        self.assertRegex(mute.text, r"IllegalStateException at \S*site\.Habits\.init\(")

    def test_a_forward_takes_proxies_and_leaves_a_captured_response_open(self):
        self.assert_echo(self.send("/habit/proxy?v=/echo/a"), {"route": "PATH /echo /a", "type": "FORWARD"})
        self.assertEqual(self.send("/habit/capture?v=/habit/a").text, "[up]")
        self.assertEqual(self.send("/habit/proxy?v=/WEB-INF%5Chidden.txt").text, "hidden")

    def test_a_page_for_any_exception_sees_the_wrapped_one(self):
        self.daemon.deploy("site7", declaring("<error-page><exception-type>java.lang.Throwable</exception-type>"
                                              "<location>/echo/any</location></error-page>"))
        self.assert_echo(self.send("7/do/response/throw-wrapped"),
                         {"route": "PATH /echo /any", "error.exception": "java.lang.NumberFormatException: inner"}, 500)

    def test_the_levels_of_logging_properties_hold_for_that_app(self):
        self.daemon.deploy("site8", site_war({"WEB-INF/classes/logging.properties": "handlers=a.B\nsite.level = FINE"}))
        self.send("/habit/fine?v=unheard")
        self.send("8/habit/fine?v=heard")
        wait_until(lambda: "FINE: heard" in self.daemon.app_log("site8"), "it is logged")
        self.assertNotIn("unheard", self.daemon.app_log("site"))
        self.assertIn("no effect in WEB-INF/classes/logging.properties: [handlers]", self.daemon.log())

    def test_text_is_held_back_as_long_as_on_tomcat(self):
        self.assertEqual([self.send(f"/habit/late-header?v={size}").headers["X-Value"] for size in (16384, 16385)],
                         ["in time", None])

    def test_cookies_are_utf_8_and_an_empty_path_is_none(self):
        sent = self.send(f"/habit/cookie?v={quote('é中')}").headers["Set-Cookie"]
        self.assertEqual(sent.encode("latin-1").decode(), "c=é中")
        self.assert_echo(self.send("/echo", Cookie=sent + "; old=é"), {"cookie.c": "é中", "cookie.old": "é"})

    def test_dates_of_old_clients(self):
        for date in ("Thu, 01 Jan 1970 00:00:01 GMT; length=3", "Thu, 1 Jan 1970 01:00:01 +0100"):
            self.assertEqual(self.send("/habit/date", X_Date=date).text, "1000")

    def test_a_lost_client_is_a_client_abort_exception(self):
        with self.daemon.connect(self.daemon.port) as wire:
            wire.sendall(b"GET /site/habit/endless HTTP/1.1\r\nHost: test\r\n\r\n")
            wire.recv(1)
        wait_until(lambda: "a ClientAbortException" in self.daemon.log(), "the app notices")
        self.assertIn("a ClientAbortException: true", self.daemon.log())

    def test_any_multipart_body_has_parts_and_an_empty_one_has_none(self):
        body = '--e\r\nContent-Disposition: form-data; name="a"\r\n\r\nbc\r\n--e--'
        self.assertEqual(self.send("/do/parts", body, Content_Type="multipart/mixed; boundary=e").text, "2")
        reply = self.send("/do/parts", "", Content_Type="multipart/form-data; boundary=e")
        self.assertEqual((reply.status, reply.text), (200, ""))

    def test_an_included_file_loses_its_byte_order_mark(self):
        self.assertEqual(self.send("/do/dispatch/include?v=/marked.html").text, "before=yes\né\nafter=null")

    def test_the_session_cookies_name_holds_in_urls(self):
        self.daemon.deploy("site5", with_context('<Context sessionCookieName="SID"/>'))
        link = self.send("5/do/session/x?v=x").headers["X-Link"]
        self.assertEqual([self.send("5/do/session/" + each).text for each in (link, link.replace(";SID=", ";jsessionid="))],
                         ["2", "3"])

    def test_empty_settings_of_the_session_cookie_are_none(self):
        self.daemon.deploy("site7", with_context('<Context sessionCookieName="" sessionCookiePath="" sessionCookieDomain=""/>'))
        self.assertRegex(self.send("7/do/session/x").headers["Set-Cookie"], r"^JSESSIONID=\w+; Path=/site7; HttpOnly$")

    def test_tomcats_own_descriptor_and_entities(self):
        parameter = "<context-param><param-name>a</param-name><param-value>&b;</param-value></context-param>"
        self.daemon.deploy("site6", site_war({
            "WEB-INF/tomcat-web.xml": "<!DOCTYPE web-app [<!ENTITY a SYSTEM 'a.xml'><!ENTITY b 'c'>]><web-app>&a;</web-app>",
            "WEB-INF/a.xml": parameter,
            "META-INF/context.xml": "<!DOCTYPE Context [<!ENTITY b 'd'>]><Context><Parameter name='b' value='&b;'/></Context>"}))
        self.assertEqual([self.send(f"6/do/parameter?v={name}").text for name in "ab"], ["c", "d"])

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

    def test_a_classpath_url_leads_to_the_apps_resource(self):
        self.assertEqual([self.send(f"/habit/url?v=classpath:{name}").text for name in ("in/jar.txt", "/in/jar.txt")], ["jar"] * 2)
        self.assertEqual(self.send("/habit/url?v=classpath:absent").status, 500)
        self.assertIn("FileNotFoundException: classpath:absent", self.daemon.log())

    def test_the_names_of_headers_are_in_lower_case(self):
        self.assertRegex(self.send("/habit/names", X_Tag="a").text, r"^\[host, .*x-tag]$")

    def test_a_failure_after_a_redirect_is_answered(self):
        self.assertEqual(self.send("/habit/redirect-twice").status, 500)
        self.daemon.deploy("site8", declaring("<error-page><error-code>418</error-code><location>/habit/redirect-twice</location></error-page>"))
        self.assertEqual(self.send("8/do/response/error?v=418").status, 418)

    def test_a_status_that_is_no_error_gets_no_page(self):
        reply = self.send("/do/response/error?v=202")
        self.assertEqual((reply.status, reply.text), (202, ""))

    def test_a_stray_percent_sign_in_a_dispatchers_query_is_text(self):
        self.assert_echo(self.send("/do/dispatch/forward?v=" + quote("/echo?a=100%&b=%41%4")), {"?a": "[100%]", "?b": "[A%4]"})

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
