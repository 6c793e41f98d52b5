package insula.servlet;

import jakarta.servlet.http.MappingMatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses the servlet for a path (Servlet 6.1, 12.1), welcome files included (10.10). */
final class ServletMap {
  private static final class Entry {
    final UrlPattern pattern;
    ManagedServlet servlet;
    /** Whether the container made the mapping, so that the app may take the pattern. */
    boolean replaceable;

    Entry(UrlPattern pattern) {
      this.pattern = pattern;
    }

    Route route(String path) {
      return new Route(servlet, pattern, path);
    }
  }

  String[] welcomeFiles = {"index.html", "index.htm", "index.jsp"};

  private final WebApp app;
  private final Map<String, Entry> byPattern = new LinkedHashMap<>();
  private final Map<String, Entry> exact = new HashMap<>();
  /** The other entries, by falling rank. The last is the default servlet's. */
  private final List<Entry> wildcards = new ArrayList<>();

  ServletMap(WebApp app) {
    this.app = app;
  }

  /** Adds all of {@code patterns}, or returns those that another servlet has and adds none. */
  Set<String> add(ManagedServlet servlet, String[] patterns) {
    Set<String> conflicts = new HashSet<>();
    for (String pattern : patterns) {
      Entry entry = byPattern.get(new UrlPattern(pattern).text);
      if (entry != null && entry.servlet != servlet && !entry.replaceable) {
        conflicts.add(pattern);
      }
    }
    for (int i = 0; conflicts.isEmpty() && i < patterns.length; i++) {
      Entry entry = byPattern.containsKey(patterns[i]) ? byPattern.get(patterns[i]) : insert(patterns[i]);
      entry.replaceable = false;
      entry.servlet = servlet;
    }
    return conflicts;
  }

  /** Maps a pattern that is free, until the app takes it. */
  void offer(ManagedServlet servlet, String pattern) {
    if (!byPattern.containsKey(pattern)) {
      Entry entry = insert(pattern);
      entry.servlet = servlet;
      entry.replaceable = true;
    }
  }

  List<String> patternsOf(ManagedServlet servlet) {
    List<String> patterns = new ArrayList<>();
    for (Entry entry : byPattern.values()) {
      if (entry.servlet == servlet) {
        patterns.add(entry.pattern.text);
      }
    }
    return patterns;
  }

  /** {@code path} is canonical and within the app. */
  Route route(String path) {
    Entry entry = find(path);
    boolean servesFiles = entry.pattern.kind == MappingMatch.DEFAULT || entry.servlet.servesPages;
    if (!servesFiles || !path.endsWith("/")) {
      return entry.route(path);
    }
    Route welcome = welcome(path);
    return welcome != null ? welcome : wildcards.get(wildcards.size() - 1).route(path);
  }

  private Route welcome(String folder) {
    Route byExtensionOnly = null;
    for (String name : welcomeFiles) {
      Entry entry = find(folder + name);
      MappingMatch kind = entry.pattern.kind;
      if ((kind == MappingMatch.EXACT || kind == MappingMatch.PATH) && !entry.servlet.servesPages
          || app.root.hasFile(folder + name)) {
        return entry.route(folder + name);
      }
      if (byExtensionOnly == null && kind == MappingMatch.EXTENSION && !entry.replaceable && !entry.servlet.builtIn) {
        byExtensionOnly = entry.route(folder + name);
      }
    }
    return byExtensionOnly;
  }

  private Entry find(String path) {
    Entry entry = exact.get(path);
    for (int i = 0; entry == null; i++) {
      entry = wildcards.get(i).pattern.covers(path) ? wildcards.get(i) : null;
    }
    return entry;
  }

  private Entry insert(String pattern) {
    Entry entry = new Entry(new UrlPattern(pattern));
    byPattern.put(pattern, entry);
    if (entry.pattern.kind == MappingMatch.EXACT || entry.pattern.kind == MappingMatch.CONTEXT_ROOT) {
      exact.put(entry.pattern.stem, entry);
      return entry;
    }
    int at = 0;
    while (at < wildcards.size() && wildcards.get(at).pattern.rank() >= entry.pattern.rank()) {
      at++;
    }
    wildcards.add(at, entry);
    return entry;
  }
}
