package insula.servlet;

import insula.servlet.files.DefaultServlet;
import insula.servlet.tomcat.StandIn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An app's servlets and filters, by name. The maps change only while the app starts. */
final class Components {
  final Map<String, ManagedServlet> servlets = new LinkedHashMap<>();
  final Map<String, ManagedFilter> filters = new LinkedHashMap<>();
  /** Those whose init has returned, in that order. */
  final List<Component<?>> initialized = new CopyOnWriteArrayList<>();

  private final WebApp app;

  Components(WebApp app) {
    this.app = app;
  }

  void addBuiltIn() {
    ManagedServlet files = claimServlet("default");
    files.define(new DefaultServlet(app.root));
    files.setAsyncSupported(true);
    app.servletMap.offer(files, "/");
    ManagedServlet pages = claimServlet("jsp");
    pages.servesPages = true;
    definePages(pages);
    app.servletMap.offer(pages, "*.jsp");
    app.servletMap.offer(pages, "*.jspx");
    files.builtIn = pages.builtIn = true;
  }

  ManagedServlet declareServlet(String name) {
    ManagedServlet servlet = servlets.get(name);
    if (servlet == null) {
      servlets.put(name, servlet = new ManagedServlet(app, name));
    }
    return servlet;
  }

  /** The registration to define, or null if the app has a complete one of that name (4.4.1). */
  ManagedServlet claimServlet(String name) {
    checkNew(name);
    ManagedServlet servlet = declareServlet(name);
    return servlet.getClassName() == null || servlet.builtIn ? servlet : null;
  }

  ManagedFilter claimFilter(String name) {
    checkNew(name);
    ManagedFilter filter = filters.get(name);
    if (filter == null) {
      filters.put(name, filter = new ManagedFilter(app, name));
    }
    return filter.getClassName() == null ? filter : null;
  }

  /** Descriptors written for Tomcat name its built-in servlets, to give them parameters or further mappings. */
  void defineServlet(ManagedServlet servlet, String className) {
    if ("org.apache.catalina.servlets.DefaultServlet".equals(className)) {
      servlet.define(new DefaultServlet(app.root));
    } else if ("org.apache.jasper.servlet.JspServlet".equals(className)) {
      definePages(servlet);
    } else {
      servlet.define(className);
    }
  }

  /** A servlet that is one page. */
  void definePage(ManagedServlet servlet, String file) {
    definePages(servlet);
    servlet.setInitParameter("jspFile", file);
  }

  /** By name, so that Jasper is not loaded before the first page. */
  private static void definePages(ManagedServlet servlet) {
    servlet.define("insula.jsp.PageServlet");
  }

  List<ManagedServlet> inStartupOrder() {
    List<ManagedServlet> ordered = new ArrayList<>();
    for (ManagedServlet servlet : servlets.values()) {
      if (servlet.loadOnStartup >= 0) {
        int at = ordered.size();
        while (at > 0 && ordered.get(at - 1).loadOnStartup > servlet.loadOnStartup) {
          at--;
        }
        ordered.add(at, servlet);
      }
    }
    return ordered;
  }

  void destroyAll() {
    for (int i = initialized.size() - 1; i >= 0; i--) {
      Component<?> component = initialized.remove(i);
      try {
        component.destroy();
      } catch (Throwable failure) {
        app.host.error(component + " failed to stop", failure);
      }
    }
  }

  <T> Class<? extends T> load(String className, Class<T> kind) throws ClassNotFoundException {
    Class<?> type;
    try {
      type = Class.forName(className, false, app.loader);
    } catch (ClassNotFoundException absent) {
      if ((type = StandIn.forClass(className)) == null) {
        throw absent;
      }
    }
    if (!kind.isAssignableFrom(type)) {
      throw new ClassCastException(className + " is not a " + kind.getName());
    }
    return type.asSubclass(kind);
  }

  private void checkNew(String name) {
    app.lifecycle.checkConfigurable();
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A servlet or filter needs a name");
    }
  }
}
