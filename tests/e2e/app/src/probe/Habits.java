package probe;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.beans.Introspector;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.StringReader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.ListResourceBundle;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.ServiceLoader;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import javax.management.ObjectName;
import javax.net.ssl.SSLContext;
import javax.xml.parsers.DocumentBuilderFactory;
import org.xml.sax.InputSource;

/** Correct uses of the JDK that fill its caches or start its threads. "/habit/NAME" does one, "/habit/" lists them. */
@WebServlet("/habit/*")
public class Habits extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final int HOT = 30_000;
  private static final InheritableThreadLocal<Point> CURRENT = new InheritableThreadLocal<>();

  /** An app's own type. */
  public record Point(int x) implements Serializable {}

  /** An app's own bundle. */
  public static class Texts extends ListResourceBundle {
    @Override
    protected Object[][] getContents() {
      return new Object[][] {{"point", new Point(1)}};
    }
  }

  /** An app's own management interface. */
  public interface GaugeMXBean {
    int getLevel();
  }

  private interface Habit {
    Object run() throws Throwable;
  }

  private static final Map<String, Habit> ALL = Map.ofEntries(
      Map.entry("introspection", () -> Introspector.getBeanInfo(Habits.class).getMethodDescriptors()),
      Map.entry("bundle", () -> ResourceBundle.getBundle(Texts.class.getName())),
      Map.entry("serialization", Habits::serialize), Map.entry("reflection", Habits::reflect),
      Map.entry("proxy",
          ()
              -> Proxy.newProxyInstance(
                  Habits.class.getClassLoader(), new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null)),
      Map.entry("annotations", () -> Habits.class.getAnnotation(WebServlet.class).toString()),
      Map.entry("handles", Habits::adaptHandles), Map.entry("hot", Habits::heatTheJdk),
      Map.entry("parallel", () -> IntStream.range(0, HOT).parallel().mapToObj(Point::new).distinct().count()),
      Map.entry("timeout", Habits::timeOut), Map.entry("executor", Habits::useOwnThreads),
      Map.entry("process", () -> new ProcessBuilder("true").start().onExit().thenApply(ended -> new Point(0)).get()),
      Map.entry("channels", Habits::openChannel), Map.entry("logging", Habits::log),
      Map.entry("management", Habits::registerAndUnregister),
      Map.entry("services", () -> ServiceLoader.load(Runnable.class).findFirst()),
      Map.entry("security", () -> SSLContext.getDefault().createSSLEngine().hashCode() + new SecureRandom().nextInt()),
      Map.entry("xml",
          ()
              -> DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(
                  new InputSource(new StringReader("<a/>")))));

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    Habit habit = ALL.get(request.getPathInfo().substring(1));
    CURRENT.set(new Point(0));
    try {
      response.getWriter().print(habit == null ? String.join(" ", ALL.keySet()) : habit.run() != null);
    } catch (Throwable failure) {
      throw new IOException(failure);
    } finally {
      CURRENT.remove();
    }
  }

  private static Object serialize() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(new HashMap<>(Map.of("point", new Point(1))));
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  private static Object reflect() throws Exception {
    Method ofTheJdk = Object.class.getMethod("toString");
    for (int i = 0; i < 50; i++) {
      Point.class.getMethod("x").invoke(new Point(i));
      ofTheJdk.invoke(new Point(i));
    }
    return ofTheJdk;
  }

  private static Object adaptHandles() throws Throwable {
    MethodHandle shared = MethodHandles.identity(Object.class);
    MethodHandle own = shared.asType(MethodType.methodType(Point.class, Point.class));
    Point point = new Point(1);
    for (int i = 0; i < HOT; i++) {
      point = (Point) own.invokeExact(point);
    }
    return "point " + point;
  }

  private static Object heatTheJdk() {
    Map<Point, Integer> counts = new HashMap<>();
    for (int i = 0; i < 10 * HOT; i++) {
      counts.merge(new Point(i % 100), 1, (a, b) -> a + b);
    }
    return counts;
  }

  private static Object timeOut() throws Exception {
    return new CompletableFuture<Point>().completeOnTimeout(new Point(0), 1, TimeUnit.MILLISECONDS).get();
  }

  private static Object useOwnThreads() throws Exception {
    new Timer().cancel();
    ExecutorService pool = Executors.newSingleThreadExecutor();
    try {
      return pool.submit(() -> new Point(0)).get();
    } finally {
      pool.shutdown();
    }
  }

  private static Object openChannel() throws IOException {
    AsynchronousServerSocketChannel.open().close();
    return ByteBuffer.allocateDirect(1024);
  }

  private static Object log() {
    Logger logger = Logger.getLogger(Habits.class.getName());
    logger.log(Level.INFO, "an expected failure", new IllegalStateException());
    return logger;
  }

  private static Object registerAndUnregister() throws Exception {
    ObjectName name = new ObjectName("probe:type=Gauge");
    GaugeMXBean gauge = () -> 1;
    ManagementFactory.getPlatformMBeanServer().registerMBean(gauge, name);
    ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    return name;
  }
}
