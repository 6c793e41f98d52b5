package insula.servlet.files;

import insula.servlet.http.HttpDate;
import insula.servlet.http.Syntax;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** What identifies one state of a file, and the conditional requests that ask about it (RFC 9110, 13). */
final class Validators {
  final String etag;
  /** In whole seconds, as clients see it. */
  final long modified;

  Validators(long size, long modifiedMillis) {
    etag = "\"" + size + "-" + modifiedMillis + "\"";
    modified = modifiedMillis / 1000 * 1000;
  }

  /** 200 to go on, else 304 or 412, in the order of 13.2.2. */
  int evaluate(HttpServletRequest request) {
    String match = request.getHeader("If-Match");
    if (match != null ? !lists(match, false) : modified > date(request, "If-Unmodified-Since", modified)) {
      return HttpServletResponse.SC_PRECONDITION_FAILED;
    }
    boolean reads = request.getMethod().equals("GET") || request.getMethod().equals("HEAD");
    String noneMatch = request.getHeader("If-None-Match");
    if (noneMatch != null ? lists(noneMatch, true) : reads && modified <= date(request, "If-Modified-Since", -1)) {
      return reads ? HttpServletResponse.SC_NOT_MODIFIED : HttpServletResponse.SC_PRECONDITION_FAILED;
    }
    return HttpServletResponse.SC_OK;
  }

  boolean allowsRange(HttpServletRequest request) {
    String condition = request.getHeader("If-Range");
    return condition == null || condition.equals(etag) || modified == date(request, "If-Range", -1);
  }

  private boolean lists(String field, boolean weakly) {
    for (String tag : Syntax.split(field, ',')) {
      if (tag.equals("*") || tag.equals(etag) || weakly && tag.equals("W/" + etag)) {
        return true;
      }
    }
    return false;
  }

  /** A date that is malformed counts as absent. */
  private static long date(HttpServletRequest request, String name, long absent) {
    String field = request.getHeader(name);
    try {
      return field == null ? absent : HttpDate.parse(field);
    } catch (IllegalArgumentException malformed) {
      return absent;
    }
  }
}
