package probe;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;

/** Answers with the bundle's label; "/hold" says "held " first, and waits for the end of the request's body. */
@WebServlet({"/label", "/hold"})
public class Probe extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
    if (request.getServletPath().equals("/hold")) {
      response.getWriter().print("held ");
      response.flushBuffer();
      request.getInputStream().transferTo(OutputStream.nullOutputStream());
    }
    response.getWriter().print(getServletContext().getAttribute("label"));
  }
}
