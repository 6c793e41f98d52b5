package insula.servlet;

import jakarta.servlet.http.MappingMatch;

/** Servlet 6.1, 12.2. Servlets, filters and security constraints all choose paths by these. */
final class UrlPattern {
  final String text;
  final MappingMatch kind;
  /** The text without its wildcard: "/a" for "/a/*", ".do" for "*.do". */
  final String stem;

  UrlPattern(String text) {
    this.text = text;
    if (text == null || !text.isEmpty() && !text.startsWith("/") && (!text.startsWith("*.") || text.contains("/"))) {
      throw new IllegalArgumentException("The URL pattern \"" + text + "\" is neither /path, /path/* nor *.extension");
    } else if (text.startsWith("*.")) {
      kind = MappingMatch.EXTENSION;
      stem = text.substring(1);
    } else if (text.endsWith("/*")) {
      kind = MappingMatch.PATH;
      stem = text.substring(0, text.length() - 2);
    } else {
      kind = text.isEmpty() ? MappingMatch.CONTEXT_ROOT : text.equals("/") ? MappingMatch.DEFAULT : MappingMatch.EXACT;
      stem = text.isEmpty() ? "/" : text;
    }
  }

  /** The default pattern matches only "/" here; what takes the remaining paths is the caller's business. */
  boolean matches(String path) {
    if (kind == MappingMatch.PATH) {
      return path.startsWith(stem) && (path.length() == stem.length() || path.charAt(stem.length()) == '/');
    }
    return kind == MappingMatch.EXTENSION ? path.endsWith(stem) : path.equals(stem);
  }

  boolean covers(String path) {
    return kind == MappingMatch.DEFAULT || matches(path);
  }

  /** Of the patterns that cover a path, the one of the highest rank wins (12.1). */
  int rank() {
    if (kind == MappingMatch.PATH) {
      return 2 + stem.length();
    }
    return kind == MappingMatch.DEFAULT ? 0 : kind == MappingMatch.EXTENSION ? 1 : Integer.MAX_VALUE;
  }
}
