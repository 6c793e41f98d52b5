package insula.servlet;

import insula.servlet.files.MediaTypes;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.SessionCookieConfig;
import jakarta.servlet.SessionTrackingMode;
import jakarta.servlet.descriptor.JspConfigDescriptor;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.EventListener;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The face that a WebApp shows to its own code (Servlet 6.1, 4). */
public final class AppContext implements ServletContext {
  final JspConfig jspConfig = new JspConfig();

  private final WebApp app;
  private final Map<String, Object> attributes = new ConcurrentHashMap<>();
  private final Map<String, String> parameters = new LinkedHashMap<>();
  private String displayName;
  private int effectiveMajorVersion;
  private int effectiveMinorVersion;
  private String requestEncoding = "UTF-8";
  private String responseEncoding = "UTF-8";

  AppContext(WebApp app) {
    this.app = app;
    attributes.put(TEMPDIR, app.tempFolder);
  }

  void identify(String displayName, int majorVersion, int minorVersion) {
    this.displayName = displayName;
    effectiveMajorVersion = majorVersion;
    effectiveMinorVersion = minorVersion;
  }

  // --- Identity ---

  @Override
  public String getContextPath() {
    return app.contextPath;
  }

  /** Apps cannot reach each other. */
  @Override
  public ServletContext getContext(String path) {
    return path != null && (path + "/").startsWith(app.contextPath + "/")
            && (path.equals("/") || !app.contextPath.isEmpty())
        ? this
        : null;
  }

  @Override
  public int getMajorVersion() {
    return 6;
  }

  @Override
  public int getMinorVersion() {
    return 1;
  }

  @Override
  public int getEffectiveMajorVersion() {
    return effectiveMajorVersion;
  }

  @Override
  public int getEffectiveMinorVersion() {
    return effectiveMinorVersion;
  }

  @Override
  public String getServerInfo() {
    return Host.serverInfo();
  }

  @Override
  public String getServletContextName() {
    return displayName;
  }

  @Override
  public String getVirtualServerName() {
    return "localhost";
  }

  @Override
  public ClassLoader getClassLoader() {
    return app.loader;
  }

  @Override
  public JspConfigDescriptor getJspConfigDescriptor() {
    return jspConfig.isEmpty() ? null : jspConfig;
  }

  @Override
  public void log(String message) {
    app.host.log(Host.Level.INFO, String.valueOf(message));
  }

  @Override
  public void log(String message, Throwable failure) {
    if (failure == null) {
      log(message);
    } else {
      app.host.error(message, failure);
    }
  }

  // --- Resources ---

  @Override
  public String getMimeType(String file) {
    int dot = file == null ? -1 : file.lastIndexOf('.');
    if (dot < 0) {
      return null;
    }
    String extension = file.substring(dot + 1).toLowerCase(Locale.ROOT);
    String mapped = app.mediaTypes.get(extension);
    return mapped != null ? mapped : MediaTypes.of(extension);
  }

  @Override
  public Set<String> getResourcePaths(String path) {
    if (path != null && !path.startsWith("/")) {
      throw new IllegalArgumentException("The path " + path + " does not start with a slash");
    }
    return path == null ? null : app.root.list(path);
  }

  @Override
  public URL getResource(String path) throws MalformedURLException {
    // Apps count on Tomcat's leniency here, and those that do not want it know its switch.
    if (path == null || !path.startsWith("/") && Boolean.getBoolean("org.apache.catalina.STRICT_SERVLET_COMPLIANCE")) {
      throw new MalformedURLException("The path " + path + " does not start with a slash");
    }
    File file = app.root.find(path);
    return file == null ? null : file.toURI().toURL();
  }

  @Override
  public InputStream getResourceAsStream(String path) {
    File file = path == null ? null : app.root.find(path);
    try {
      return file == null ? null : new FileInputStream(file);
    } catch (FileNotFoundException folder) {
      return null;
    }
  }

  @Override
  public String getRealPath(String path) {
    File file = path == null ? null : app.root.locateOwn(path);
    return file == null ? null : file.getPath() + (path.isEmpty() || path.endsWith("/") ? "/" : "");
  }

  @Override
  public RequestDispatcher getRequestDispatcher(String path) {
    if (path != null && !path.isEmpty() && !path.startsWith("/")) {
      throw new IllegalArgumentException("The path " + path + " does not start with a slash");
    }
    return path == null ? null : Dispatcher.forPath(app, path);
  }

  @Override
  public RequestDispatcher getNamedDispatcher(String name) {
    ManagedServlet servlet = app.components.servlets.get(name);
    return servlet == null ? null : new Dispatcher(servlet);
  }

  // --- Parameters and attributes ---

  @Override
  public String getInitParameter(String name) {
    return parameters.get(Objects.requireNonNull(name));
  }

  @Override
  public Enumeration<String> getInitParameterNames() {
    return Collections.enumeration(new ArrayList<>(parameters.keySet()));
  }

  @Override
  public boolean setInitParameter(String name, String value) {
    Objects.requireNonNull(name);
    app.lifecycle.checkConfigurable();
    return parameters.putIfAbsent(name, value) == null;
  }

  @Override
  public Object getAttribute(String name) {
    return attributes.get(name);
  }

  @Override
  public Enumeration<String> getAttributeNames() {
    return Collections.enumeration(new ArrayList<>(attributes.keySet()));
  }

  @Override
  public void setAttribute(String name, Object value) {
    Object old = value == null ? attributes.remove(name) : attributes.put(name, value);
    app.listeners.contextAttributeChanged(name, old, value);
  }

  @Override
  public void removeAttribute(String name) {
    setAttribute(name, null);
  }

  // --- Servlets, filters and listeners (4.4) ---

  @Override
  public ServletRegistration.Dynamic addServlet(String name, String className) {
    ManagedServlet servlet = app.components.claimServlet(name);
    if (servlet != null) {
      app.components.defineServlet(servlet, className);
    }
    return servlet;
  }

  @Override
  public ServletRegistration.Dynamic addServlet(String name, Servlet instance) {
    ManagedServlet servlet = app.components.claimServlet(name);
    if (servlet != null) {
      servlet.define(instance);
    }
    return servlet;
  }

  @Override
  public ServletRegistration.Dynamic addServlet(String name, Class<? extends Servlet> type) {
    ManagedServlet servlet = app.components.claimServlet(name);
    if (servlet != null) {
      servlet.define(type);
    }
    return servlet;
  }

  @Override
  public ServletRegistration.Dynamic addJspFile(String name, String file) {
    ManagedServlet servlet = app.components.claimServlet(name);
    if (servlet != null) {
      app.components.definePage(servlet, file);
    }
    return servlet;
  }

  @Override
  public <T extends Servlet> T createServlet(Class<T> type) throws ServletException {
    return app.instances.create(type);
  }

  @Override
  public ServletRegistration getServletRegistration(String name) {
    return app.components.servlets.get(name);
  }

  @Override
  public Map<String, ? extends ServletRegistration> getServletRegistrations() {
    return new LinkedHashMap<>(app.components.servlets);
  }

  @Override
  public FilterRegistration.Dynamic addFilter(String name, String className) {
    ManagedFilter filter = app.components.claimFilter(name);
    if (filter != null) {
      filter.define(className);
    }
    return filter;
  }

  @Override
  public FilterRegistration.Dynamic addFilter(String name, Filter instance) {
    ManagedFilter filter = app.components.claimFilter(name);
    if (filter != null) {
      filter.define(instance);
    }
    return filter;
  }

  @Override
  public FilterRegistration.Dynamic addFilter(String name, Class<? extends Filter> type) {
    ManagedFilter filter = app.components.claimFilter(name);
    if (filter != null) {
      filter.define(type);
    }
    return filter;
  }

  @Override
  public <T extends Filter> T createFilter(Class<T> type) throws ServletException {
    return app.instances.create(type);
  }

  @Override
  public FilterRegistration getFilterRegistration(String name) {
    return app.components.filters.get(name);
  }

  @Override
  public Map<String, ? extends FilterRegistration> getFilterRegistrations() {
    return new LinkedHashMap<>(app.components.filters);
  }

  @Override
  public void addListener(String className) {
    app.lifecycle.checkConfigurable();
    try {
      addListener(app.components.load(className, EventListener.class));
    } catch (ClassNotFoundException | ClassCastException unusable) {
      throw new IllegalArgumentException("The listener " + className + " cannot be loaded", unusable);
    }
  }

  @Override
  public <T extends EventListener> void addListener(T listener) {
    app.listeners.add(listener);
  }

  @Override
  public void addListener(Class<? extends EventListener> type) {
    app.lifecycle.checkConfigurable();
    try {
      app.listeners.add(createListener(type));
    } catch (ServletException unusable) {
      throw new IllegalArgumentException(unusable.getMessage(), unusable);
    }
  }

  @Override
  public <T extends EventListener> T createListener(Class<T> type) throws ServletException {
    app.listeners.checkIsListener(type);
    return app.instances.create(type);
  }

  @Override
  public void declareRoles(String... names) {
    app.lifecycle.checkConfigurable();
    for (String name : names) {
      if (name == null || name.isEmpty()) {
        throw new IllegalArgumentException("A role needs a name");
      }
      app.constraints.declaredRoles.add(name);
    }
  }

  // --- Sessions and encodings ---

  @Override
  public SessionCookieConfig getSessionCookieConfig() {
    return app.sessions.cookie;
  }

  @Override
  public void setSessionTrackingModes(Set<SessionTrackingMode> modes) {
    app.lifecycle.checkConfigurable();
    if (modes.contains(SessionTrackingMode.SSL)) {
      throw new IllegalArgumentException("The session tracking mode SSL is not supported");
    }
    app.sessions.tracking = Set.copyOf(modes);
  }

  @Override
  public Set<SessionTrackingMode> getDefaultSessionTrackingModes() {
    return new HashSet<>(Sessions.DEFAULT_TRACKING);
  }

  @Override
  public Set<SessionTrackingMode> getEffectiveSessionTrackingModes() {
    return new HashSet<>(app.sessions.tracking);
  }

  @Override
  public int getSessionTimeout() {
    return app.sessions.timeoutMinutes;
  }

  @Override
  public void setSessionTimeout(int minutes) {
    app.lifecycle.checkConfigurable();
    app.sessions.timeoutMinutes = minutes;
  }

  @Override
  public String getRequestCharacterEncoding() {
    return requestEncoding;
  }

  @Override
  public void setRequestCharacterEncoding(String encoding) {
    app.lifecycle.checkConfigurable();
    requestEncoding = encoding;
  }

  @Override
  public String getResponseCharacterEncoding() {
    return responseEncoding;
  }

  @Override
  public void setResponseCharacterEncoding(String encoding) {
    app.lifecycle.checkConfigurable();
    responseEncoding = encoding;
  }
}
