"""Apps for javax.servlet."""

import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from extras_app import ExtrasTest, built_entries, for_javax, pack
from harness import BUILD

JDK = re.findall(r"INSULA_JAVA_HOME:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text())[0]
# It cannot be built with the rest, as it calls what today's API lacks.
OLD_API = {"HttpSession": """package jakarta.servlet.http;
    public interface HttpSession { void putValue(String name, Object value); Object getValue(String name); }""",
           "HttpServletResponseWrapper": """package jakarta.servlet.http;
    public class HttpServletResponseWrapper {
      public HttpServletResponseWrapper(HttpServletResponse inner) {}
      public String encodeUrl(String url) { return null; }
      public String encodeRedirectUrl(String url) { return null; }
      public void setStatus(int status, String reason) {}
    }"""}
OWN_TYPES = """import jakarta.servlet.http.*;
    @jakarta.servlet.annotation.WebServlet("/own") public class Own extends HttpServlet {
      static class Base extends HttpServletResponseWrapper {
        Base(HttpServletResponse inner) { super(inner); }
        public String encodeURL(String url) { return encodeUrl(url); }
        public String encodeUrl(String url) { return "<" + super.encodeUrl(url) + ">"; }
      }
      static class Leaf extends Base {
        Leaf(HttpServletResponse inner) { super(inner); }
        public void setStatus(int status) { super.setStatus(status, "why"); }
      }
      protected void doGet(HttpServletRequest request, HttpServletResponse response) throws java.io.IOException {
        Leaf leaf = new Leaf(response);
        leaf.setStatus(202);
        response.getWriter().print(leaf.encodeURL("a") + leaf.encodeRedirectUrl("b"));
      }
    }"""
OLD_SERVLET = """import jakarta.servlet.http.*;
    @jakarta.servlet.annotation.WebServlet("") public class Old extends HttpServlet implements jakarta.servlet.SingleThreadModel {
      int inside;
      protected void doGet(HttpServletRequest request, HttpServletResponse response) throws java.io.IOException {
        inside++;
        java.util.concurrent.locks.LockSupport.parkNanos(Integer.valueOf(5_000_000));
        request.getSession().putValue("a", "kept");
        Object kept = inside > 0 ? request.getSession().getValue("a") : null;
        String given = String.join(",", HttpUtils.parseQueryString(request.getQueryString()).get("a"));
        response.getWriter().print(inside-- + " " + kept + " " + given);
      }
    }"""
COPIES = """class Copies {
      public static void main(String[] none) throws Exception {
        var buffer = new org.apache.commons.compress.utils.SeekableInMemoryByteChannel();
        var arrays = new java.util.HashSet<byte[]>();
        for (int count = 0; count < 1000; count++) {
          buffer.write(java.nio.ByteBuffer.allocate(10));
          arrays.add(buffer.array());
        }
        System.out.print(arrays.size());
      }
    }"""


class Javax(ExtrasTest):
    def test_an_app_is_converted_once(self):
        daemon = self.start_daemon()
        built = built_entries()
        servlet = for_javax(built["WEB-INF/classes/extras/Lookup.class"])
        war = pack({"WEB-INF/web.xml": built["WEB-INF/web.xml"], "notes.html": b"nothing to convert",
                    "WEB-INF/lib/old.jar": pack({"extras/Lookup.class": servlet}),
                    "WEB-INF/classes/META-INF/services/javax.servlet.Filter": b""})
        for name, cached in (("old", 0), ("again", 2)):
            daemon.deploy(name, war)
            self.assertEqual(daemon.get(f"/{name}/lookup?name=java:comp/env/greeting").text, "String hello")
            self.await_log(f"converted from javax to jakarta: 2 files, {cached} of them as before")

        damaged = pack({"extras/Lookup.class": servlet, "extras/Cut.class": servlet[:200]})
        refusal = daemon.admin("PUT", "/apps/damaged", pack({"WEB-INF/lib/damaged.jar": damaged}))
        self.assertEqual(refusal.status // 100, 4)
        self.assertIn("cannot be converted to jakarta.servlet: damaged.jar", refusal.text)

    def test_what_servlet_6_has_removed_still_works(self):
        daemon = self.start_daemon()
        for name, source in {**OLD_API, "Old": OLD_SERVLET, "Own": OWN_TYPES}.items():
            (daemon.home / f"{name}.java").write_text(source)
        api = BUILD / "lib/insula"
        subprocess.run([JDK + "/bin/javac", "-proc:none", "-XDstringConcat=inline", "-cp", f"{api}/api/*:{api}/legacy.jar", "-d", "out",
                        *daemon.home.glob("*.java")], cwd=daemon.home, check=True)
        servlet = for_javax((daemon.home / "out/Old.class").read_bytes())
        page = b'<% session.putValue("a", "b"); %><%= session.getValueNames()[0] + (request.getRealPath("/") != null) %> session.getValue()'
        for place in ({"WEB-INF/classes/Old.class": servlet}, {"WEB-INF/lib/old.jar": pack({"Old.class": servlet})}):
            daemon.deploy("old", pack({**place, "page.jsp": page}))
            with ThreadPoolExecutor(4) as clients:
                self.assertEqual({reply.text for reply in clients.map(daemon.get, ["/old/?a=%E9&a=2"] * 8)}, {"1 kept é,2"})
        self.assertEqual(daemon.get("/old/page.jsp").text, "atrue session.getValue()")

        daemon.deploy("own", pack({f"WEB-INF/classes/{file.name}": for_javax(file.read_bytes())
                                   for file in daemon.home.glob("out/Own*.class")}))
        reply = daemon.get("/own/own")
        self.assertEqual((reply.status, reply.text), (202, "<a>b"))

    def test_every_kind_of_page_is_converted(self):
        daemon = self.start_daemon()
        old_call = "<jsp:expression>session.getValue(\"a\")</jsp:expression>"
        daemon.deploy("pages", pack({
            "index.jsp": '<%@ include file="head.inc" %> <%@ include file="foot.inc" %>',
            "head.inc": "<%= javax.servlet.http.Cookie.class.getName() %>", "foot.inc": old_call,
            "page.jspx": f'<jsp:root xmlns:jsp="http://java.sun.com/JSP/Page" version="2.0">{old_call}</jsp:root>'}))
        self.assertEqual([daemon.get(f"/pages/{page}").text for page in ("", "page.jspx")], ["jakarta.servlet.http.Cookie null", "null"])

    def test_the_converters_buffer_is_copied_only_to_grow(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "Copies.java").write_text(COPIES)
        jars = BUILD / "lib/insula"
        copies = subprocess.check_output([JDK + "/bin/java", "-cp", f"{jars}/legacy.jar:{jars}/migration/*", "Copies.java"],
                                         cwd=folder)
        self.assertLess(int(copies), 20)

    def test_a_redeploy_keeps_what_was_made_of_the_libraries(self):
        daemon = self.start_daemon(apps={"restarted": {"redeploy": {"strategy": "restart"}}})
        built = built_entries()
        library = pack({"extras/Lookup.class": for_javax(built["WEB-INF/classes/extras/Lookup.class"]),
                        "META-INF/resources/note.txt": b"from the jar"})
        war = pack({"WEB-INF/web.xml": built["WEB-INF/web.xml"], "WEB-INF/lib/old.jar": library})
        work = daemon.home / "data/work"

        def kept():
            """The jar as it came, and the resources of the converted one. Were either made again, it would get a new name."""
            return [*work.glob("library-*"), *work.glob("shared-*")]

        for name in ("overlapped", "restarted"):
            daemon.deploy(name, war)
            first = kept()
            self.assertEqual((first[0].read_bytes(), len(first)), (library, 2))
            for version in (1, 2):
                daemon.deploy(name, war)
                self.await_log(f"{name} version {version} is unloaded")
                self.assertEqual((kept(), daemon.get(f"/{name}/note.txt").text), (first, "from the jar"))
            daemon.admin("DELETE", f"/apps/{name}")
            self.assertEqual(list(work.iterdir()), [])
