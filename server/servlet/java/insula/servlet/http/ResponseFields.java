package insula.servlet.http;

import java.util.ArrayList;
import java.util.List;

/** Header or trailer fields, in the order in which they were added. */
public final class ResponseFields {
  private final List<String> names = new ArrayList<>();
  private final List<String> values = new ArrayList<>();

  public void add(String name, String value) {
    if (!Syntax.isToken(name)) {
      throw new IllegalArgumentException("\"" + name + "\" is not a valid header name");
    }
    names.add(name);
    values.add(value);
  }

  public void set(String name, String value) {
    remove(name, "");
    add(name, value);
  }

  /** Removes the fields of that name whose value starts with {@code prefix}. */
  public void remove(String name, String prefix) {
    for (int i = names.size() - 1; i >= 0; i--) {
      if (names.get(i).equalsIgnoreCase(name) && values.get(i).startsWith(prefix)) {
        names.remove(i);
        values.remove(i);
      }
    }
  }

  public void clear() {
    names.clear();
    values.clear();
  }

  public List<String> all(String name) {
    List<String> found = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(name)) {
        found.add(values.get(i));
      }
    }
    return found;
  }

  public List<String> names() {
    return names;
  }

  public void appendTo(StringBuilder out) {
    for (int i = 0; i < names.size(); i++) {
      append(out, names.get(i), values.get(i));
    }
  }

  /** Control characters become blanks, so that no value can start a field or a body of its own. */
  public static void append(StringBuilder out, String name, String value) {
    int at = out.append(name).append(": ").length();
    out.append(value).append("\r\n");
    for (char c : value.toCharArray()) {
      if (c < ' ' && c != '\t' || c == 0x7f) {
        out.setCharAt(at, ' ');
      }
      at++;
    }
  }
}
