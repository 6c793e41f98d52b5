package insula.jsp;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.jsp.HttpJspPage;
import java.io.IOException;

/** The superclass of a page that says isThreadSafe="false". It serves one request at a time. */
@SuppressWarnings("serial")
public abstract class SerialPage extends HttpServlet implements HttpJspPage {
  @Override
  public final void init() {
    jspInit();
    _jspInit();
  }

  @Override
  public final synchronized void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    _jspService(request, response);
  }

  @Override
  public final void destroy() {
    jspDestroy();
    _jspDestroy();
  }

  @Override
  public void jspInit() {}

  @Override
  public void jspDestroy() {}

  // Jasper generates these two.

  public abstract void _jspInit();

  public abstract void _jspDestroy();
}
