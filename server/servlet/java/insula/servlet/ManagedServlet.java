package insula.servlet;

import jakarta.annotation.security.DeclareRoles;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletSecurityElement;
import jakarta.servlet.UnavailableException;
import jakarta.servlet.annotation.MultipartConfig;
import jakarta.servlet.annotation.ServletSecurity;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One servlet through its life (Servlet 6.1, 2.3). */
public final class ManagedServlet extends Component<Servlet> implements ServletRegistration.Dynamic, ServletConfig {
  private static final long FOREVER = Long.MAX_VALUE;

  int loadOnStartup = -1;
  /** It is the one named "jsp", whose patterns stand for files. */
  boolean servesPages;
  /** By a descriptor, and not by the app's code. */
  boolean isDeclared;
  /** The app's roles, by the names that the servlet's code uses. */
  final Map<String, String> roleLinks = new HashMap<>();

  private volatile Servlet instance;
  private boolean takesTurns;
  private volatile long unavailableUntil;
  private MultipartConfigElement multipart;
  private ServletSecurityElement security;
  private String runAsRole;

  ManagedServlet(WebApp app, String name) {
    super(app, name, Servlet.class);
  }

  void service(ServletRequest request, ServletResponse response) throws IOException, ServletException {
    if (unavailableUntil != 0) {
      checkAvailable();
    }
    try {
      Servlet known = instance;
      Servlet servlet = known != null ? known : instance();
      if (takesTurns) {
        synchronized (this) {
          servlet.service(request, response);
        }
      } else {
        servlet.service(request, response);
      }
    } catch (UnavailableException refusal) {
      // One that comes out of a forward or an include is about another servlet.
      if (!(refusal instanceof Unavailable)) {
        long seconds = Math.max(refusal.getUnavailableSeconds(), 0);
        unavailableUntil = refusal.isPermanent() ? FOREVER : System.currentTimeMillis() + seconds * 1000;
        app.host.error(this + " is unavailable", refusal);
        throw refusal.isPermanent() ? new Unavailable() : new Unavailable((int) seconds);
      }
      throw refusal;
    }
  }

  synchronized Servlet instance() throws ServletException {
    if (instance == null) {
      Servlet servlet = create();
      servlet.init(this);
      app.components.initialized.add(this);
      takesTurns = isSingleThreaded(servlet.getClass());
      instance = servlet;
    }
    return instance;
  }

  /** Only an app that is converted from javax can have that mark. */
  private static boolean isSingleThreaded(Class<?> type) {
    boolean isMarked = type.getName().equals("jakarta.servlet.SingleThreadModel");
    for (Class<?> each : type.getInterfaces()) {
      isMarked |= isSingleThreaded(each);
    }
    return isMarked || type.getSuperclass() != null && isSingleThreaded(type.getSuperclass());
  }

  @Override
  void destroy() {
    unavailableUntil = FOREVER;
    instance.destroy();
    app.instances.destroy(instance);
  }

  /** Null if the servlet takes no multipart requests. */
  MultipartConfigElement multipart() {
    if (multipart == null && instance != null) {
      MultipartConfig annotation = instance.getClass().getAnnotation(MultipartConfig.class);
      multipart = annotation == null ? null : new MultipartConfigElement(annotation);
    }
    if (multipart == null && app.parsesAnyMultipart) {
      return new MultipartConfigElement("", app.limits.formBytes(), app.limits.formBytes(), app.limits.formBytes());
    }
    return multipart;
  }

  /** Runs once the mappings are final, so that every one of them is covered. */
  void readSecurityAnnotation() {
    if (security == null && !builtIn && (app.instances.readsAnnotations || !isDeclared)) {
      try {
        ServletSecurity annotation = type().getAnnotation(ServletSecurity.class);
        security = annotation == null ? null : new ServletSecurityElement(annotation);
        DeclareRoles roles = type().getAnnotation(DeclareRoles.class);
        app.constraints.declaredRoles.addAll(roles == null ? List.of() : List.of(roles.value()));
      } catch (ServletException unloadable) {
        app.host.error(this + " cannot serve", unloadable);
      }
    }
    if (security != null) {
      app.constraints.add(getMappings(), security);
    }
  }

  private void checkAvailable() throws UnavailableException {
    long left = unavailableUntil - System.currentTimeMillis();
    if (left > 0) {
      throw unavailableUntil == FOREVER ? new Unavailable() : new Unavailable((int) (left / 1000 + 1));
    }
    unavailableUntil = 0;
  }

  @Override
  public Set<String> addMapping(String... patterns) {
    app.lifecycle.checkConfigurable();
    checkNotEmpty(patterns);
    return app.servletMap.add(this, patterns);
  }

  @Override
  public Collection<String> getMappings() {
    return app.servletMap.patternsOf(this);
  }

  @Override
  public void setLoadOnStartup(int order) {
    app.lifecycle.checkConfigurable();
    loadOnStartup = order;
  }

  @Override
  public Set<String> setServletSecurity(ServletSecurityElement element) {
    app.lifecycle.checkConfigurable();
    security = required(element);
    return app.constraints.alreadyConstrained(getMappings());
  }

  @Override
  public void setMultipartConfig(MultipartConfigElement config) {
    app.lifecycle.checkConfigurable();
    multipart = required(config);
  }

  @Override
  public void setRunAsRole(String role) {
    app.lifecycle.checkConfigurable();
    runAsRole = required(role);
  }

  @Override
  public String getRunAsRole() {
    return runAsRole;
  }

  @Override
  public String getServletName() {
    return getName();
  }

  @Override
  public String toString() {
    return "the servlet " + getName() + " (" + getClassName() + ")";
  }

  private static <V> V required(V value) {
    if (value == null) {
      throw new IllegalArgumentException("The setting must not be null");
    }
    return value;
  }

  /** A servlet has been taken out of service, and that has been logged. */
  static final class Unavailable extends UnavailableException {
    private static final long serialVersionUID = 1;

    Unavailable() {
      super("The servlet is out of service");
    }

    Unavailable(int seconds) {
      super("The servlet is out of service for now", seconds);
    }
  }
}
