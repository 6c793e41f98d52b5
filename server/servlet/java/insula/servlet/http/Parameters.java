package insula.servlet.http;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects request parameters in the order of their sources. Throws Refusal for bad or too many of them. */
public final class Parameters {
  private final Map<String, List<String>> values = new LinkedHashMap<>();
  private final int limit;
  private int count;

  public Parameters(int limit) {
    this.limit = limit;
  }

  public void add(String name, String value) {
    if (++count > limit) {
      throw new Refusal(400, "The request has more than " + limit + " parameters");
    }
    List<String> earlier = values.get(name);
    if (earlier == null) {
      values.put(name, earlier = new ArrayList<>(1));
    }
    earlier.add(value);
  }

  public void addAll(Map<String, String[]> others) {
    for (Map.Entry<String, String[]> entry : others.entrySet()) {
      for (String value : entry.getValue()) {
        add(entry.getKey(), value);
      }
    }
  }

  /** Adds those of a query string or of a URL-encoded form. */
  public void addEncoded(String text, Charset charset) {
    for (int start = 0, end; start < text.length(); start = end + 1) {
      end = text.indexOf('&', start);
      if (end < 0) {
        end = text.length();
      }
      String pair = text.substring(start, end);
      int equals = pair.indexOf('=');
      if (equals > 0) {
        add(decode(pair.substring(0, equals), charset), decode(pair.substring(equals + 1), charset));
      } else if (equals < 0 && !pair.isEmpty()) {
        add(decode(pair, charset), "");
      }
    }
  }

  public static String escapeStrayPercents(String query) {
    return query.indexOf('%') < 0 ? query : query.replaceAll("%(?!\\p{XDigit}{2})", "%25");
  }

  public Map<String, String[]> toMap() {
    Map<String, String[]> map = new LinkedHashMap<>();
    for (Map.Entry<String, List<String>> entry : values.entrySet()) {
      map.put(entry.getKey(), entry.getValue().toArray(new String[entry.getValue().size()]));
    }
    return Collections.unmodifiableMap(map);
  }

  private static String decode(String text, Charset charset) {
    try {
      return text.indexOf('%') < 0 ? text.replace('+', ' ') : URLDecoder.decode(text, charset);
    } catch (IllegalArgumentException malformed) {
      throw new Refusal(400, "A parameter has a % that is not followed by two hexadecimal digits");
    }
  }
}
