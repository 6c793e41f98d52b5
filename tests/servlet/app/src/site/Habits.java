package site;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.util.Collections;
import java.util.logging.Logger;

/**
 * Does, by its path, what apps that grew up on Tomcat do. As a servlet with the parameter "fail", it starts at the
 * second try.
 */
@WebServlet("/habit/*")
@SuppressWarnings("serial")
public class Habits extends HttpServlet {
  private static boolean hasFailed;

  @Override
  public void init() {
    if (getInitParameter("fail") != null && !hasFailed) {
      hasFailed = true;
      throw new IllegalStateException(getInitParameter("fail").equals("mute") ? null : "no database yet");
    }
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
    String value = request.getParameter("v");
    switch (request.getPathInfo()) {
      case "/proxy" ->
        request.getRequestDispatcher(value).forward(
            proxy(HttpServletRequest.class, request), proxy(HttpServletResponse.class, response));
      case "/capture" -> {
        StringWriter captured = new StringWriter();
        request.getRequestDispatcher(value).forward(request, new HttpServletResponseWrapper(response) {
          @Override
          public PrintWriter getWriter() {
            return new PrintWriter(captured);
          }
        });
        response.getWriter().print("[" + captured + "]");
      }
      case "/late-header" -> {
        response.getWriter().print("x".repeat(Integer.parseInt(value)));
        response.setHeader("X-Value", "in time");
      }
      case "/cookie" -> {
        Cookie cookie = new Cookie("c", value);
        cookie.setPath(""); // the root app's context path
        response.addCookie(cookie);
      }
      case "/redirect-twice" -> {
        response.sendRedirect("first");
        response.sendRedirect("second");
      }
      case "/names" -> response.getWriter().print(Collections.list(request.getHeaderNames()));
      case "/url" -> response.getOutputStream().write(new URL(value).openStream().readAllBytes());
      case "/date" -> response.getWriter().print(request.getDateHeader("X-Date"));
      case "/fine" -> Logger.getLogger("site.Habits").fine(value);
      case "/endless" -> writeUntilLost(response);
      default -> response.getWriter().print("up");
    }
  }

  private void writeUntilLost(HttpServletResponse response) {
    try {
      while (true) {
        response.getOutputStream().write(new byte[1 << 16]);
      }
    } catch (IOException lost) {
      try {
        log("a ClientAbortException: "
            + Class.forName("org.apache.catalina.connector.ClientAbortException").isInstance(lost));
      } catch (ClassNotFoundException absent) {
        throw new IllegalStateException(absent);
      }
    }
  }

  private static <T> T proxy(Class<T> type, T target) {
    return type.cast(Proxy.newProxyInstance(Habits.class.getClassLoader(), new Class<?>[] {type},
        (self, method, arguments) -> method.invoke(target, arguments)));
  }
}
