"""What an app sees of the Servlet API, and what its clients get."""

import http.client
import random
import time
import urllib.request
import zlib

from harness import wait_until
from site_app import FORM, SharedDaemon, site_war

LARGE = "".join(f"{n:09}\n" for n in range(20_000))


class Servlets(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        files = {"large.csv": LARGE.encode(), "vault/index.html": b"secret", "é ü.css": b"p {}",
                 "filtered.txt": b""}
        daemon = cls.make_daemon(app_defaults={"redeploy": {"drain_time": "100ms"}},
                                 apps={"strict": {"default_encoding": "none", "redirects": "absolute"},
                                       "saved": {"properties": {"tea": "green"}}}).start()
        daemon.deploy("site", site_war(files))
        daemon.deploy("strict", site_war())

    def statuses(self, *paths):
        return [self.send(path).status for path in paths]

    def upload(self, data, end=b"\r\n--edge--\r\n"):
        head = ('--edge\r\nContent-Disposition: form-data; name="title"\r\n\r\nthé\r\n'
                '--edge\r\ncontent-disposition:form-data; name="file"; filename="a;\\"b\\".png"\r\n\r\n')
        return self.send("/do/upload", head.encode() + data + end, Content_Type='multipart/form-data; boundary="edge"')

    def new_session(self):
        return self.send("/do/session/visit").headers["Set-Cookie"].split(";")[0]

    # Life cycle

    def test_starts_and_stops_in_order(self):
        self.daemon.deploy("brief", site_war())
        self.daemon.get("/brief/do/session/visit")
        waiting = self.daemon.connect(self.daemon.port)
        waiting.sendall(b"GET /brief/do/async/forever HTTP/1.1\r\nHost: test\r\n\r\n")
        self.assertEqual(waiting.recv(12), b"HTTP/1.1 200")
        self.daemon.admin("DELETE", "/apps/brief")
        seen = [line.split()[-1] for line in self.daemon.log().splitlines() if "/brief saw" in line]
        self.assertEqual(seen, ["initializer", "listener", "servlet", "forever:timeout", "forever:complete",
                                "servlet-destroyed", "session-destroyed-1", "listener-destroyed"])
        wait_until(lambda: self.daemon.metric("insula_unloads_pending") == 0, "it is unloaded")

    def test_a_failed_start_names_the_listener_and_the_root_cause(self):
        reply = self.daemon.admin("PUT", "/apps/site", site_war({"WEB-INF/classes/fail": b""}))
        self.assertEqual(reply.status // 100, 4)
        self.assertRegex(reply.text, "listener site.Setup .* java.lang.ArithmeticException: the root cause")
        self.assertEqual(self.send("/digits.txt").status, 200)
        wait_until(lambda: self.daemon.metric("insula_unloads_pending") == 0, "it is unloaded")

    def test_a_listener_that_code_has_added_cannot_configure_the_app(self):
        self.assertEqual(self.events("restricted"), ["restricted/site"])

    def test_a_missing_name_is_noticed_before_it_is_too_late_to_configure(self):
        self.send("/do/nameless")
        self.assertIn("/do/nameless failed: java.lang.NullPointerException", self.daemon.log())

    def with_parameter(self, value, declared, saved_as):
        text = (f'<?xml version="1.0" encoding="{declared}"?>\n<web-app><context-param><param-name>p</param-name>\n'
                f"<param-value>{value}</param-value></context-param></web-app>")
        reply = self.daemon.admin("PUT", "/apps/saved", site_war({"WEB-INF/web.xml": text.encode(saved_as)}))
        return self.daemon.get("/saved/do/parameter?v=p").text if reply.status < 300 else reply.json()["detail"]

    def test_a_descriptor_is_read_in_its_own_encoding(self):
        for value, declared, saved_as in [("naïve €", "windows-1252", "cp1252"), ("中文", "GBK", "gbk"),
                                          ("茶\\", "Shift_JIS", "cp932"), ("é", "ISO-8859-1", "utf-8-sig"),
                                          ("é", "UTF-16", "utf-8"), ("🍵", "UTF-8", "utf-16")]:
            self.assertEqual(self.with_parameter(value, declared, saved_as), value)
        self.assertIn("web.xml, line 3: the text is not UTF-8", self.with_parameter("é", "UTF-8", "cp1252"))
        self.assertIn('"KLINGON" is unknown', self.with_parameter("a", "Klingon", "ascii"))

    def test_system_properties_are_filled_into_parameters(self):
        self.assertEqual(self.with_parameter("${tea}/${milk:-none} ${milk} ${} ${", "UTF-8", "utf-8"),
                         "green/none ${milk} ${} ${")

    def test_logged_text_cannot_forge_an_entry(self):
        self.send("/do/log?v=first%0Aforged%1B")
        self.assertIn("first\n    forged\\x1b", self.daemon.log())

    # Requests

    def test_patterns_divide_the_path(self):
        for path, route in {"/echo/exact": "EXACT /echo/exact null", "/echo/a%20b.do": "PATH /echo /a b.do",
                            "/echo": "PATH /echo null", "/echoes/a.do": "EXTENSION /echoes/a.do null",
                            "/": "CONTEXT_ROOT  /"}.items():
            self.assert_echo(self.send(path), {"route": route})
        self.assertEqual(self.send("?a=1").headers["Location"], "/site/?a=1")

    def test_a_descriptor_of_servlet_2_2_needs_no_slash(self):
        descriptor = (b'<!DOCTYPE web-app PUBLIC "-//Sun Microsystems, Inc.//DTD Web Application 2.2//EN" "a.dtd"><web-app>'
                      b"<servlet><servlet-name>echo</servlet-name><servlet-class>site.Echo</servlet-class></servlet>"
                      b"<servlet-mapping><servlet-name>echo</servlet-name><url-pattern>old</url-pattern></servlet-mapping>"
                      b"</web-app>")
        self.daemon.deploy("ancient", site_war({"WEB-INF/web.xml": descriptor}))
        self.assert_echo(self.daemon.get("/ancient/old"), {"route": "EXACT /old null"})

    def test_filters_run_by_pattern_then_by_name(self):
        self.assert_echo(self.send("/echo"), {"trail": "early late named"})

    def test_headers_cookies_and_locales(self):
        reply = self.send("/echo", X_Tag="a", x_tag="b", Cookie="a=1; b ad=2; c=x=y", Host="[::1]:81",
                          Accept_Language="de;q=0.5, fr-CA, *, en;q=0.8, nl;q=0")
        self.assert_echo(reply, {"tags": "[a, b]", "cookie.a": "1", "cookie.c": "x=y", "locales": "[fr_CA, en, de]",
                                 "url": "http://[::1]:81/site/echo"})

    def test_parameters_come_from_the_query_then_the_form(self):
        self.assert_echo(self.send("/echo?a=%E8%8C%B6&b", "a=x+y&c=é".encode(), Content_Type=FORM),
                         {"?a": "[茶, x y]", "?b": "[]", "?c": "[é]", "body": "null"})
        self.assert_echo(self.send("/echo", b"a=%E9", Content_Type=FORM + ";charset=latin1"), {"?a": "[é]"})
        self.assert_echo(self.send("/echo", b"a=1", "PUT", Content_Type=FORM), {"?a": None, "body": "a=1"})

    def test_bad_or_excessive_input_gets_its_status(self):
        self.assertEqual([
            self.send("/echo?a=%zz").status,
            self.send("/echo", b"a&" * 10_001, Content_Type=FORM).status,
            self.send("/echo", Cookie="a=1; " * 201).status,
            self.send("/echo", iter([b"a" * (2 << 20), b"a"]), Content_Type=FORM).status,
            self.send("/echo", b"", Content_Type=FORM, Content_Length="3000000").status,
            self.send("/echo", b"a=1", Content_Type=FORM + ";charset=none").status,
            self.upload(bytes(100_001)).status,
            self.upload(b"cut", end=b"").status,
            self.send("/echo", method="TRACE").status,
        ], [400, 400, 400, 413, 413, 415, 413, 400, 405])

    def test_uploads_arrive_whole_and_leave_no_file(self):
        generator = random.Random(1)
        for size in (0, 1, 16_200, 16_384, 40_000):
            data = b"".join(generator.choices([b"\r\n", b"\r\n--edg", b"-", b"\0", b"e" * 50], k=size))[:size]
            data = data.replace(b"--edge", b"--edgy")
            self.assertEqual(self.upload(data).text, f'thé a;"b".png {zlib.crc32(data)}')
        self.assertEqual(list(self.daemon.home.rglob("upload-*.tmp")), [])

    def test_an_encoded_file_name_wins_unless_it_is_malformed(self):
        for encoded, name in (("utf-8''th%C3%A9+.png", "thé+.png"), ("none''a", "plain")):
            body = f'--e\r\nContent-Disposition: form-data; name=file; filename=plain; filename*={encoded}\r\n\r\n\r\n--e--'
            self.assertEqual(self.send("/do/upload", body, Content_Type="multipart/form-data; boundary=e").text,
                             f"null {name} 0")

    def test_a_parts_head_may_be_written_as_for_mail(self):
        for given, name in (("=?utf-8?B?dGjDqQ==?=", "thé"), ("=?UTF-8?q?th=C3=A9_?=\r\n =?latin1?Q?=E9+$%?=.png", "thé é+$%.png"),
                            ("=?none?B?YQ==?=", "=?none?B?YQ==?="), ("=?utf-8?Q?=?=", "=?utf-8?Q?=?=")):
            body = f'--e\r\nContent-Disposition: form-data;\r\n\tname="=?utf-8?Q?file?=";\r\n filename="{given}"\r\n\r\n\r\n--e--'
            self.assertEqual(self.send("/do/upload", body, Content_Type="multipart/form-data; boundary=e; charset=").text,
                             f"null {name} 0")

    # Responses

    def test_a_response_has_a_length_if_it_fits_the_buffer(self):
        for repeats, length in ((819, "8190"), (10_000, None)):
            reply = self.send(f"/do/response/large?v={repeats}")
            self.assertEqual((reply.headers["Content-Length"], reply.text), (length, "0123456789" * repeats))

    def test_the_declared_length_closes_the_response_and_reset_clears_it(self):
        reply = self.send("/do/response/length")
        self.assertEqual((reply.status, reply.text), (200, "abc"))
        reply = self.send("/do/response/reset")
        self.assertEqual((reply.headers["X-Value"], reply.text), (None, "kept"))

    def test_text_is_encoded_across_writes(self):
        for charset in ("UTF-8", "UTF-16"):
            url = f"http://127.0.0.1:{self.daemon.port}/site/do/response/chars?v={charset}"
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
                self.assertEqual((reply.headers["Content-Type"], reply.read().decode(charset)),
                                 (f"text/plain;charset={charset}", "a🍵b"))

    def test_no_value_can_add_a_header(self):
        reply = self.send("/do/response/header?v=a%0D%0AX-Forged:%20b")
        self.assertEqual((reply.headers["X-Value"], reply.headers["X-Forged"]), ("a  X-Forged: b", None))
        self.assertIsNone(self.send("/do/response/cookie?v=a;Domain=b").headers["Set-Cookie"])

    def test_a_cookie_is_deleted_by_its_date_alone(self):
        self.assertEqual(self.send("/do/response/expired-cookie").headers["Set-Cookie"],
                         "c=; Expires=Thu, 01 Jan 1970 00:00:00 GMT")

    def test_the_default_encoding_is_a_setting(self):
        for path, expected in {"/site/do/encodings?v=ja": "UTF-8 UTF-8", "/strict/do/encodings?v=en": "null ISO-8859-1",
                               "/strict/do/encodings?v=ja": "null Shift_JIS"}.items():
            self.assertEqual(self.daemon.get(path).headers["X-Value"], expected)

    def test_redirects_are_completed_only_on_request(self):
        self.assertEqual(self.send("/do/response/redirect?v=../a").headers["Location"], "../a")
        origin = f"http://127.0.0.1:{self.daemon.port}"
        for given, expected in {"../a?b=../c": origin + "/strict/do/a?b=../c", "/a": origin + "/a", "mailto:a": "mailto:a",
                                "?a": origin + "/strict/do/response/redirect?a", "//a.test/b": "http://a.test/b"}.items():
            self.assertEqual(self.daemon.get("/strict/do/response/redirect?v=" + given).headers["Location"], expected)

    def test_trailers(self):
        wire = self.daemon.connect(self.daemon.port)
        wire.sendall(b"GET /site/do/response/trailers HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n")
        with wire.makefile("rb") as reply:
            self.assertTrue(reply.read().endswith(b"\r\n0\r\nx-sum: 1\r\n\r\n"))

    def test_a_response_kept_past_its_end_reaches_nobody(self):
        self.send("/do/response/keep")
        wait_until(lambda: self.send("/do/response/stale").text == "refused", "the first request has ended")

    # Dispatch and errors

    def test_forward(self):
        self.assert_echo(self.send("/do/dispatch/forward?added=outer&v=../../echo/a%3Fadded=inner"), {
            "type": "FORWARD", "route": "PATH /echo /a", "?added": "[inner, outer]", "trail": "forwarded",
            "forward.path_info": "/dispatch/forward", "before": None, "after": None})
        self.assertEqual(self.send("/do/dispatch/forward?v=/WEB-INF/hidden.txt").text, "hidden")

    def test_include(self):
        reply = self.send("/do/dispatch/include?v=/echo/a%3Fadded=inner")
        self.assert_echo(reply, {"type": "INCLUDE", "route": "PATH /do /dispatch/include", "include.path_info": "/a",
                                 "?added": "[inner]", "before": "yes", "after": "null"})
        self.assertIsNone(reply.headers["X-Echo"])
        self.assertEqual(self.send("/do/dispatch/include?v=/digits.txt").text, "before=yes\n0123456789\nafter=null")

    def test_a_dispatch_loop_ends(self):
        self.assertEqual(self.send("/do/dispatch/forward?v=forward").status, 500)
        self.assertIn("More than 100 dispatches", self.daemon.log())

    def test_error_pages(self):
        self.assert_echo(self.send("/do/response/error?v=409"), {
            "type": "ERROR", "error.message": "<b>told</b>", "error.request_uri": "/site/do/response/error"}, 409)
        self.assert_echo(self.send("/do/response/throw-wrapped"), {
            "route": "PATH /echo /argument", "error.exception": "java.lang.NumberFormatException: inner"}, 500)
        self.assert_echo(self.send("/do/response/error?v=409", b""), {"method": "GET", "error.method": "POST"}, 409)
        reply = self.send("/do/response/error?v=410", b"", "DELETE", Range="bytes=0-1")
        self.assertEqual((reply.status, reply.text), (410, "0123456789"))

    def test_the_plain_error_page_escapes_messages_and_hides_exceptions(self):
        for status in (402, 403):
            reply = self.send(f"/do/response/error?v={status}")
            self.assertEqual((reply.status, "&lt;b&gt;told" in reply.text), (status, True))
        reply = self.send("/do/response/throw")
        self.assertEqual((reply.status, "secret" in reply.text, "a secret" in self.daemon.log()), (500, False, True))

    def test_a_failure_after_the_commit_breaks_the_response(self):
        with self.assertRaises((http.client.IncompleteRead, ConnectionError)):
            self.send("/do/response/throw-late")

    def test_what_is_constrained_is_closed(self):
        self.assertEqual(self.statuses("/echo/staff", "/echo/%73taff//a", "/guarded", "/vault/"), [403] * 4)
        self.assertEqual(self.statuses("/echo/staff/lobby", "/echo/pay"), [200] * 2)
        self.assertEqual(self.send("/echo/pay", b"").status, 403)
        self.assertIn("gives it no users", self.daemon.log())

    # Sessions

    def test_a_session_follows_its_cookie_until_its_id_changes_or_it_ends(self):
        first = self.send("/do/session/visit", Cookie="JSESSIONID=made-up").headers["Set-Cookie"]
        self.assertRegex(first, "^JSESSIONID=[0-9A-F]{32}; Path=/site; HttpOnly$")
        old = first.split(";")[0]
        new = self.send("/do/session/change", Cookie=old).headers["Set-Cookie"].split(";")[0]
        self.assertEqual(self.send("/do/session/visit", Cookie=old).text, "1")
        self.assertEqual(self.send("/do/session/end", Cookie=f"JSESSIONID=root-app; {new}").text, "3")
        self.assertIn("session-destroyed-3", self.events("session"))
        self.assertEqual(self.send("/do/session/visit", Cookie=new).text, "1")

    def test_a_session_expires(self):
        cookie = self.new_session()
        self.send("/do/session/hurry", Cookie=cookie)
        time.sleep(1.1)
        self.assertEqual(self.send("/do/session/visit", Cookie=cookie).text, "1")

    def test_only_links_into_the_app_carry_the_id(self):
        link = self.send("/do/session/visit?v=visit%3Fa").headers["X-Link"]
        self.assertEqual(self.send("/do/session/" + link).text, "2")
        for foreign in ("/other/a", "../../../other", "//example.test/site/a", "https://example.test/site/a"):
            self.assertEqual(self.send("/do/session/visit?v=" + foreign).headers["X-Link"], foreign)
        self.assertEqual(self.send("/do/session/visit?v=a", Cookie=self.new_session()).headers["X-Link"], "a")

    # Asynchronous processing

    def test_another_thread_completes_or_dispatches(self):
        for _ in range(30):
            self.assertEqual(self.send("/do/async/thread").text, "true")
            self.assert_echo(self.send("/do/async/dispatch"),
                             {"type": "ASYNC", "?added": "[1]", "async.path_info": "/async/dispatch"})
        self.assertEqual(self.events("thread"), ["thread:complete"] * 30)

    def test_dispatching_a_forwarded_request_keeps_the_forwards_parameters(self):
        self.assertIn("ASYNC inner", self.send("/do/dispatch/forward?v=/do/later%3Fv=inner").text)

    def test_timeouts_and_failures_reach_the_listeners(self):
        self.assertEqual(self.send("/do/async/rescue").text, "rescued")
        for how, first in (("expire", "timeout"), ("throw", "error"), ("task-throws", "error")):
            self.assertEqual(self.send("/do/async/" + how).status, 500)
            self.assertEqual(self.events(how), [f"{how}:{first}", f"{how}:complete"])

    def test_a_client_that_leaves_is_an_error(self):
        with self.daemon.connect(self.daemon.port) as wire:
            wire.sendall(b"GET /site/do/async/stream HTTP/1.1\r\nHost: test\r\n\r\n")
            wire.recv(1)
        wait_until(lambda: self.events("stream") == ["stream:error", "stream:complete"], "the listener has heard")

    # Static files

    def test_files_folders_and_media_types(self):
        for path, expected in {"/digits.txt": ("text/x-digits", "0123456789"), "/docs/": ("text/html", "docs index"),
                               "/large.csv": ("text/csv", LARGE), "/%C3%A9%20%C3%BC.css": ("text/css", "p {}")}.items():
            reply = self.send(path)
            self.assertEqual((reply.headers["Content-Type"], reply.text), expected)
        self.assertEqual(self.send("/docs?a").headers["Location"], "/site/docs/?a")
        self.assertEqual(self.send("/large.csv", method="HEAD").headers["Content-Length"], str(len(LARGE)))
        self.assertEqual(self.send("/digits.txt", method="DELETE").status, 405)

    def test_private_files_and_page_sources_are_never_served(self):
        self.assertEqual(self.statuses("/WEB-INF/hidden.txt", "/web-inf/a.do", "/WEB-INF", "/page.jsp/", "/a.jsp"),
                         [404] * 5)
        self.assertEqual([self.send(path).text for path in ("/page.jsp", "/page.jsp;a")], ["42"] * 2)

    def test_a_file_is_repeated_from_memory_only_briefly_and_never_past_a_filter(self):
        self.send("/do/write/news.txt?v=old")
        first, second = self.send("/news.txt"), self.send("/news.txt")
        del first.headers["Date"], second.headers["Date"]
        self.assertEqual((second.text, sorted(second.headers.items())), ("old", sorted(first.headers.items())))
        self.send("/do/write/news.txt?v=newer")
        wait_until(lambda: self.send("/news.txt").text == "newer", "the change shows")
        self.assertEqual(len({self.send("/filtered.txt").headers["X-Request"] for _ in range(3)}), 3)

    def test_ranges(self):
        for wanted, expected in {"2-4": (206, "234"), "-2": (206, "89"), "7-99": (206, "789"),
                                 "4-2": (200, "0123456789"), "0-,0-": (200, "0123456789")}.items():
            reply = self.send("/digits.txt", Range="bytes=" + wanted)
            self.assertEqual((reply.status, reply.text), expected)
        self.assertEqual(self.send("/digits.txt", Range="bytes=10-").status, 416)
        self.assertEqual(self.send("/large.csv", Range="bytes=5-").text, LARGE[5:])
        self.assertRegex(self.send("/digits.txt", Range="bytes=0-0,9-").text, r"(?s)0-0/10\s+0\s.*9-9/10\s+9\s")

    def test_conditions(self):
        headers = self.send("/digits.txt").headers
        tag, date = headers["ETag"], headers["Last-Modified"]
        for conditions, status in [
            ({"If_None_Match": f'"other", W/{tag}'}, 304),
            ({"If_None_Match": '"other"', "If_Modified_Since": date}, 200),
            ({"If_Modified_Since": date}, 304),
            ({"If_Modified_Since": "never"}, 200),
            ({"If_Match": '"other"'}, 412),
            ({"If_Unmodified_Since": "Sunday, 06-Nov-94 08:49:37 GMT"}, 412),
            ({"If_Unmodified_Since": "Sun Nov  6 08:49:37 1994"}, 412),
            ({"If_Range": tag, "Range": "bytes=0-0"}, 206),
            ({"If_Range": '"other"', "Range": "bytes=0-0"}, 200),
        ]:
            self.assertEqual(self.send("/digits.txt", **conditions).status, status, conditions)
