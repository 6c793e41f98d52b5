package insula.resources;

import insula.loaders.IndexedLoader;
import insula.naming.Namespace;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.naming.CompositeName;
import javax.naming.InitialContext;
import javax.naming.LinkRef;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import javax.naming.spi.ObjectFactory;

/**
 * Binds what an app's configuration and descriptors put into java:comp/env, and closes it when the app has stopped.
 * Attributes have the names that they have in Tomcat's context.xml.
 */
public final class Resources {
  private static final String BEAN_FACTORY = "org.apache.naming.factory.BeanFactory";
  private static final Map<String, Class<?>> PRIMITIVES =
      Map.of("boolean", Boolean.class, "byte", Byte.class, "char", Character.class, "short", Short.class, "int",
          Integer.class, "long", Long.class, "float", Float.class, "double", Double.class);

  private final IndexedLoader loader;
  private final String appName;
  private final Consumer<String> warn;
  private final List<AutoCloseable> opened = new ArrayList<>();

  public Resources(IndexedLoader loader, String appName, Consumer<String> warn) {
    this.loader = loader;
    this.appName = appName;
    this.warn = warn;
  }

  /**
   * In {@code pairs} each attribute's name is followed by its value. Throws IllegalArgumentException for a value that
   * does not fit its type.
   */
  public void bind(String name, String[] pairs) {
    Map<String, String> attributes = new HashMap<>();
    Consumer<String> reportUnset =
        placeholder -> warn.accept(placeholder + " in the JNDI entry " + name + " is not set, and stays as it is");
    for (int i = 0; i < pairs.length; i += 2) {
      attributes.put(pairs[i], TextValues.expand(pairs[i + 1], reportUnset));
    }
    try {
      Object value = valueOf(name, attributes.remove("type"), attributes);
      if (value != null) {
        Namespace.of(loader).provide(name, value);
      }
    } catch (IllegalArgumentException | ClassNotFoundException unusable) {
      throw new IllegalArgumentException("The JNDI entry " + name + " is unusable: " + unusable, unusable);
    }
  }

  public void close(BiConsumer<String, Throwable> report) {
    for (AutoCloseable resource : takeOpened()) {
      try {
        resource.close();
      } catch (Exception | LinkageError failure) {
        report.accept("A JNDI resource failed to close", failure);
      }
    }
  }

  private Object valueOf(String name, String type, Map<String, String> attributes) throws ClassNotFoundException {
    if (attributes.containsKey("lookupName")) {
      return new LinkRef(attributes.get("lookupName"));
    } else if (attributes.size() == 1 && attributes.containsKey("value")) {
      return TextValues.parse(attributes.get("value"),
          PRIMITIVES.containsKey(type) ? PRIMITIVES.get(type) : loader.loadClass(type), loader);
    }

    String closeMethod = attributes.remove("closeMethod");
    String factory = attributes.remove("factory");
    if (BEAN_FACTORY.equals(factory)) {
      attributes.remove("forceString"); // setters that take text are found without it
      return new Namespace.Deferred(type, () -> closedLater(newBean(type, attributes), closeMethod));
    } else if (factory != null && loader.getResource(factory.replace('.', '/') + ".class") != null) {
      return new Namespace.Deferred(type, () -> closedLater(fromFactory(factory, name, type, attributes), closeMethod));
    } else if (type.equals("jakarta.mail.Session")) {
      return new Namespace.Deferred(type, () -> newMailSession(attributes));
    } else if (type.endsWith("DataSource") && !attributes.containsKey("url") && !attributes.containsKey("jdbcUrl")) {
      warn.accept("the JNDI resource " + name + " is not bound: a DataSource needs a url");
      return null;
    } else if (type.endsWith("DataSource")) {
      PoolSettings settings = new PoolSettings(appName + "/" + name, attributes, warn);
      return new Namespace.Deferred(type, () -> closedLater(settings.newPool(loader), null));
    }
    warn.accept("the JNDI resource " + name + " is not bound: "
        + (factory == null ? "a " + type + " needs a factory" : "the app has no class " + factory));
    return null;
  }

  private Object newBean(String type, Map<String, String> properties) throws ReflectiveOperationException {
    Object bean = loader.loadClass(type).getConstructor().newInstance();
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (!TextValues.set(bean, property.getKey(), property.getValue())) {
        throw new NoSuchMethodException(type + " has no property " + property.getKey() + " that text can set");
      }
    }
    return bean;
  }

  private Object newMailSession(Map<String, String> attributes) throws IOException, ReflectiveOperationException {
    if (loader.getResource("jakarta/mail/Session.class") == null) {
      throw new ClassNotFoundException("Jakarta Mail is absent. Put its jars in WEB-INF/lib or in shared_lib.");
    }
    try (InputStream in = Resources.class.getResourceAsStream("MailSessions.class")) {
      byte[] bytes = in.readAllBytes();
      Class<?> beneathApp = new ClassLoader(loader) {
        Class<?> define() {
          return defineClass(null, bytes, 0, bytes.length);
        }
      }.define();
      return beneathApp.getMethod("open", Map.class).invoke(null, attributes);
    }
  }

  private Object fromFactory(String factory, String name, String type, Map<String, String> attributes)
      throws Exception {
    Reference reference = new Reference(type, factory, null);
    attributes.forEach((key, value) -> reference.add(new StringRefAddr(key, value)));
    return ((ObjectFactory) loader.loadClass(factory).getConstructor().newInstance())
        .getObjectInstance(reference, new CompositeName(name), new InitialContext(), new Hashtable<>());
  }

  private synchronized Object closedLater(Object resource, String closeMethod) throws NoSuchMethodException {
    if (closeMethod != null) {
      Method close = resource.getClass().getMethod(closeMethod);
      opened.add(0, () -> close.invoke(resource));
    } else if (resource instanceof AutoCloseable closeable) {
      opened.add(0, closeable);
    }
    return resource;
  }

  private synchronized List<AutoCloseable> takeOpened() {
    List<AutoCloseable> newestFirst = List.copyOf(opened);
    opened.clear();
    return newestFirst;
  }
}
