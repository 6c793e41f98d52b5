package insula.servlet.http;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The small grammars that HTTP fields share (RFC 9110, 5.6). */
public final class Syntax {
  private Syntax() {}

  public static boolean isToken(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean alphanumeric = c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9';
      if (!alphanumeric && "-!#$%&'*+.^_`|~".indexOf(c) < 0) {
        return false;
      }
    }
    return !text.isEmpty();
  }

  /** The trimmed, non-empty items between separators that are not within quotes. */
  public static List<String> split(String text, char separator) {
    List<String> items = new ArrayList<>();
    boolean quoted = false;
    for (int start = 0, at = 0; start < text.length(); at++) {
      if (at >= text.length() || !quoted && text.charAt(at) == separator) {
        String item = text.substring(start, Math.min(at, text.length())).trim();
        if (!item.isEmpty()) {
          items.add(item);
        }
        start = at + 1;
      } else if (text.charAt(at) == '"') {
        quoted = !quoted;
      } else if (quoted && text.charAt(at) == '\\') {
        at++;
      }
    }
    return items;
  }

  /** Of "text/html; a=b", the "text/html", in lower case. */
  public static String withoutParameters(String value) {
    int end = value.indexOf(';');
    return (end < 0 ? value : value.substring(0, end)).trim().toLowerCase(Locale.ROOT);
  }

  /** The unquoted value of the parameter {@code name} in "value; name=...", or null. */
  public static String parameter(String value, String name) {
    return value == null || value.indexOf(';') < 0 ? null : parameterAmong(split(value, ';'), name);
  }

  public static String parameterAmong(List<String> items, String name) {
    for (String item : items) {
      if (isParameter(item, name)) {
        return unquote(item.substring(item.indexOf('=') + 1).trim());
      }
    }
    return null;
  }

  /** Of "charset'language'escaped" (RFC 8187), the text. Null if {@code value} is null or malformed. */
  public static String decodeExtended(String value) {
    String[] pieces = value == null ? new String[0] : value.split("'", 3);
    try {
      return pieces.length < 3 ? null : URLDecoder.decode(pieces[2].replace("+", "%2B"), Charset.forName(pieces[0]));
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }

  public static String withoutParameter(String value, String name) {
    List<String> kept = new ArrayList<>();
    for (String item : split(value, ';')) {
      if (!isParameter(item, name)) {
        kept.add(item);
      }
    }
    return String.join(";", kept);
  }

  public static Charset charset(String name) throws UnsupportedEncodingException {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException unknown) {
      throw new UnsupportedEncodingException(name);
    }
  }

  /** The locales of Accept-Language fields, the most wanted first. */
  public static List<Locale> locales(List<String> fields) {
    List<Locale> locales = new ArrayList<>();
    List<Double> weights = new ArrayList<>();
    for (String item : split(String.join(",", fields), ',')) {
      Locale locale = Locale.forLanguageTag(withoutParameters(item));
      double weight = weight(item);
      if (weight > 0 && !locale.getLanguage().isEmpty()) {
        int at = weights.size();
        while (at > 0 && weights.get(at - 1) < weight) {
          at--;
        }
        locales.add(at, locale);
        weights.add(at, weight);
      }
    }
    return locales;
  }

  /** For the text between tags. */
  public static String escapeHtml(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  private static double weight(String item) {
    String weight = parameter(item, "q");
    try {
      return weight == null ? 1 : Double.parseDouble(weight);
    } catch (NumberFormatException malformed) {
      return 0;
    }
  }

  private static boolean isParameter(String item, String name) {
    int equals = item.indexOf('=');
    return equals > 0 && item.substring(0, equals).trim().equalsIgnoreCase(name);
  }

  /** Only quotes and backslashes count as escaped, since browsers leave the backslashes of a file name as they are. */
  private static String unquote(String text) {
    if (text.length() < 2 || !text.startsWith("\"") || !text.endsWith("\"")) {
      return text;
    }
    return text.substring(1, text.length() - 1).replace("\\\"", "\"").replace("\\\\", "\\");
  }
}
