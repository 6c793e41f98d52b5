package insula.servlet.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A view of "Name: value\r\n" lines that the server has checked. A string is made only for what is asked for. */
public final class RequestFields {
  private final String text;
  private final int start;

  public RequestFields(String text, int start) {
    this.text = text;
    this.start = start;
  }

  public String first(String name) {
    int line = find(name, start);
    return line < 0 ? null : valueAt(line, name);
  }

  public List<String> all(String name) {
    List<String> values = new ArrayList<>(1);
    for (int line = find(name, start); line >= 0; line = find(name, nextLine(line))) {
      values.add(valueAt(line, name));
    }
    return values;
  }

  /** Each name once. Apps copy them into maps, and look them up in the lower case that Tomcat gives. */
  public List<String> names() {
    List<String> names = new ArrayList<>();
    for (int line = start; line < text.length(); line = nextLine(line)) {
      String name = text.substring(line, text.indexOf(':', line));
      if (find(name, start) == line) {
        names.add(name.toLowerCase(Locale.ROOT));
      }
    }
    return names;
  }

  /** A copy with one more field, which comes first. A null value adds none. */
  public RequestFields with(String name, String value) {
    return value == null ? this : new RequestFields(name + ": " + value + "\r\n" + text.substring(start), 0);
  }

  private int find(String name, int from) {
    int length = name.length();
    for (int line = from; line + length < text.length(); line = nextLine(line)) {
      if (text.charAt(line + length) == ':' && text.regionMatches(true, line, name, 0, length)) {
        return line;
      }
    }
    return -1;
  }

  private String valueAt(int line, String name) {
    return text.substring(line + name.length() + ": ".length(), nextLine(line) - "\r\n".length());
  }

  private int nextLine(int line) {
    return text.indexOf('\n', line) + 1;
  }
}
