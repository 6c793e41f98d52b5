"""JSP, EL and tag libraries."""

from extras_app import ExtrasTest, extras_war, pack

TAG_LIBRARY = """<taglib version="2.0"><tlib-version>1</tlib-version><short-name>x</short-name><uri>urn:extras</uri>{}
  <tag><name>greet</name><tag-class>extras.Greet</tag-class><body-content>empty</body-content>
    <attribute><name>name</name><rtexprvalue>true</rtexprvalue></attribute></tag></taglib>"""
COMPILED = b"""<web-app>
  <servlet><servlet-name>page</servlet-name><servlet-class>org.apache.jsp.index_jsp</servlet-class></servlet>
  <servlet-mapping><servlet-name>page</servlet-name><url-pattern>/page</url-pattern></servlet-mapping></web-app>"""


def war(listener=""):
    return extras_war({"WEB-INF/lib/tags.jar": pack({"META-INF/x.tld": TAG_LIBRARY.format(listener).encode()})})

REMOVED = b"""<%@ page import="jakarta.servlet.jsp.el.*" %><%
  ExpressionEvaluator evaluator = pageContext.getExpressionEvaluator();
  VariableResolver variables = pageContext.getVariableResolver();
  pageContext.setAttribute("b", 3);
  out.println(evaluator.evaluate("${param.a + b}", Integer.class, variables, null));
  out.println(evaluator.evaluate("${empty absent}", String.class, variables, null));
  java.lang.reflect.Method abs = Math.class.getMethod("abs", int.class);
  out.println(evaluator.parseExpression("${m:abs(x)}", Object.class, (prefix, name) -> abs).evaluate(name -> -9));
  try { evaluator.parseExpression("${1 +}", Object.class, null); } catch (ELParseException expected) { out.println("malformed"); }
  out.println(new JspTagException(new Error("cause")).getRootCause().getMessage());
  out.println(new jakarta.el.MapELResolver().getFeatureDescriptors(null, null)); %>"""
REFLECTED = b"""<%! Object ask(Object owner, String name) throws Exception { return owner.getClass().getMethod(name).invoke(owner); } %>
  <%= ask(application.getAttribute("jakarta.websocket.server.ServerContainer"), "getDefaultMaxSessionIdleTimeout") %>
  <%= ask(request.getServletConnection(), "isSecure") %>
  <%= ask(new javax.naming.InitialContext().lookup("java:comp/env"), "getNameInNamespace") %>"""


class Pages(ExtrasTest):
    @classmethod
    def setUpClass(cls):
        cls.start_daemon(vm={"heap": "128m", "options": ["-verbose:class"]})

    def test_what_pages_4_has_removed_still_works(self):
        self.daemon.deploy("removed", pack({"index.jsp": REMOVED}))
        self.assertEqual(self.daemon.get("/removed/?a=4").text.split(), ["7", "true", "9", "malformed", "cause", "null"])

    def test_a_pattern_for_a_folder_of_pages_leaves_their_paths_whole(self):
        pattern = "<url-pattern>/views/*</url-pattern>"
        for declared in (f"<jsp-config><jsp-property-group>{pattern}</jsp-property-group></jsp-config>",
                         f"<servlet-mapping><servlet-name>jsp</servlet-name>{pattern}</servlet-mapping>"):
            self.daemon.deploy("folder", pack({
                "WEB-INF/web.xml": f"<web-app>{declared}</web-app>",
                "views/a/index.jsp": '<%= request.getServletPath() + request.getPathInfo() %> <jsp:include page="part.htm"/>',
                "views/a/part.htm": "${1 + 1}"}))
            for path in ("views/a/index.jsp", "views/a/"):
                self.assertEqual(self.daemon.get(f"/folder/{path}").text, "/views/a/index.jspnull 2")
            self.assertEqual(self.daemon.get("/folder/views/").status, 404)

    def test_a_plugin_is_ignored(self):
        page = b"""a<jsp:plugin type="applet" code='A' codebase="."/>b<jsp:plugin type="bean" code="B" codebase="."
          width="<%= 2 %>"><jsp:params><jsp:param name="x" value="y"/></jsp:params><jsp:fallback>no</jsp:fallback></jsp:plugin>c"""
        self.daemon.deploy("plugin", pack({"index.jsp": page}))
        self.assertEqual(self.daemon.get("/plugin/").text, "ab\nc")

    def test_the_containers_objects_can_be_called_by_reflection(self):
        self.daemon.deploy("reflected", pack({"index.jsp": REFLECTED}))
        self.assertEqual(self.daemon.get("/reflected/").text.split(), ["0", "false", "java:comp/env"])

    def test_a_page_is_compiled_on_demand_and_unloaded_with_its_app(self):
        self.daemon.deploy("lazy", war())
        self.assertNotIn("org.apache.jasper", self.daemon.log())
        self.assertEqual(self.daemon.get("/lazy/").text.strip(), "[14: hello Zoë]")
        self.assertIn("org.apache.jasper", self.daemon.log())
        self.assertEqual([self.daemon.get("/lazy/" + path).status for path in ("absent.jsp", "index.jsp/")], [404, 404])

        compiled = {f"WEB-INF/classes/{file.as_posix().partition('/temp/')[2]}": file.read_bytes()
                    for file in self.daemon.home.glob("data/work/lazy-*/temp/**/*.class")}
        self.daemon.deploy("compiled", extras_war({**compiled, "WEB-INF/web.xml": COMPILED}))
        self.assertEqual(self.daemon.get("/compiled/page").text.strip(), "[14: null Zoë]")

        broken = self.daemon.get("/lazy/broken.jsp")
        self.assertEqual(broken.status, 500)
        self.assertNotIn("secret", broken.text)
        self.await_log("cannot convert from String to int")
        self.assert_unloads("lazy")

    def test_the_listener_of_a_tag_library_runs_at_the_start(self):
        self.daemon.deploy("eager", war("<listener><listener-class>extras.Ear</listener-class></listener>"))
        self.await_log("the tag library's listener ran")

    def test_older_pages_may_say_whether_they_are_thread_safe(self):
        page = '<%@ page language="java"\n isThreadSafe="{}" %><%= Thread.holdsLock(this) %> isThreadSafe="true"'
        self.daemon.deploy("older", extras_war({"a/safe.jsp": page.format("true"), "WEB-INF/lib/a.jar": pack(
            {"META-INF/resources/serial.jsp": page.format("false")})}))
        self.assertEqual([self.daemon.get(f"/older/{name}.jsp").text for name in ("a/safe", "serial")],
                         ['false isThreadSafe="true"', 'true isThreadSafe="true"'])

    def test_the_tag_libraries_entities_stay_within_their_bundle(self):
        def library(folder, name):
            return {f"{folder}/x.tld": f"<!DOCTYPE taglib [<!ENTITY uri SYSTEM '{name}'>]>"
                    + TAG_LIBRARY.format("").replace("urn:extras", "&uri;"), f"{folder}/parts/uri.txt": "urn:extras"}

        outside = self.daemon.home / "uri.txt"
        outside.write_text("urn:extras")
        for name, status in (("parts/uri.txt", 200), (outside.as_uri(), 500), ("../" * 20 + str(outside)[1:], 500)):
            for files in (library("WEB-INF", name), {"WEB-INF/lib/tags.jar": pack(library("META-INF", name))}):
                self.daemon.deploy("entities", extras_war(files))
                self.assertEqual(self.daemon.get("/entities/").status, status, (name, list(files)))
