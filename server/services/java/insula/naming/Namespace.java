package insula.naming;

import insula.loaders.IndexedLoader;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import javax.naming.NamingException;

/**
 * All that one app can look up, by full name: "java:comp/env/jdbc/shop", or a name of its own such as "cache/main". It
 * hangs from the app's loader, and so goes with the app.
 */
public final class Namespace {
  public static final String ENVIRONMENT = "java:comp/env";
  /** What the name of a context is bound to. */
  static final Object CONTEXT = new Object();

  final NavigableMap<String, Object> bindings = new ConcurrentSkipListMap<>();

  /** An object that is made when it is first looked up. A failure is not remembered. */
  public static final class Deferred {
    final String type;
    private final Callable<?> maker;
    private Object made;

    public Deferred(String type, Callable<?> maker) {
      this.type = type;
      this.maker = maker;
    }

    synchronized Object get(String name) throws NamingException {
      try {
        if (made == null) {
          made = maker.call();
        }
        return made;
      } catch (Exception | LinkageError failure) {
        NamingException explained = new NamingException(name + " cannot be made: " + failure);
        explained.setRootCause(failure);
        throw explained;
      }
    }
  }

  private Namespace() {
    bindings.put("", CONTEXT);
    bindings.put("java:", CONTEXT);
    provide(ENVIRONMENT, CONTEXT);
  }

  public static Namespace of(IndexedLoader loader) {
    Map<Class<?>, Object> services = loader.services();
    if (!services.containsKey(Namespace.class)) {
      services.putIfAbsent(Namespace.class, new Namespace());
    }
    return (Namespace) services.get(Namespace.class);
  }

  /** Binds for the container, which may write under java:comp, and makes the contexts above the name. */
  public void provide(String name, Object value) {
    String full = resolve(ENVIRONMENT, name);
    bindings.put(full, value);
    for (String above = parentOf(full); !above.isEmpty(); above = parentOf(above)) {
      bindings.putIfAbsent(above, CONTEXT);
    }
  }

  /** Empty components do not count, so java:/comp/env is java:comp/env, as on Tomcat. */
  static String resolve(String context, String name) {
    boolean isUrl = name.startsWith("java:");
    String full = isUrl ? "java:" : context;
    for (String component : name.substring(isUrl ? full.length() : 0).split("/")) {
      full = component.isEmpty() ? full : prefixOf(full) + component;
    }
    // In a web application the module is the component.
    return (full + "/").startsWith("java:module/") ? "java:comp" + full.substring("java:module".length()) : full;
  }

  static String parentOf(String full) {
    return full.substring(0, Math.max(full.lastIndexOf('/'), 0));
  }

  /** By their last component. */
  Map<String, Object> childrenOf(String context) {
    String prefix = prefixOf(context);
    Map<String, Object> children = new TreeMap<>();
    bindings.subMap(prefix, false, prefix + Character.MAX_VALUE, false).forEach((full, value) -> {
      String rest = full.substring(prefix.length());
      if (!rest.contains("/") && !rest.startsWith("java:")) {
        children.put(rest, value);
      }
    });
    return children;
  }

  private static String prefixOf(String context) {
    return context.isEmpty() || context.equals("java:") ? context : context + "/";
  }
}
