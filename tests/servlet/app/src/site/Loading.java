package site;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.StringJoiner;

/** Asks the app's loader about the parameter "name", or names what was thrown. */
@WebServlet("/loader/*")
@SuppressWarnings("serial")
public class Loading extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    try {
      response.getWriter().print(answer(request.getPathInfo(), request.getParameter("name")));
    } catch (Exception | LinkageError failure) {
      response.getWriter().print(failure.getClass().getSimpleName());
    }
  }

  private Object answer(String question, String name) throws Exception {
    ClassLoader loader = getServletContext().getClassLoader();
    return switch (question) {
      case "/new" -> loader.loadClass(name).getConstructor().newInstance();
      case "/is-own" -> loader.loadClass(name).getClassLoader() == loader;
      case "/version" -> loader.loadClass(name).getPackage().getImplementationVersion();
      case "/stream" -> text(loader.getResourceAsStream(name));
      case "/resource" -> text(getServletContext().getResource(name).openStream());
      case "/parallel" -> loader.isRegisteredAsParallelCapable();
      case "/paths" -> getServletContext().getResourcePaths(name);
      case "/append" ->
        Files.writeString(Path.of(getServletContext().getRealPath(name)), "+", StandardOpenOption.APPEND);
      case "/folder" -> getServletContext().getRealPath("/");
      default -> {
        StringJoiner all = new StringJoiner(" ");
        for (URL url : Collections.list(loader.getResources(name))) {
          all.add(text(new URL(url.toURI().toString()).openStream()));
        }
        yield all;
      }
    };
  }

  private static String text(InputStream in) throws IOException {
    try (in) {
      return new String(in.readAllBytes());
    }
  }
}
