package jakarta.servlet.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Hashtable;

/** Removed in Servlet 6. It takes each byte for a character, and throws IllegalArgumentException for a bad form. */
public class HttpUtils {
  public static StringBuffer getRequestURL(HttpServletRequest request) {
    return request.getRequestURL();
  }

  public static Hashtable<String, String[]> parseQueryString(String query) {
    if (query == null) {
      throw new IllegalArgumentException("There is no query");
    }
    Hashtable<String, String[]> parameters = new Hashtable<>();
    for (String pair : query.split("&")) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2) {
        String name = URLDecoder.decode(parts[0], ISO_8859_1);
        String[] earlier = parameters.getOrDefault(name, new String[0]);
        String[] values = Arrays.copyOf(earlier, earlier.length + 1);
        values[earlier.length] = URLDecoder.decode(parts[1], ISO_8859_1);
        parameters.put(name, values);
      } else if (!pair.isEmpty()) {
        throw new IllegalArgumentException("A parameter has no value");
      }
    }
    return parameters;
  }

  public static Hashtable<String, String[]> parsePostData(int length, ServletInputStream in) {
    try {
      return parseQueryString(length <= 0 ? "" : new String(in.readNBytes(length), ISO_8859_1));
    } catch (IOException unreadable) {
      throw new IllegalArgumentException("The form cannot be read", unreadable);
    }
  }
}
