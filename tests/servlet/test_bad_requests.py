"""Requests that are too large, ambiguous or devious, against an app that does nothing to protect itself."""

import http.client
import itertools
import random
import socket
from pathlib import Path

from harness import PATIENCE
from site_app import FORM, SharedDaemon, built_entries, site_war

OVER_2_GIB = (2 << 30) + (1 << 20)


class BadRequests(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        forms = {"max_size": "1k", "max_parameters": 5, "max_parts": 2}
        daemon = cls.make_daemon(vm={"heap": "32m"}, app_defaults={"forms": forms}).start()
        daemon.deploy("site", site_war({"META-INF/hidden.txt": b"hidden"}))

    def raw(self, text):
        with self.daemon.connect(self.daemon.port) as wire, wire.makefile("rb") as answer:
            wire.sendall(text.encode("latin-1"))
            wire.shutdown(socket.SHUT_WR)
            return answer.read().decode("latin-1")

    def raw_get(self, target, fields=""):
        return self.raw(f"GET {target} HTTP/1.1\r\nHost: test\r\n{fields}\r\n")

    def parts(self, *heads, content="x"):
        body = "".join(f'--e\r\nContent-Disposition: form-data; name="{head}"\r\n\r\n{content}\r\n' for head in heads)
        return self.send("/do/upload", body + "--e--", Content_Type="multipart/form-data; boundary=e").status

    def test_each_limit_holds_at_its_edge(self):
        def form(body):
            return self.send("/echo", body, Content_Type=FORM).status

        self.assertEqual([form("a" * 1024), form("a" * 1025)], [200, 413])
        self.assertEqual([form("a&" * 5), form("a&" * 6), self.send("/echo?" + "a&" * 6).status], [200, 400, 400])
        self.assertEqual([self.send("/echo", Cookie="a=1;" * n).status for n in (200, 201)], [200, 400])
        self.assertEqual([self.parts("title", "file"), self.parts("title", "file", "more")], [200, 413])
        self.assertEqual([self.parts("file", "n" * 9000), self.parts("file", content="x" * 1025)], [413, 413])
        self.assertIn(" 431 ", self.raw_get("/site/echo", "A: b\r\n" * 101))
        self.assertIn(" 431 ", self.raw_get("/site/echo", "A: " + "b" * 17_000 + "\r\n"))

    def test_ambiguous_framing_never_reaches_the_app(self):
        smuggled = "0\r\n\r\nGET /site/echo HTTP/1.1\r\nHost: test\r\n\r\n"
        for fields in ("Content-Length: 5\r\nTransfer-Encoding: chunked", "Transfer-Encoding: chunked\r\nContent-Length: 5",
                       "Content-Length: 5\r\nContent-Length: 6", "Content-Length: +5", "Transfer-Encoding : chunked"):
            answer = self.raw(f"POST /site/echo HTTP/1.1\r\nHost: test\r\n{fields}\r\n\r\n{smuggled}")
            self.assertEqual((answer[9:12], answer.count("HTTP/1.1 "), "X-Echo" in answer), ("400", 1, False), fields)

    def test_no_spelling_reaches_a_private_file(self):
        before = ["/", "//", "/./", "/%2e/", "/docs/../", "/docs/%2e%2e/", "/docs/..;/", "/docs/..%2f", "/docs\\..\\",
                  "/docs/%252e%252e/", "/;a/", "/../site/", "/%c0%ae/", "/%20"]
        folders = ["WEB-INF", "web-inf", "%57EB-INF", "WEB%2dINF", "WEB-INF;a=b", "WEB-INF.", "WEB-INF%20", "WEB-INF%00",
                   "WEB-%C4%B0NF", "META-INF"]
        for start, folder, slash in itertools.product(before, folders, ["/", "%2F", "/./"]):
            target = f"/site{start}{folder}{slash}hidden.txt"
            self.assertIn(self.raw_get(target)[9:12], ("400", "404"), target)

    def test_no_line_end_reaches_a_header(self):
        for how, text in itertools.product(("header", "name", "cookie", "redirect", "type", "charset", "trailer"),
                                           ("%0D%0A", "%0A", "%0D", "%E5%98%8D%E5%98%8A")):
            answer = self.raw_get(f"/site/do/response/{how}?v=a{text}Forged:%20b")
            self.assertNotRegex(answer if how == "trailer" else answer.split("\r\n\r\n")[0], r"[\r\n]Forged", how)

    def test_error_pages_echo_no_markup_and_no_trace(self):
        for target in ("/site/%3Cscript%3E", "/nowhere/%3Cscript%3E", "/site/%3Cscript%3E%zz", "/site/do/response/throw",
                       "/site/do/response/name?v=%3Cscript%3E", "/site/do/response/error?v=400"):
            self.assertNotRegex(self.raw_get(target).replace("<title>", ""), r"(?s)text/html.*(<script|<b>|\.java:)")

    def test_a_damaged_upload_is_never_the_servers_fault(self):
        intact = '--e\r\nContent-Disposition: form-data; name="a"; filename="b"\r\n\r\nc\r\n--e--\r\n'
        chance = random.Random(1)
        for _ in range(300):
            at = chance.randrange(len(intact))
            body = intact[:at] + chance.choice(["", "\r\n", '"', "\\", ":", ";", "--e"]) + intact[at + chance.randrange(4):]
            reply = self.send("/do/parts", body, Content_Type="multipart/form-data; boundary=e")
            self.assertIn(reply.status, (200, 400), body)

    def test_a_part_may_be_far_larger_than_the_heap(self):
        unlimited = b"<servlet><servlet-name>site.Actions</servlet-name><multipart-config/></servlet></web-app>"
        self.daemon.deploy("site2", site_war({"WEB-INF/web.xml": built_entries()["WEB-INF/web.xml"].replace(b"</web-app>", unlimited)}))
        body = [b'--e\r\nContent-Disposition: form-data; name="a"; filename="b"\r\n\r\n', *[bytes(1 << 20)] * 128, b"\r\n--e--"]
        reply = self.send("2/do/parts", iter(body), Content_Type="multipart/form-data; boundary=e")
        self.assertEqual(reply.text, str(128 << 20))
        self.assertEqual(list(self.daemon.home.rglob("upload-*")), [])

    def test_over_2_gib_pass_through_a_heap_of_32_mib_both_ways(self):
        block = bytearray(1 << 20)
        reply = self.send("/do/sink", itertools.repeat(block, OVER_2_GIB >> 20), Content_Length=str(OVER_2_GIB))
        self.assertEqual(reply.text, str(OVER_2_GIB))
        connection = http.client.HTTPConnection("127.0.0.1", self.daemon.port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request("GET", f"/site/do/source?v={OVER_2_GIB}")
        response = connection.getresponse()
        self.assertEqual(sum(iter(lambda: response.readinto(block), 0)), OVER_2_GIB)
        status = Path(f"/proc/{self.daemon.process.pid}/status").read_text()
        self.assertLess(int(status.split("VmHWM:")[1].split()[0]), 256 << 10)
