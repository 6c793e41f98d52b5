package insula.servlet;

import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.ServletException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Starts an app in the order of Servlet 6.1, 10.12, and stops as much of it as has started. */
final class Lifecycle {
  private enum Phase { INITIALIZERS, LISTENERS, CONFIGURED }

  private record Initialized(ServletContextListener listener, ServletContextEvent event) {}

  /** Each initializer's class, and the classes that it handles. */
  final Map<String, String[]> initializers = new LinkedHashMap<>();
  final List<String> declaredListeners = new ArrayList<>();
  /** Null if nobody has said. */
  Boolean toleratesFailedServlets;

  private final WebApp app;
  private final List<Initialized> initialized = new ArrayList<>();
  private volatile Phase phase = Phase.INITIALIZERS;
  private String starting;

  Lifecycle(WebApp app) {
    this.app = app;
  }

  boolean runsInitializers() {
    return phase == Phase.INITIALIZERS;
  }

  void checkConfigurable() {
    if (phase == Phase.CONFIGURED) {
      throw new IllegalStateException("The servlet context has been initialized and can no longer be configured");
    }
  }

  /** Null, or what failed and why. */
  String start() {
    try {
      runInitializers();
      phase = Phase.LISTENERS;
      startListeners();
      phase = Phase.CONFIGURED;
      startComponents();
      app.sessions.store.open();
      return null;
    } catch (Throwable failure) {
      app.host.error(starting + " failed to start", failure);
      Throwable root = rootCause(failure);
      // Without a message, only its place says anything.
      String place =
          root.getMessage() == null && root.getStackTrace().length > 0 ? " at " + root.getStackTrace()[0] : "";
      return starting + " threw " + failure + (root == failure ? "" : ", caused by " + root) + place;
    }
  }

  void stop() {
    for (Call call : app.suspended.values()) {
      call.abandon();
    }
    app.sessions.store.close();
    app.components.destroyAll();
    app.sessions.endAll();
    for (int i = initialized.size() - 1; i >= 0; i--) {
      try {
        initialized.get(i).listener.contextDestroyed(initialized.get(i).event);
      } catch (Throwable failure) {
        app.host.error("the listener " + initialized.get(i).listener.getClass().getName() + " failed to stop", failure);
      }
    }
    app.instances.destroyRemaining();
    app.services.close();
  }

  private void runInitializers() throws Exception {
    for (Map.Entry<String, String[]> entry : initializers.entrySet()) {
      starting = "the initializer " + entry.getKey();
      Class<? extends ServletContainerInitializer> type =
          app.components.load(entry.getKey(), ServletContainerInitializer.class);
      Instances.construct(type).onStartup(loadHandled(entry.getValue()), app.context);
    }
    initializers.clear();
  }

  /** Those that need an absent library are left out (8.2.4). */
  private Set<Class<?>> loadHandled(String[] names) {
    Set<Class<?>> classes = new LinkedHashSet<>();
    for (String name : names) {
      try {
        classes.add(Class.forName(name, false, app.loader));
      } catch (ClassNotFoundException | LinkageError unloadable) {
        app.host.log(Host.Level.INFO, starting + " is not given " + name + ": " + unloadable);
      }
    }
    return classes.isEmpty() ? null : classes;
  }

  private void startListeners() throws Exception {
    for (int i = 0; i < declaredListeners.size(); i++) {
      starting = "the listener " + declaredListeners.get(i);
      app.listeners.addDeclared(app.instances.create(app.components.load(declaredListeners.get(i), Object.class)));
    }
    ServletContext restricted = null;
    for (int i = 0; i < app.listeners.context.size(); i++) {
      ServletContextListener listener = app.listeners.context.get(i);
      starting = "the listener " + listener.getClass().getName();
      if (restricted == null && !app.listeners.context.isDeclared(i)) {
        restricted = RestrictedContext.of(app.context); // the declared ones come first
      }
      ServletContextEvent event = new ServletContextEvent(restricted == null ? app.context : restricted);
      listener.contextInitialized(event);
      initialized.add(new Initialized(listener, event));
    }
  }

  private void startComponents() throws Exception {
    for (ManagedServlet servlet : app.components.servlets.values()) {
      starting = servlet.toString();
      servlet.readSecurityAnnotation();
    }
    if (app.constraints.needsUsers() && app.users.isEmpty()) {
      app.host.log(Host.Level.WARNING, "the configuration gives it no users, so what needs a role is closed to all");
    }
    for (ManagedFilter filter : app.components.filters.values()) {
      starting = filter.toString();
      filter.start();
    }
    for (ManagedServlet servlet : app.components.inStartupOrder()) {
      starting = servlet.toString();
      startServlet(servlet);
    }
  }

  /** One whose failure is tolerated is tried again at each of its requests. */
  private void startServlet(ManagedServlet servlet) throws ServletException {
    try {
      servlet.instance();
    } catch (ServletException | RuntimeException | LinkageError failure) {
      if (!Boolean.TRUE.equals(toleratesFailedServlets)) {
        app.host.log(Host.Level.INFO, "with servlet_failure: tolerate, the app would start without " + servlet);
        throw failure;
      }
      app.host.error(servlet + " failed to start, and the app starts without it", failure);
    }
  }

  private static Throwable rootCause(Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    while (failure.getCause() != null && seen.add(failure)) {
      failure = failure.getCause();
    }
    return failure;
  }
}
