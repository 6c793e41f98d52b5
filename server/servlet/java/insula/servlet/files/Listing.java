package insula.servlet.files;

import insula.servlet.http.Syntax;
import insula.servlet.http.Urls;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Arrays;

/** The page for a folder without a welcome file, in an app that asks for it. */
final class Listing {
  private Listing() {}

  /** {@code path} is within the app, and ends in a slash. */
  static void send(String path, File folder, HttpServletResponse response) throws IOException {
    response.setContentType("text/html;charset=UTF-8");
    PrintWriter page = response.getWriter();
    String title = Syntax.escapeHtml(path);
    page.print("<!DOCTYPE html>\n<title>" + title + "</title>\n<h1>" + title + "</h1>\n<ul>\n");
    File[] children = folder.listFiles();
    Arrays.sort(children);
    for (File child : children) {
      String name = child.getName() + (child.isDirectory() ? "/" : "");
      if (!WebRoot.isPrivate(path + name)) {
        page.print("<li><a href=\"" + Urls.encodePath(name) + "\">" + Syntax.escapeHtml(name) + "</a>\n");
      }
    }
    page.print("</ul>\n");
  }
}
