package insula.servlet.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;

/** Paths that an app hands to the container. The server has already canonicalized those that clients send. */
public final class Urls {
  private Urls() {}

  /** An absolute path without empty or dot segments, or null if it climbs above the root. */
  public static String normalize(String path) {
    if (!path.contains("/.") && !path.contains("//")) {
      return path;
    }
    List<String> kept = new ArrayList<>();
    for (String segment : path.split("/")) {
      if (segment.equals("..")) {
        if (kept.isEmpty()) {
          return null;
        }
        kept.remove(kept.size() - 1);
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        kept.add(segment);
      }
    }
    boolean folder = path.endsWith("/") || path.endsWith("/.") || path.endsWith("/..");
    return "/" + String.join("/", kept) + (folder && !kept.isEmpty() ? "/" : "");
  }

  /** Drops path parameters and decodes. Null if the path is malformed or hides dot segments behind either. */
  public static String decodePath(String normalized) {
    StringBuilder bare = new StringBuilder(normalized);
    for (int at; (at = bare.indexOf(";")) >= 0;) {
      int end = bare.indexOf("/", at);
      bare.delete(at, end < 0 ? bare.length() : end);
    }
    try {
      String path = URLDecoder.decode(bare.toString().replace("+", "%2B"), UTF_8);
      return path.equals(normalize(path)) ? path : null;
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }

  public static String encodePath(String path) {
    return URLEncoder.encode(path, UTF_8).replace("%2F", "/").replace("+", "%20");
  }

  /** The index of the query or fragment, else the length. */
  public static int endOfPath(String url) {
    int at = 0;
    while (at < url.length() && url.charAt(at) != '?' && url.charAt(at) != '#') {
      at++;
    }
    return at;
  }

  public static boolean hasScheme(String url) {
    int colon = url.indexOf(':');
    return colon > 0 && colon < endOfPath(url) && url.lastIndexOf('/', colon) < 0;
  }

  /** RFC 3986, 5.2. Unlike java.net.URI, it takes the unescaped characters that apps pass. */
  public static String resolve(String base, String reference) {
    int root = base.indexOf('/', base.indexOf("//") + 2);
    if (hasScheme(reference)) {
      return reference;
    } else if (reference.startsWith("//")) {
      return base.substring(0, base.indexOf("//")) + reference;
    }
    String given = reference.substring(0, endOfPath(reference));
    String here = base.substring(root);
    String path = normalize(given.isEmpty() ? here : given.startsWith("/") ? given : beside(here, given));
    if (path == null) {
      throw new IllegalArgumentException("The location " + reference + " climbs above the root");
    }
    return base.substring(0, root) + path + reference.substring(given.length());
  }

  /** {@code relative}, taken from the folder of {@code base}. */
  public static String beside(String base, String relative) {
    return base.substring(0, base.lastIndexOf('/') + 1) + relative;
  }
}
