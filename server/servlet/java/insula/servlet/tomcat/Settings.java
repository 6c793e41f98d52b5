package insula.servlet.tomcat;

import jakarta.servlet.FilterConfig;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The parameters of a filter or the attributes of a valve. Each is taken once, so the rest have had no effect. */
public final class Settings {
  private final Map<String, String> left;

  public Settings(Map<String, String> given) {
    left = new TreeMap<>(given);
  }

  Settings(FilterConfig config) {
    this(Map.of());
    for (String name : Collections.list(config.getInitParameterNames())) {
      left.put(name, config.getInitParameter(name));
    }
  }

  public Set<String> untaken() {
    return Set.copyOf(left.keySet());
  }

  public String text(String name, String otherwise) {
    String given = left.remove(name);
    return given == null ? otherwise : given;
  }

  boolean flag(String name, boolean otherwise) {
    return Boolean.parseBoolean(text(name, Boolean.toString(otherwise)));
  }

  int number(String name, int otherwise) {
    String given = text(name, Integer.toString(otherwise));
    try {
      return Integer.parseInt(given);
    } catch (NumberFormatException malformed) {
      throw new IllegalArgumentException(name + " is \"" + given + "\", which is not a whole number");
    }
  }

  List<String> list(String name, String otherwise) {
    return items(text(name, otherwise));
  }

  static List<String> items(String betweenCommas) {
    return Arrays.stream(betweenCommas.split(",")).map(String::strip).filter(item -> !item.isEmpty()).toList();
  }
}
