package insula.servlet;

import jakarta.servlet.DispatcherType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Chooses the filters for a dispatch (Servlet 6.1, 6.2.4). */
final class FilterMap {
  /** Has either a pattern or a servlet's name. */
  private record Mapping(ManagedFilter filter, Set<DispatcherType> types, UrlPattern pattern, String servlet) {}

  private final List<Mapping> mappings = new ArrayList<>();
  /** How many mappings the app has put in front of the declared ones. */
  private int inFront;

  void add(ManagedFilter filter, EnumSet<DispatcherType> given, boolean atEnd, String[] patterns, String[] servlets) {
    Set<DispatcherType> types = given == null || given.isEmpty() ? Set.of(DispatcherType.REQUEST) : given.clone();
    List<Mapping> added = new ArrayList<>();
    for (String pattern : patterns) {
      added.add(new Mapping(filter, types, new UrlPattern("*".equals(pattern) ? "/*" : pattern), null));
    }
    for (String servlet : servlets) {
      added.add(new Mapping(filter, types, null, servlet));
    }
    mappings.addAll(atEnd ? mappings.size() : inFront, added);
    inFront += atEnd ? 0 : added.size();
  }

  /** {@code path} is null for a dispatch by name. */
  List<ManagedFilter> select(DispatcherType type, String path, ManagedServlet servlet) {
    if (mappings.isEmpty()) {
      return Collections.emptyList();
    }
    List<ManagedFilter> chain = new ArrayList<>();
    for (Mapping each : mappings) {
      if (each.pattern != null && path != null && each.pattern.matches(path)) {
        addOnce(chain, each, type);
      }
    }
    for (Mapping each : mappings) {
      if (each.servlet != null && (each.servlet.equals("*") || each.servlet.equals(servlet.getName()))) {
        addOnce(chain, each, type);
      }
    }
    return chain;
  }

  List<String> patternsOf(ManagedFilter filter) {
    List<String> patterns = new ArrayList<>();
    for (Mapping each : mappings) {
      if (each.filter == filter && each.pattern != null) {
        patterns.add(each.pattern.text);
      }
    }
    return patterns;
  }

  List<String> servletNamesOf(ManagedFilter filter) {
    List<String> names = new ArrayList<>();
    for (Mapping each : mappings) {
      if (each.filter == filter && each.servlet != null) {
        names.add(each.servlet);
      }
    }
    return names;
  }

  private static void addOnce(List<ManagedFilter> chain, Mapping mapping, DispatcherType type) {
    if (mapping.types.contains(type) && !chain.contains(mapping.filter)) {
      chain.add(mapping.filter);
    }
  }
}
