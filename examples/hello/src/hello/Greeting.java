package hello;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** Greets ?name=. Its static fields start afresh with each deployment, which is how a redeploy shows. */
@WebServlet(urlPatterns = "/greeting", loadOnStartup = 1)
public class Greeting extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final Instant STARTED = Instant.now();
  private static final AtomicLong GREETINGS = new AtomicLong();

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String name = Objects.requireNonNullElse(request.getParameter("name"), "world");
    response.setContentType("text/plain;charset=UTF-8");
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.getWriter().printf("Hello, %s, from %s.%nThis is greeting %d of the version that started at %s.%n", name,
        System.getProperty("java.vm.name"), GREETINGS.incrementAndGet(), STARTED);
  }
}
