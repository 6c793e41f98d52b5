package insula.websocket;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import jakarta.websocket.server.HandshakeRequest;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.glassfish.tyrus.core.RequestContext;
import org.glassfish.tyrus.core.TyrusUpgradeResponse;
import org.glassfish.tyrus.spi.WebSocketEngine;
import org.glassfish.tyrus.spi.WebSocketEngine.UpgradeInfo;
import org.glassfish.tyrus.spi.WebSocketEngine.UpgradeStatus;

/** An opening handshake (RFC 6455, 4.2), carried from the Servlet API to Tyrus and back. */
record Handshake(HttpServletRequest request, Map<String, String> pathParameters) {
  private static final String EXTENSIONS = HandshakeRequest.SEC_WEBSOCKET_EXTENSIONS;

  /** The canonical path, which is the one that the app's security constraints were held against. */
  static String pathOf(HttpServletRequest request) {
    return request.getServletContext().getContextPath() + request.getServletPath()
        + Objects.toString(request.getPathInfo(), "");
  }

  /** False, with nothing answered, if none of {@code endpoints} has the path. */
  boolean answer(WebSocketEngine endpoints, Container container, HttpServletResponse response)
      throws IOException, ServletException {
    TyrusUpgradeResponse answer = new TyrusUpgradeResponse();
    RequestContext context = forTyrus();
    Map<String, List<String>> unmatched = new HashMap<>(context.getParameterMap());
    UpgradeInfo upgrade = endpoints.upgrade(context, answer);
    if (upgrade.getStatus() == UpgradeStatus.NOT_APPLICABLE) {
      return false;
    }
    // An app's configurator may have agreed to the client's offer itself, and then nothing would inflate.
    answer.getHeaders()
        .getOrDefault(EXTENSIONS, new ArrayList<>())
        .removeIf(agreed -> agreed.startsWith(Deflate.NAME) && !agreed.contains(Deflate.NO_HISTORY));
    answer.getHeaders().forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
    if (answer.getStatus() != HttpServletResponse.SC_SWITCHING_PROTOCOLS) {
      // Tyrus calls a malformed handshake an error of the server's.
      response.sendError(answer.getStatus() == 500 ? HttpServletResponse.SC_BAD_REQUEST : answer.getStatus());
      return true;
    }
    response.setStatus(answer.getStatus());
    HttpSession login = request.getUserPrincipal() == null ? null : request.getSession(false);
    request.upgrade(Socket.class).prepare(upgrade, allPathParameters(unmatched, context), container, login);
    return true;
  }

  /** Tyrus puts what a template has matched among the query's parameters, each in a new list. */
  private Map<String, String> allPathParameters(Map<String, List<String>> unmatched, RequestContext matched) {
    Map<String, String> all = new HashMap<>(pathParameters);
    matched.getParameterMap().forEach((name, values) -> {
      if (values != unmatched.get(name)) {
        all.put(name, values.get(0));
      }
    });
    return Collections.unmodifiableMap(all);
  }

  private RequestContext forTyrus() throws ServletException {
    Map<String, String[]> parameters = new HashMap<>(request.getParameterMap());
    pathParameters.forEach((name, value) -> parameters.put(name, new String[] {value}));
    RequestContext context = RequestContext.Builder.create()
                                 .requestURI(uri())
                                 .queryString(escapedQuery())
                                 .parameterMap(parameters)
                                 .httpSession(request.getSession(false))
                                 .userPrincipal(request.getUserPrincipal())
                                 .isUserInRoleDelegate(request::isUserInRole)
                                 .secure(request.isSecure())
                                 .remoteAddr(request.getRemoteAddr())
                                 .serverAddr(request.getServerName())
                                 .serverPort(request.getServerPort())
                                 .tyrusProperties(new HashMap<>())
                                 .build();
    for (String name : Collections.list(request.getHeaderNames())) {
      boolean isList =
          name.equalsIgnoreCase(HandshakeRequest.SEC_WEBSOCKET_PROTOCOL) || name.equalsIgnoreCase(EXTENSIONS);
      List<String> values = new ArrayList<>();
      for (String value : Collections.list(request.getHeaders(name))) {
        values.addAll(isList ? List.of(value.split("\\s*,\\s*")) : List.of(value));
      }
      context.getHeaders().put(name, name.equalsIgnoreCase(EXTENSIONS) ? acceptable(values) : values);
    }
    return context;
  }

  /** Tyrus does not let an extension decline an offer. */
  private static List<String> acceptable(List<String> offers) {
    return offers.stream().filter(offer -> !offer.startsWith(Deflate.NAME) || Deflate.canAccept(offer)).toList();
  }

  private URI uri() throws ServletException {
    try {
      return new URI(null, null, pathOf(request), null);
    } catch (URISyntaxException malformed) {
      throw new ServletException(malformed);
    }
  }

  /** Browsers leave characters such as | and { in a query, and Tyrus makes a URI of it. */
  private String escapedQuery() {
    String query = request.getQueryString();
    if (query == null) {
      return null;
    }
    StringBuilder escaped = new StringBuilder();
    query.chars().forEach(c -> escaped.append("\"<>\\^`{|}".indexOf(c) < 0 ? (char) c : String.format("%%%02X", c)));
    return escaped.toString();
  }
}
