package insula.servlet;

import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.MappingMatch;

/** A path within an app, the servlet that it maps to, and how the pattern divides it. */
public final class Route implements HttpServletMapping {
  final ManagedServlet servlet;
  final String path;
  private final UrlPattern pattern;

  Route(ManagedServlet servlet, UrlPattern pattern, String path) {
    this.servlet = servlet;
    this.pattern = pattern;
    this.path = path;
  }

  /** A page's is all of its path, even under "/a/*": what it includes is relative to that. */
  String servletPath() {
    if (pattern.kind == MappingMatch.PATH && !servlet.servesPages) {
      return pattern.stem;
    }
    return pattern.kind == MappingMatch.CONTEXT_ROOT ? "" : path;
  }

  String pathInfo() {
    int start = servletPath().length();
    return start == path.length() ? null : path.substring(start);
  }

  @Override
  public String getMatchValue() {
    if (pattern.kind == MappingMatch.PATH) {
      return path.substring(Math.min(pattern.stem.length() + 1, path.length()));
    } else if (pattern.kind == MappingMatch.EXTENSION) {
      return path.substring(1, path.length() - pattern.stem.length());
    }
    return pattern.kind == MappingMatch.EXACT ? path.substring(1) : "";
  }

  @Override
  public String getPattern() {
    return pattern.text;
  }

  @Override
  public String getServletName() {
    return servlet.getName();
  }

  @Override
  public MappingMatch getMappingMatch() {
    return pattern.kind;
  }
}
