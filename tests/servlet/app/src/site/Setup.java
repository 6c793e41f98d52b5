package site;

import jakarta.annotation.security.DeclareRoles;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.HttpConstraint;
import jakarta.servlet.annotation.HttpMethodConstraint;
import jakarta.servlet.annotation.ServletSecurity;
import jakarta.servlet.annotation.WebListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionListener;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** Configures the app by code, as frameworks do, and keeps a record of the container's callbacks. */
@WebListener
public class Setup implements ServletContainerInitializer, ServletContextListener, HttpSessionListener {
  static final List<String> EVENTS = new CopyOnWriteArrayList<>();

  @DeclareRoles("guest")
  @ServletSecurity(@HttpConstraint(rolesAllowed = "staff"))
  @SuppressWarnings("serial")
  public static class Guarded extends Echo {}

  @ServletSecurity(httpMethodConstraints = @HttpMethodConstraint(value = "GET", rolesAllowed = "staff"))
  @SuppressWarnings("serial")
  public static class HalfGuarded extends Echo {}

  /** It is not declared, so it may look but not configure. */
  static class Added implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
      try {
        event.getServletContext().setInitParameter("a", "b");
      } catch (UnsupportedOperationException refused) {
        ServletContext context = event.getServletContext();
        // Mojarra tells the two faces apart by equals, and fails at its end if it cannot.
        EVENTS.add(context.equals(context.getContext("/site")) ? "confused" : "restricted" + context.getContextPath());
      }
    }
  }

  static void note(ServletContext context, String event) {
    boolean own = Thread.currentThread().getContextClassLoader() == Setup.class.getClassLoader();
    EVENTS.add(own ? event : event + "-with-a-foreign-loader");
    context.log(context.getContextPath() + " saw " + EVENTS.get(EVENTS.size() - 1));
  }

  @Override
  public void onStartup(Set<Class<?>> types, ServletContext context) {
    note(context, "initializer");
    context.addListener(new Added());
    context.addFilter("counted", trail("counted")).addMappingForUrlPatterns(null, true, "/filtered.txt");
    context.addServlet("half", HalfGuarded.class).addMapping("/half-guarded");
    context.addServlet("guarded", Guarded.class).addMapping("/guarded");
    context.addFilter("named", trail("named")).addMappingForServletNames(null, true, "echo");
    context.addFilter("late", trail("late")).addMappingForUrlPatterns(null, true, "/echo/*");
    context.addFilter("early", trail("early")).addMappingForUrlPatterns(null, false, "/echo/*");
    FilterRegistration.Dynamic forwarded = context.addFilter("forwarded", trail("forwarded"));
    forwarded.setAsyncSupported(true);
    forwarded.addMappingForUrlPatterns(EnumSet.of(DispatcherType.FORWARD), true, "/*");
  }

  @Override
  public void contextInitialized(ServletContextEvent event) {
    if (Setup.class.getResource("/fail") != null) {
      throw new IllegalStateException("no start", new ArithmeticException("the root cause"));
    }
    note(event.getServletContext(), "listener");
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    note(event.getServletContext(), "listener-destroyed");
  }

  @Override
  public void sessionDestroyed(HttpSessionEvent event) {
    note(event.getSession().getServletContext(), "session-destroyed-" + event.getSession().getAttribute("visits"));
  }

  private static Filter trail(String name) {
    return (request, response, chain) -> {
      Object before = request.getAttribute("trail");
      request.setAttribute("trail", before == null ? name : before + " " + name);
      ((HttpServletResponse) response).setHeader("X-Request", request.getRequestId());
      chain.doFilter(request, response);
    };
  }
}
