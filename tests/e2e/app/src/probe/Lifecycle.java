package probe;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Reads the bundle's label. The labels "throws" and "hangs" do that instead of starting, "port N ..." holds that port,
 * and "awaits FILE" starts once that file exists.
 */
@WebListener
public class Lifecycle implements ServletContextListener {
  private String label;
  private ServerSocket port;

  @Override
  public void contextInitialized(ServletContextEvent event) {
    try (InputStream in = getClass().getResourceAsStream("/label.txt")) {
      label = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      if (label.startsWith("port ")) {
        port = new ServerSocket(Integer.parseInt(label.split(" ")[1]), 1, InetAddress.getLoopbackAddress());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (label.equals("throws")) {
      throw new IllegalStateException("no database");
    }
    if (label.equals("hangs")) {
      new Semaphore(0).acquireUninterruptibly();
    }
    while (label.startsWith("awaits ") && !new File(label.substring("awaits ".length())).exists()) {
      LockSupport.parkNanos(10_000_000);
    }
    event.getServletContext().setAttribute("label", label);
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    System.out.println("destroyed " + label);
    try {
      if (port != null) {
        port.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
