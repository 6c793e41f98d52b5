package insula.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.http.Cookies;
import insula.servlet.http.HttpDate;
import insula.servlet.http.Parameters;
import insula.servlet.http.RequestFields;
import insula.servlet.http.Syntax;
import insula.servlet.http.TlsFacts;
import insula.servlet.http.Urls;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletConnection;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpUpgradeHandler;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UnsupportedEncodingException;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Servlet 6.1, 3. It starts as the text of the head; each other part is made when the app first asks for it. */
public final class Request implements HttpServletRequest {
  /** A hidden attribute. It finds the call behind the proxies that Jersey, Spring and CDI inject for a request. */
  static final String CALL = "insula.servlet.call";

  final Call call;
  /** The client's own request, and the dispatch that is running. */
  final Dispatch original;
  Dispatch dispatch;
  /** The client's, but GET while an error page runs. */
  String method;

  private final String head;
  private RequestFields fields;
  private long contentLength;
  private Identity identity;
  private Map<String, Object> attributes;
  private RequestBody body;
  private SessionLink sessionLink;
  private List<Cookie> cookies;
  private String encoding;
  private boolean isTlsDescribed;

  Request(Call call, String head, Route route, long contentLength) {
    this.call = call;
    this.head = head;
    this.contentLength = contentLength;
    int start = head.indexOf(' ') + 1;
    int end = head.indexOf(' ', start);
    method = head.startsWith("GET ") ? "GET" : head.substring(0, start - 1);
    fields = new RequestFields(head, end + " HTTP/1.1\r\n".length());
    String target = head.substring(start, end);
    int mark = target.indexOf('?');
    dispatch = original = mark < 0 ? new Dispatch(route, target, null)
                                   : new Dispatch(route, target.substring(0, mark), target.substring(mark + 1));
  }

  /** Changing it tells no listener, and a null value is an absent one. Async apps use it from several threads. */
  Map<String, Object> attributes() {
    return attributes != null ? attributes : (attributes = Collections.synchronizedMap(new HashMap<>()));
  }

  SessionLink sessionLink() {
    return sessionLink != null ? sessionLink : (sessionLink = new SessionLink(call));
  }

  Identity identity() {
    return identity != null ? identity : (identity = new Identity(call));
  }

  void saveSession() {
    if (sessionLink != null) {
      sessionLink.save();
    }
  }

  /** Makes it the request that was interrupted by a login. */
  void replay(String method, String contentType, byte[] content) {
    this.method = method;
    contentLength = content.length;
    body = new RequestBody(call, content);
    original.parameters = null;
    fields = fields.with("Content-Length", Integer.toString(content.length)).with("Content-Type", contentType);
  }

  List<Cookie> cookies() {
    return cookies != null ? cookies : (cookies = Cookies.parse(fields.all("Cookie")));
  }

  void describeForAsyncDispatch() {
    Dispatcher.describe(
        attributes(), "jakarta.servlet.async.", getContextPath(), original.route, original.uri, original.query);
  }

  void release() {
    if (body != null) {
      body.deleteParts();
    }
    if (sessionLink != null) {
      sessionLink.release();
    }
  }

  RequestBody body() {
    return body != null ? body : (body = new RequestBody(call, contentLength));
  }

  // --- The request line ---

  @Override
  public String getMethod() {
    return method;
  }

  @Override
  public String getProtocol() {
    return head.startsWith("1.0\r", head.indexOf('\r') - 3) ? "HTTP/1.0" : "HTTP/1.1";
  }

  @Override
  public String getRequestURI() {
    return dispatch.uri;
  }

  @Override
  public StringBuffer getRequestURL() {
    int port = getServerPort();
    return new StringBuffer(
        getScheme() + "://" + getServerName() + (port == defaultPort() ? "" : ":" + port) + getRequestURI());
  }

  @Override
  public String getQueryString() {
    return dispatch.query;
  }

  /** As the client spelled it, escapes and path parameters included: frameworks cut it off the URI. */
  @Override
  public String getContextPath() {
    String plain = call.app.contextPath;
    String uri = dispatch.uri;
    if (uri.startsWith(plain) && uri.startsWith("/", plain.length())) {
      return plain;
    }
    for (int end = 0; (end = uri.indexOf('/', end + 1)) > 0;) {
      if (plain.equals(Urls.decodePath(uri.substring(0, end)))) {
        return uri.substring(0, end);
      }
    }
    return plain;
  }

  @Override
  public String getServletPath() {
    return dispatch.route.servletPath();
  }

  @Override
  public String getPathInfo() {
    return dispatch.route.pathInfo();
  }

  @Override
  public String getPathTranslated() {
    return getServletContext().getRealPath(getPathInfo());
  }

  @Override
  public HttpServletMapping getHttpServletMapping() {
    return dispatch.route;
  }

  // --- Headers ---

  @Override
  public String getHeader(String name) {
    return name == null ? null : fields.first(name);
  }

  @Override
  public Enumeration<String> getHeaders(String name) {
    return Collections.enumeration(fields.all(name));
  }

  @Override
  public Enumeration<String> getHeaderNames() {
    return Collections.enumeration(fields.names());
  }

  @Override
  public int getIntHeader(String name) {
    String value = getHeader(name);
    return value == null ? -1 : Integer.parseInt(value);
  }

  @Override
  public long getDateHeader(String name) {
    String value = getHeader(name);
    return value == null ? -1 : HttpDate.parse(value);
  }

  @Override
  public Cookie[] getCookies() {
    return cookies().isEmpty() ? null : cookies.toArray(new Cookie[cookies.size()]);
  }

  @Override
  public Locale getLocale() {
    return getLocales().nextElement();
  }

  @Override
  public Enumeration<Locale> getLocales() {
    List<Locale> locales = Syntax.locales(fields.all("Accept-Language"));
    return Collections.enumeration(locales.isEmpty() ? List.of(Locale.getDefault()) : locales);
  }

  @Override
  public boolean isTrailerFieldsReady() {
    return contentLength >= 0 || call.exchange.bodyFinished();
  }

  @Override
  public Map<String, String> getTrailerFields() {
    if (!isTrailerFieldsReady()) {
      throw new IllegalStateException("The trailer fields come after the body, which has not been read");
    }
    RequestFields trailers = call.exchange.trailers();
    Map<String, String> map = new HashMap<>();
    for (String name : trailers.names()) {
      map.put(name, String.join(",", trailers.all(name)));
    }
    return map;
  }

  // --- The body ---

  @Override
  public String getContentType() {
    return fields.first("Content-Type");
  }

  @Override
  public int getContentLength() {
    return contentLength > Integer.MAX_VALUE ? -1 : (int) getContentLengthLong();
  }

  @Override
  public long getContentLengthLong() {
    return contentLength == 0 && fields.first("Content-Length") == null ? -1 : contentLength;
  }

  @Override
  public String getCharacterEncoding() {
    String given = encoding != null ? encoding : Syntax.parameter(getContentType(), "charset");
    return given != null && !given.isEmpty() ? given : getServletContext().getRequestCharacterEncoding();
  }

  @Override
  public void setCharacterEncoding(String name) throws UnsupportedEncodingException {
    if (body == null || !body.hasReader()) {
      if (name != null) {
        Syntax.charset(name);
      }
      encoding = name;
    }
  }

  @Override
  public ServletInputStream getInputStream() {
    return body().asStream();
  }

  @Override
  public BufferedReader getReader() throws IOException {
    return body().asReader();
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    return new ArrayList<>(body().parts());
  }

  @Override
  public Part getPart(String name) throws IOException, ServletException {
    for (Part part : getParts()) {
      if (part.getName().equals(name)) {
        return part;
      }
    }
    return null;
  }

  // --- Parameters ---

  @Override
  public String getParameter(String name) {
    String[] values = getParameterValues(name);
    return values == null ? null : values[0];
  }

  @Override
  public String[] getParameterValues(String name) {
    return getParameterMap().get(name);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    Dispatch owner = dispatch;
    while (owner.addedQuery == null && owner != original) {
      owner = owner.outer;
    }
    if (owner == original && owner.query == null && contentLength == 0) {
      return Collections.emptyMap();
    } else if (owner.parameters == null) {
      owner.parameters = collectParameters(owner);
    }
    return owner.parameters;
  }

  private Map<String, String[]> collectParameters(Dispatch innermost) {
    Parameters parameters = new Parameters(call.app.limits.parameters());
    for (Dispatch each = innermost; each != null; each = each.outer) {
      String query = each == original ? each.query : each.addedQuery;
      if (query != null) {
        // Pages include "a.jsp?width=100%", for which the client is not to blame.
        parameters.addEncoded(each == original ? query : Parameters.escapeStrayPercents(query), UTF_8);
      }
    }
    if (contentLength != 0) {
      parameters.addAll(body().form());
    }
    return parameters.toMap();
  }

  // --- Attributes ---

  @Override
  public Object getAttribute(String name) {
    if (CALL.equals(name)) {
      return call;
    }
    Map<String, Object> holder = holderOf(name);
    return holder == null ? null : holder.get(name);
  }

  @Override
  public Enumeration<String> getAttributeNames() {
    describeTls();
    Map<String, Object> all = new HashMap<>();
    synchronized (attributes()) {
      all.putAll(attributes);
    }
    if (dispatch.attributes != null) {
      all.putAll(dispatch.attributes);
    }
    all.values().removeAll(Collections.singleton(null));
    return Collections.enumeration(all.keySet());
  }

  @Override
  public void setAttribute(String name, Object value) {
    attributes();
    Map<String, Object> holder = holderOf(Objects.requireNonNull(name));
    Object old = value == null ? holder.remove(name) : holder.put(name, value);
    call.app.listeners.requestAttributeChanged(this, name, old, value);
  }

  @Override
  public void removeAttribute(String name) {
    setAttribute(name, null);
  }

  private Map<String, Object> holderOf(String name) {
    if (isSecure() && name != null && name.startsWith(TlsFacts.ATTRIBUTE_PREFIX)) {
      describeTls();
    }
    Map<String, Object> ofDispatch = dispatch.attributes;
    return ofDispatch != null && ofDispatch.containsKey(name) ? ofDispatch : attributes;
  }

  private void describeTls() {
    synchronized (attributes()) {
      TlsFacts tls = isSecure() && !isTlsDescribed ? call.exchange.tls() : null;
      isTlsDescribed = true;
      if (tls != null) {
        tls.describe(attributes);
      }
    }
  }

  // --- The connection ---

  @Override
  public String getScheme() {
    return isSecure() ? "https" : "http";
  }

  @Override
  public boolean isSecure() {
    return call.exchange.isSecure;
  }

  private int defaultPort() {
    return isSecure() ? 443 : 80;
  }

  @Override
  public String getServerName() {
    String host = fields.first("Host");
    return host == null || host.isEmpty() ? getLocalName() : host.substring(0, endOfHostName(host));
  }

  @Override
  public int getServerPort() {
    String host = fields.first("Host");
    if (host == null || host.isEmpty()) {
      return getLocalPort();
    }
    int start = endOfHostName(host) + 1;
    try {
      return start >= host.length() ? defaultPort() : Integer.parseInt(host.substring(start));
    } catch (NumberFormatException malformed) {
      return getLocalPort();
    }
  }

  private static int endOfHostName(String host) {
    int colon = host.lastIndexOf(':');
    return colon > host.lastIndexOf(']') ? colon : host.length();
  }

  @Override
  public String getRemoteAddr() {
    return call.exchange.ip(true);
  }

  @Override
  public String getRemoteHost() {
    return getRemoteAddr();
  }

  @Override
  public int getRemotePort() {
    return call.exchange.port(true);
  }

  @Override
  public String getLocalAddr() {
    return call.exchange.ip(false);
  }

  @Override
  public String getLocalName() {
    return getLocalAddr();
  }

  @Override
  public int getLocalPort() {
    return call.exchange.port(false);
  }

  @Override
  public String getRequestId() {
    return Long.toString(call.exchange.id);
  }

  @Override
  public String getProtocolRequestId() {
    return "";
  }

  @Override
  public ServletConnection getServletConnection() {
    return new Connection(
        Long.toString(call.exchange.connectionId()), getProtocol().toLowerCase(Locale.ROOT), "", isSecure());
  }

  public record Connection(String getConnectionId, String getProtocol, String getProtocolConnectionId, boolean isSecure)
      implements ServletConnection {}

  @Override
  public <T extends HttpUpgradeHandler> T upgrade(Class<T> type) throws ServletException {
    T handler = call.app.instances.create(type);
    call.upgrade = new Upgrade(call, handler);
    call.response.setStatus(HttpServletResponse.SC_SWITCHING_PROTOCOLS);
    return handler;
  }

  // --- Dispatch ---

  @Override
  public ServletContext getServletContext() {
    return call.app.context;
  }

  @Override
  public DispatcherType getDispatcherType() {
    return dispatch.type;
  }

  @Override
  public RequestDispatcher getRequestDispatcher(String path) {
    if (path == null) {
      return null;
    }
    return Dispatcher.forPath(
        call.app, path.startsWith("/") ? path : Urls.beside(Urls.encodePath(dispatch.path), path));
  }

  @Override
  public AsyncContext startAsync() {
    return call.startAsync(this, call.response, false);
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
    return call.startAsync(request, response, true);
  }

  @Override
  public boolean isAsyncStarted() {
    return call.isAsyncStarted();
  }

  @Override
  public boolean isAsyncSupported() {
    return call.forbidsAsync == null;
  }

  @Override
  public AsyncContext getAsyncContext() {
    if (call.async == null) {
      throw new IllegalStateException("Asynchronous processing has not been started");
    }
    return call.async;
  }

  // --- The session ---

  @Override
  public HttpSession getSession() {
    return getSession(true);
  }

  @Override
  public HttpSession getSession(boolean create) {
    return sessionLink().session(create);
  }

  @Override
  public String changeSessionId() {
    return sessionLink().changeId();
  }

  @Override
  public String getRequestedSessionId() {
    return sessionLink().requestedId;
  }

  @Override
  public boolean isRequestedSessionIdValid() {
    return sessionLink().isRequestedIdValid();
  }

  @Override
  public boolean isRequestedSessionIdFromCookie() {
    return sessionLink().fromCookie;
  }

  @Override
  public boolean isRequestedSessionIdFromURL() {
    return getRequestedSessionId() != null && !isRequestedSessionIdFromCookie();
  }

  // --- The user ---

  @Override
  public String getAuthType() {
    return identity().user == null ? null : call.app.login == null ? "NONE" : call.app.login.type();
  }

  @Override
  public String getRemoteUser() {
    return identity().user == null ? null : identity.user.name.getName();
  }

  @Override
  public Principal getUserPrincipal() {
    return identity().user == null ? null : identity.user.name;
  }

  @Override
  public boolean isUserInRole(String role) {
    return identity().isInRole(role);
  }

  @Override
  public boolean authenticate(HttpServletResponse response) throws IOException, ServletException {
    return identity().authenticate(response);
  }

  @Override
  public void login(String user, String password) throws ServletException {
    if (identity().user != null) {
      throw new ServletException("The client is already logged in");
    } else if (!identity.logIn(user, password)) {
      throw new ServletException("The name or the password is wrong");
    }
  }

  @Override
  public void logout() {
    identity().logOut();
  }
}
