package insula.servlet;

import jakarta.servlet.Registration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** What a servlet's and a filter's registration and configuration have in common. */
public abstract class Component<T> implements Registration.Dynamic {
  final WebApp app;
  boolean asyncSupported;
  /** The container's own, which gives way to the app's of the same name or pattern. */
  boolean builtIn;

  private final String name;
  private final Class<T> kind;
  private final Map<String, String> parameters = new LinkedHashMap<>();
  // An app gives a name, a class or an instance; each implies those before it.
  private String className;
  private Class<? extends T> type;
  private T given;

  Component(WebApp app, String name, Class<T> kind) {
    this.app = app;
    this.name = name;
    this.kind = kind;
  }

  abstract void destroy();

  final void define(String className) {
    this.className = className;
    type = null;
    given = null;
    builtIn = false;
  }

  /** Frameworks load the class that a registration names, so one of the engine's goes by what it extends. */
  final void define(Class<? extends T> type) {
    Class<?> visible = type;
    while (visible.getClassLoader() == Component.class.getClassLoader()) {
      visible = visible.getSuperclass();
    }
    define(visible.getName());
    this.type = type;
  }

  final void define(T instance) {
    define(instance.getClass().asSubclass(kind));
    given = instance;
  }

  final Class<? extends T> type() throws ServletException {
    if (className == null) {
      throw new ServletException(this + " has no class");
    }
    try {
      return type != null ? type : (type = app.components.load(className, kind));
    } catch (ClassNotFoundException | ClassCastException | LinkageError unloadable) {
      throw new ServletException("The class " + className + " cannot be loaded", unloadable);
    }
  }

  final T create() throws ServletException {
    return given != null ? given : app.instances.create(type());
  }

  static void checkNotEmpty(String[] mappings) {
    if (mappings == null || mappings.length == 0) {
      throw new IllegalArgumentException("There is nothing to map");
    }
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public String getClassName() {
    return className;
  }

  @Override
  public void setAsyncSupported(boolean supported) {
    app.lifecycle.checkConfigurable();
    asyncSupported = supported;
  }

  @Override
  public boolean setInitParameter(String name, String value) {
    return setInitParameters(Collections.singletonMap(name, value)).isEmpty();
  }

  @Override
  public Set<String> setInitParameters(Map<String, String> more) {
    app.lifecycle.checkConfigurable();
    Set<String> conflicts = new HashSet<>();
    for (Map.Entry<String, String> entry : more.entrySet()) {
      if (entry.getKey() == null || entry.getValue() == null) {
        throw new IllegalArgumentException("An initialization parameter needs a name and a value");
      }
      if (parameters.containsKey(entry.getKey())) {
        conflicts.add(entry.getKey());
      }
    }
    if (conflicts.isEmpty()) {
      parameters.putAll(more);
    }
    return conflicts;
  }

  @Override
  public String getInitParameter(String name) {
    return parameters.get(name);
  }

  @Override
  public Map<String, String> getInitParameters() {
    return Collections.unmodifiableMap(parameters);
  }

  public Enumeration<String> getInitParameterNames() {
    return Collections.enumeration(parameters.keySet());
  }

  public ServletContext getServletContext() {
    return app.context;
  }
}
