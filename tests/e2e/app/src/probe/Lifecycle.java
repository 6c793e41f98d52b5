package probe;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Semaphore;

/** Reads the bundle's label. The labels "throws" and "hangs" do that instead of starting. */
@WebListener
public class Lifecycle implements ServletContextListener {
  private String label;

  @Override
  public void contextInitialized(ServletContextEvent event) {
    try (InputStream in = getClass().getResourceAsStream("/label.txt")) {
      label = new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (label.equals("throws")) {
      throw new IllegalStateException("no database");
    }
    if (label.equals("hangs")) {
      new Semaphore(0).acquireUninterruptibly();
    }
    event.getServletContext().setAttribute("label", label);
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    System.out.println("destroyed " + label);
  }
}
