package insula.servlet;

import jakarta.servlet.SessionCookieConfig;
import jakarta.servlet.http.Cookie;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** How an app wants its session cookie. It is HttpOnly unless the app says otherwise. */
public final class SessionCookie implements SessionCookieConfig {
  static final String USUAL_PATH_PARAMETER = ";jsessionid=";

  private final WebApp app;
  private final Map<String, String> attributes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private String name;

  SessionCookie(WebApp app) {
    this.app = app;
    attributes.put("HttpOnly", "");
  }

  String name() {
    return name == null || name.isEmpty() ? "JSESSIONID" : name;
  }

  /** What the id follows in a URL. A name of the app's choice holds there too (Servlet 6.1, 7.1.1). */
  String pathParameter() {
    return name().equals("JSESSIONID") ? USUAL_PATH_PARAMETER : ";" + name + "=";
  }

  Cookie carrying(String id, boolean overTls) {
    Cookie cookie = new Cookie(name(), id);
    for (Map.Entry<String, String> attribute : attributes.entrySet()) {
      cookie.setAttribute(attribute.getKey(), attribute.getValue());
    }
    if (cookie.getPath() == null || cookie.getPath().isEmpty()) {
      cookie.setPath(app.contextPath.isEmpty() ? "/" : app.contextPath);
    }
    if (overTls) {
      cookie.setSecure(true);
    }
    return cookie;
  }

  @Override
  public void setName(String name) {
    app.lifecycle.checkConfigurable();
    this.name = name;
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public void setAttribute(String name, String value) {
    app.lifecycle.checkConfigurable();
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A cookie's attribute needs a name");
    } else if (value == null) {
      attributes.remove(name);
    } else {
      attributes.put(name, name.equalsIgnoreCase("Max-Age") ? Integer.toString(Integer.parseInt(value)) : value);
    }
  }

  @Override
  public String getAttribute(String name) {
    return attributes.get(name);
  }

  @Override
  public Map<String, String> getAttributes() {
    return Collections.unmodifiableMap(attributes);
  }

  @Override
  public void setDomain(String domain) {
    setAttribute("Domain", domain);
  }

  @Override
  public String getDomain() {
    return getAttribute("Domain");
  }

  @Override
  public void setPath(String path) {
    setAttribute("Path", path);
  }

  @Override
  public String getPath() {
    return getAttribute("Path");
  }

  @Override
  public void setHttpOnly(boolean httpOnly) {
    setAttribute("HttpOnly", httpOnly ? "" : null);
  }

  @Override
  public boolean isHttpOnly() {
    return hasFlag("HttpOnly");
  }

  @Override
  public void setSecure(boolean secure) {
    setAttribute("Secure", secure ? "" : null);
  }

  @Override
  public boolean isSecure() {
    return hasFlag("Secure");
  }

  @Override
  public void setMaxAge(int seconds) {
    setAttribute("Max-Age", seconds < 0 ? null : Integer.toString(seconds));
  }

  @Override
  public int getMaxAge() {
    return Integer.parseInt(attributes.getOrDefault("Max-Age", "-1"));
  }

  /** RFC 6265 has no comments, and the API ignores them since 6.0. */
  @Override
  @SuppressWarnings("removal")
  public void setComment(String comment) {
    app.lifecycle.checkConfigurable();
  }

  @Override
  @SuppressWarnings("removal")
  public String getComment() {
    return null;
  }

  private boolean hasFlag(String name) {
    return !attributes.getOrDefault(name, "false").equalsIgnoreCase("false");
  }
}
