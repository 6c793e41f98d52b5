package insula.servlet;

import insula.servlet.http.Limits;
import insula.servlet.http.Urls;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.io.UnsupportedEncodingException;
import java.util.HashMap;
import java.util.Map;

/** Hands a request to another path or servlet (Servlet 6.1, 9). Error pages and asynchronous dispatch use it too. */
public final class Dispatcher implements RequestDispatcher {
  private static final String FORWARD = "jakarta.servlet.forward.";
  private static final String INCLUDE = "jakarta.servlet.include.";

  private final ManagedServlet servlet;
  // All null for a dispatcher by name.
  private final Route route;
  private final String uri;
  private final String query;

  Dispatcher(ManagedServlet servlet) {
    this(servlet, null, null, null);
  }

  private Dispatcher(ManagedServlet servlet, Route route, String uri, String query) {
    this.servlet = servlet;
    this.route = route;
    this.uri = uri;
    this.query = query;
  }

  /** {@code link} is an encoded path within the app and an optional query. Null if it leads outside. */
  static Dispatcher forPath(WebApp app, String link) {
    int fragment = link.indexOf('#');
    String target = fragment < 0 || link.lastIndexOf('?', fragment) >= 0 ? link : link.substring(0, fragment);
    int mark = target.indexOf('?');
    String given = mark < 0 ? target : target.substring(0, mark);
    String normalized = Urls.normalize(given.isEmpty() ? "/" : given.replace('\\', '/'));
    String path = normalized == null ? null : Urls.decodePath(normalized);
    if (path == null) {
      return null;
    }
    Route route = app.servletMap.route(path);
    return new Dispatcher(
        route.servlet, route, app.contextPath + normalized, mark < 0 ? null : target.substring(mark + 1));
  }

  @Override
  public void forward(ServletRequest request, ServletResponse response) throws ServletException, IOException {
    if (response.isCommitted()) {
      throw new IllegalStateException("Cannot forward after the response has been committed");
    }
    response.resetBuffer();
    Call call = callOf(request);
    run(call, DispatcherType.FORWARD, request, response);
    if (!call.isAsyncStarted()) {
      close(response);
    }
  }

  @Override
  public void include(ServletRequest request, ServletResponse response) throws ServletException, IOException {
    Call call = callOf(request);
    call.response.includes++;
    try {
      run(call, DispatcherType.INCLUDE, request, response);
    } finally {
      call.response.includes--;
    }
  }

  void run(Call call, DispatcherType type, ServletRequest request, ServletResponse response)
      throws ServletException, IOException {
    Dispatch outer = call.request.dispatch;
    if (outer.depth >= Limits.DISPATCH_DEPTH) {
      throw new ServletException(
          "More than " + Limits.DISPATCH_DEPTH + " dispatches within each other, the last to " + servlet);
    }
    Dispatch inner = call.request.dispatch = enter(type, outer, call.app.contextPath);
    if (type == DispatcherType.ASYNC) {
      call.lastByContainer = inner;
    }
    try {
      new Chain(call, inner).doFilter(request, response);
    } finally {
      call.request.dispatch = call.lastByContainer == inner ? inner : outer;
    }
  }

  /** The attributes of 9.3.1, 9.4.2 and 9.7.2, which differ only in their prefix. */
  static void describe(
      Map<String, Object> into, String prefix, String contextPath, Route route, String uri, String query) {
    into.put(prefix + "request_uri", uri);
    into.put(prefix + "context_path", contextPath);
    into.put(prefix + "servlet_path", route.servletPath());
    into.put(prefix + "path_info", route.pathInfo());
    into.put(prefix + "query_string", query);
    into.put(prefix + "mapping", route);
  }

  private Dispatch enter(DispatcherType type, Dispatch outer, String contextPath) {
    Dispatch inner = new Dispatch(type, outer);
    inner.servlet = servlet;
    inner.byName = route == null;
    if (inner.byName) {
      inner.attributes = outer.attributes;
      return inner;
    }
    inner.path = route.path;
    inner.addedQuery = query;
    inner.attributes = new HashMap<>();
    if (outer.attributes != null) {
      for (Map.Entry<String, Object> entry : outer.attributes.entrySet()) {
        if (entry.getKey().startsWith(FORWARD)) {
          inner.attributes.put(entry.getKey(), entry.getValue());
        }
      }
    }
    if (type == DispatcherType.INCLUDE) {
      describe(inner.attributes, INCLUDE, contextPath, route, uri, query);
      return inner;
    }
    if (type != DispatcherType.ASYNC && inner.attributes.isEmpty()) {
      describe(inner.attributes, FORWARD, contextPath, outer.route, outer.uri, outer.query);
    }
    inner.route = route;
    inner.uri = uri;
    inner.query = query != null ? query : outer.query;
    return inner;
  }

  /** Through the app's wrappers, which may hold the output back. Many of them stand in for the writer alone. */
  private static void close(ServletResponse response) throws IOException {
    if (response instanceof Response own) {
      own.body.close();
      return;
    }
    try {
      response.getWriter().close();
    } catch (IllegalStateException | UnsupportedEncodingException streamInUse) {
      response.getOutputStream().close();
    }
  }

  private static Call callOf(ServletRequest request) throws ServletException {
    while (request instanceof ServletRequestWrapper wrapper) {
      request = wrapper.getRequest();
    }
    if (request instanceof Request own) {
      return own.call;
    } else if (request.getAttribute(Request.CALL) instanceof Call behindProxy) {
      return behindProxy;
    }
    throw new ServletException("A dispatcher takes the container's request, or one that delegates to it");
  }
}
