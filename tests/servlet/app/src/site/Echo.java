package site;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collections;

/** Describes the request, one name=value a line. */
@SuppressWarnings("serial")
public class Echo extends HttpServlet {
  @Override
  public void init() {
    Setup.note(getServletContext(), "servlet");
  }

  @Override
  public void destroy() {
    Setup.note(getServletContext(), "servlet-destroyed");
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
    var parameters = request.getParameterMap();
    Cookie[] cookies = request.getCookies();
    response.setHeader("X-Echo", "set");
    PrintWriter out = response.getWriter();
    out.println("route=" + request.getHttpServletMapping().getMappingMatch() + " " + request.getServletPath() + " "
        + request.getPathInfo());
    out.println("method=" + request.getMethod());
    out.println("user=" + request.getRemoteUser() + " " + request.getAuthType() + " " + request.isUserInRole("crew"));
    out.println("type=" + request.getDispatcherType());
    out.println("url=" + request.getRequestURL());
    out.println("locales=" + Collections.list(request.getLocales()));
    out.println("tags=" + Collections.list(request.getHeaders("x-TAG")));
    parameters.forEach((name, values) -> out.println("?" + name + "=" + Arrays.toString(values)));
    for (Cookie cookie : cookies == null ? new Cookie[0] : cookies) {
      out.println("cookie." + cookie.getName() + "=" + cookie.getValue());
    }
    for (String name : Collections.list(request.getAttributeNames())) {
      out.println(name.replace("jakarta.servlet.", "") + "=" + request.getAttribute(name));
    }
    if (request.getAttribute("jakarta.servlet.request.X509Certificate") instanceof X509Certificate[] chain) {
      out.println("chain=" + Arrays.stream(chain).map(X509Certificate::getSubjectX500Principal).toList());
    }
    out.println("body=" + request.getReader().readLine());
  }
}
