package insula.servlet.http;

import java.util.ArrayList;
import java.util.List;

/** Header or trailer fields, in the order in which they were added. */
public final class ResponseFields {
  /** Each name, and then its value. */
  private final List<String> texts = new ArrayList<>();

  /** False, and nothing is added, if no field can have that name. */
  public boolean add(String name, String value) {
    return Syntax.isToken(name) && texts.add(name) && texts.add(value);
  }

  public void set(String name, String value) {
    remove(name, "");
    add(name, value);
  }

  /** Removes the fields of that name whose value starts with {@code prefix}. */
  public void remove(String name, String prefix) {
    for (int i = texts.size() - 2; i >= 0; i -= 2) {
      if (texts.get(i).equalsIgnoreCase(name) && texts.get(i + 1).startsWith(prefix)) {
        texts.subList(i, i + 2).clear();
      }
    }
  }

  public void clear() {
    texts.clear();
  }

  /** Or null. */
  public String first(String name) {
    for (int i = 0; i < texts.size(); i += 2) {
      if (texts.get(i).equalsIgnoreCase(name)) {
        return texts.get(i + 1);
      }
    }
    return null;
  }

  public List<String> all(String name) {
    List<String> found = new ArrayList<>();
    for (int i = 0; i < texts.size(); i += 2) {
      if (texts.get(i).equalsIgnoreCase(name)) {
        found.add(texts.get(i + 1));
      }
    }
    return found;
  }

  public List<String> names() {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < texts.size(); i += 2) {
      names.add(texts.get(i));
    }
    return names;
  }

  public void appendTo(FieldLines out) {
    for (int i = 0; i < texts.size(); i += 2) {
      out.add(texts.get(i), texts.get(i + 1));
    }
  }
}
