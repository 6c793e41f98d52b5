package insula.servlet.tomcat;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Cross-origin requests (Fetch, 3.2). One that is not allowed is answered with 403, and never reaches the app. */
@SuppressWarnings("serial")
public final class Cors extends StandIn {
  private static final String WANTED_METHOD = "Access-Control-Request-Method";
  private static final String WANTED_HEADERS = "Access-Control-Request-Headers";

  private List<String> origins;
  private List<String> methods;
  private List<String> headers;
  private List<String> exposed;
  private boolean takesCredentials;
  private int preflightSeconds;

  @Override
  void configure(Settings settings) {
    origins = settings.list("cors.allowed.origins", "");
    methods = settings.list("cors.allowed.methods", "GET,POST,HEAD,OPTIONS");
    headers = namesIn(settings.text(
        "cors.allowed.headers", "Origin,Accept,X-Requested-With,Content-Type," + WANTED_METHOD + "," + WANTED_HEADERS));
    exposed = settings.list("cors.exposed.headers", "");
    takesCredentials = settings.flag("cors.support.credentials", false);
    preflightSeconds = settings.number("cors.preflight.maxage", 1800);
    if (takesCredentials && isOpenToAll()) {
      throw new IllegalArgumentException("cors.support.credentials cannot be true if cors.allowed.origins is *");
    }
  }

  @Override
  protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String origin = request.getHeader("Origin");
    boolean isForeign = origin != null && !origin.equalsIgnoreCase(ownOrigin(request));
    boolean isPreflight =
        isForeign && request.getMethod().equals("OPTIONS") && request.getHeader(WANTED_METHOD) != null;
    if (isForeign && !isAllowed(request, origin, isPreflight)) {
      response.setStatus(HttpServletResponse.SC_FORBIDDEN);
      return;
    }
    describe(request, origin, response);
    if (!isPreflight) {
      chain.doFilter(request, response);
    }
  }

  private boolean isOpenToAll() {
    return origins.equals(List.of("*"));
  }

  private boolean isAllowed(HttpServletRequest request, String origin, boolean isPreflight) {
    String method = isPreflight ? request.getHeader(WANTED_METHOD) : request.getMethod();
    return (isOpenToAll() || origins.contains(origin)) && methods.contains(method)
        && (!isPreflight || headers.containsAll(namesIn(Objects.toString(request.getHeader(WANTED_HEADERS), ""))));
  }

  private void describe(HttpServletRequest request, String origin, HttpServletResponse response) {
    if (!isOpenToAll()) {
      response.addHeader("Vary", "Origin");
    }
    response.addHeader("Access-Control-Allow-Origin", isOpenToAll() ? "*" : origin);
    response.addHeader("Access-Control-Allow-Credentials", takesCredentials ? "true" : null);
    addList(response, "Access-Control-Expose-Headers", exposed);
    if (request.getMethod().equals("OPTIONS")) {
      addList(response, "Vary", List.of(WANTED_METHOD, WANTED_HEADERS));
      response.addHeader("Access-Control-Max-Age", preflightSeconds > 0 ? Integer.toString(preflightSeconds) : null);
      addList(response, "Access-Control-Allow-Methods", methods);
      addList(response, "Access-Control-Allow-Headers", headers);
    }
  }

  private static void addList(HttpServletResponse response, String name, List<String> items) {
    response.addHeader(name, items.isEmpty() ? null : String.join(",", items));
  }

  private static List<String> namesIn(String list) {
    return Settings.items(list.toLowerCase(Locale.ROOT));
  }

  private static String ownOrigin(HttpServletRequest request) {
    int port = request.getServerPort();
    return request.getScheme() + "://" + request.getServerName()
        + (port == (request.isSecure() ? 443 : 80) ? "" : ":" + port);
  }
}
