package insula.servlet;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What the server does for one app (host_natives.cpp): its log, its workers and its timers. */
final class Host {
  /** In the order of the levels in host_natives.cpp. */
  enum Level { INFO, WARNING, ERROR }

  final long id;
  private final String appName;
  // C++ queues a task's number, so it holds no reference that could outlive the app.
  private final Map<Long, Runnable> tasks = new ConcurrentHashMap<>();
  private final AtomicLong lastTask = new AtomicLong();

  Host(long id, String appName) {
    this.id = id;
    this.appName = appName;
  }

  void log(Level level, String message) {
    log(level.ordinal(), appName, message);
  }

  void error(String message, Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    log(Level.ERROR, message + ": " + trace.toString().stripTrailing());
  }

  /** Runs {@code task} on one of the app's workers, unless the app stops first. */
  void submit(long delayMillis, Runnable task) {
    long number = lastTask.incrementAndGet();
    tasks.put(number, task);
    submit(id, delayMillis, number);
  }

  /** Says whether requests with that session belong to this version, should the app have parallel ones. */
  void routeSession(String session, boolean isHere) {
    routeSession(id, session, isHere);
  }

  void run(long number) {
    try {
      tasks.remove(number).run();
    } catch (Throwable failure) {
      error("A task failed", failure);
    }
  }

  /** Each name is followed by its value. */
  static String[] systemProperties() {
    List<String> pairs = new ArrayList<>();
    for (String name : System.getProperties().stringPropertyNames()) {
      Collections.addAll(pairs, name, System.getProperty(name));
    }
    return pairs.toArray(new String[0]);
  }

  /** 128 random bits in hexadecimal. SecureRandom would load the security providers for it. */
  static native String newToken();

  static native boolean passwordMatches(byte[] password, String hash);

  static native String serverInfo();

  static native String reasonPhrase(int status);

  private static native void log(int level, String appName, String message);

  private static native void routeSession(long id, String session, boolean isHere);

  private static native void submit(long id, long delayMillis, long task);
}
