package probe;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Shows what an app sees of its client and its process. "/echo" returns the body, and "/say" prints a parameter. */
@WebServlet({"/client", "/environment", "/echo", "/say"})
public class Mirror extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
    response.setContentType("text/plain");
    String path = request.getServletPath();
    if (path.equals("/client")) {
      response.getWriter().print(request.getRemoteAddr() + " " + request.getRequestURL());
    } else if (path.equals("/environment")) {
      response.getWriter().print(System.getenv());
    } else if (path.equals("/echo")) {
      response.getOutputStream().write(request.getInputStream().readAllBytes());
    } else {
      System.out.println(request.getParameter("text"));
    }
  }
}
