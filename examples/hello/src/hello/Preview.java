package hello;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** Renders ?text= as Markdown. The library in WEB-INF/lib gives the app enough classes to show in Metaspace. */
@WebServlet(urlPatterns = "/preview", loadOnStartup = 1)
public class Preview extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final Parser PARSER = Parser.builder().build();
  private static final HtmlRenderer RENDERER = HtmlRenderer.builder().escapeHtml(true).sanitizeUrls(true).build();
  private static final String USAGE = render("Send some *Markdown* as the parameter `text`.");

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String text = request.getParameter("text");
    response.setContentType("text/html;charset=UTF-8");
    response.getWriter().print("<!doctype html>\n<title>Preview</title>\n" + (text == null ? USAGE : render(text)));
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
    doGet(request, response);
  }

  private static String render(String markdown) {
    return RENDERER.render(PARSER.parse(markdown));
  }
}
