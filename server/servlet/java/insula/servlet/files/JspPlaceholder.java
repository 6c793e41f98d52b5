package insula.servlet.files;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * The servlet named "jsp". It says that JSP is not supported, and keeps a page's source from being served as a file.
 */
@SuppressWarnings("serial")
public final class JspPlaceholder extends HttpServlet {
  public static final String FILE_PARAMETER = "jspFile";
  private static final String MESSAGE = "Insula does not support JSP";

  private final WebRoot root;

  public JspPlaceholder(WebRoot root) {
    this.root = root;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    if (request.getDispatcherType() == DispatcherType.INCLUDE) {
      throw new ServletException(MESSAGE);
    } else if (getInitParameter(FILE_PARAMETER) != null || root.hasFile(DefaultServlet.pathOf(request))) {
      response.sendError(HttpServletResponse.SC_NOT_IMPLEMENTED, MESSAGE);
    } else {
      response.sendError(HttpServletResponse.SC_NOT_FOUND);
    }
  }
}
