package insula.servlet.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.Cookie;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** RFC 6265. */
public final class Cookies {
  /** From last to first. All others follow these. */
  private static final List<String> LEADING = List.of("HttpOnly", "Secure", "Path", "Domain");
  private static final Comparator<String> CUSTOMARY_ORDER = (a, b) -> LEADING.indexOf(b) - LEADING.indexOf(a);

  private Cookies() {}

  /** Skips what is not a cookie: other software on the same domain may have set it. */
  public static List<Cookie> parse(List<String> fields) {
    List<Cookie> cookies = new ArrayList<>();
    for (String field : fields) {
      for (String pair : field.split(";")) {
        int equals = pair.indexOf('=');
        String name = (equals < 0 ? pair : pair.substring(0, equals)).trim();
        if (!Syntax.isToken(name)) {
          continue;
        }
        if (cookies.size() == Limits.COOKIES) {
          throw new Refusal(400, "The request has more than " + Limits.COOKIES + " cookies");
        }
        cookies.add(new Cookie(name, equals < 0 ? "" : fromOctets(pair.substring(equals + 1).trim())));
      }
    }
    return cookies;
  }

  /**
   * The value of a Set-Cookie field. Throws IllegalArgumentException for text that would change its meaning.
   * {@code usualSameSite} may be null.
   */
  public static String format(Cookie cookie, String usualSameSite) {
    String value = cookie.getValue() == null ? "" : new String(cookie.getValue().getBytes(UTF_8), ISO_8859_1);
    boolean quoted = value.length() > 1 && value.startsWith("\"") && value.endsWith("\"");
    check(cookie, quoted ? value.substring(1, value.length() - 1) : value, " \",;\\");
    StringBuilder out = new StringBuilder(cookie.getName()).append('=').append(value);
    int maxAge = cookie.getMaxAge();
    if (maxAge >= 0) {
      long expiry = maxAge == 0 ? 0 : System.currentTimeMillis() + maxAge * 1000L;
      // The grammar of RFC 6265, 4.1.1 has no Max-Age of zero.
      out.append(maxAge == 0 ? "" : "; Max-Age=" + maxAge).append("; Expires=").append(HttpDate.format(expiry));
    }
    List<String> names = new ArrayList<>(cookie.getAttributes().keySet());
    names.sort(CUSTOMARY_ORDER);
    for (String name : names) {
      String text = cookie.getAttribute(name);
      if (name.equalsIgnoreCase("Max-Age") || isFlag(name) && text.equalsIgnoreCase("false")
          || text.isEmpty() && (name.equalsIgnoreCase("Path") || name.equalsIgnoreCase("Domain"))) {
        continue;
      }
      out.append("; ").append(name);
      if (!isFlag(name) && !text.isEmpty()) {
        check(cookie, text, ";");
        out.append('=').append(text);
      }
    }
    if (usualSameSite != null && cookie.getAttribute("SameSite") == null) {
      out.append("; SameSite=").append(usualSameSite);
    }
    return out.toString();
  }

  /** Browsers and Tomcat take a value as UTF-8. */
  private static String fromOctets(String octets) {
    String text = new String(octets.getBytes(ISO_8859_1), UTF_8);
    return text.indexOf('\uFFFD') < 0 ? text : octets;
  }

  private static boolean isFlag(String name) {
    return name.equalsIgnoreCase("Secure") || name.equalsIgnoreCase("HttpOnly") || name.equalsIgnoreCase("Partitioned");
  }

  private static void check(Cookie cookie, String text, String forbidden) {
    for (char c : text.toCharArray()) {
      if (c < ' ' || c == 0x7f || c > 0xff || forbidden.indexOf(c) >= 0) {
        throw new IllegalArgumentException(
            "The cookie " + cookie.getName() + " holds the character " + (int) c + ", which must be encoded");
      }
    }
  }
}
