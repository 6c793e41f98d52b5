package hello;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** The least that a servlet does: read a parameter, write a line. */
@WebServlet(urlPatterns = "/hello", loadOnStartup = 1)
@SuppressWarnings("serial")
public class Hello extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String name = request.getParameter("name");
    response.setContentType("text/plain");
    response.getWriter().print("hello " + (name == null ? "world" : name));
  }
}
