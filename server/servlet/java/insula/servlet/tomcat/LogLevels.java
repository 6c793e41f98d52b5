package insula.servlet.tomcat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.logging.LogManager;

/**
 * Tomcat configures an app's java.util.logging from its logging.properties. Here the levels hold, for the app's log.
 */
public final class LogLevels {
  public static final String FILE = "WEB-INF/classes/logging.properties";

  private LogLevels() {}

  /** The running thread is the app's, and so is the manager. */
  public static void apply(File file, Consumer<String> warn) {
    try (InputStream in = new FileInputStream(file)) {
      Properties levels = new Properties();
      levels.load(in);
      TreeSet<String> ignored = new TreeSet<>(levels.stringPropertyNames());
      ignored.removeIf(key -> key.endsWith(".level"));
      levels.keySet().removeAll(ignored);
      levels.put("java.util.logging.ConsoleHandler.level", "ALL"); // it stands in for the app's handlers
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      levels.store(text, null);
      LogManager.getLogManager().updateConfiguration(
          new ByteArrayInputStream(text.toByteArray()), key -> (before, given) -> given == null ? before : given);
      if (!ignored.isEmpty()) {
        warn.accept("records go to the app's log, and these have no effect in " + FILE + ": " + ignored);
      }
    } catch (IOException | IllegalArgumentException unreadable) {
      warn.accept(FILE + " has no effect: " + unreadable);
    }
  }
}
