// flags: -Xms256m -Xmx256m
// libs: libguava-java:guava.jar
import static java.util.stream.Collectors.*;

import com.google.common.base.Splitter;
import com.google.common.cache.*;
import com.google.common.collect.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.regex.*;

/** Summarises an access log with regular expressions, streams, and the JDK's and Guava's collections. */
public class LogAnalysis implements Callable<Long> {
  record Hit(String user, String method, String path, int status, int bytes) {}

  private static final Pattern LINE =
      Pattern.compile("(\\w+) \\[[^]]+] \"(GET|POST|PUT) ([^ ?]+)(?:\\?\\S*)?\" (\\d{3}) (\\d+)");
  private static final Pattern NUMBER = Pattern.compile("\\d+");
  private final String log;

  public LogAnalysis() {
    Random random = new Random(3);
    String[] methods = {"GET", "GET", "POST", "PUT"}, areas = {"shop/items", "shop/cart", "api/v2/users", "static/img"};
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 10_000; i++)
      text.append(String.format(Locale.ROOT, "user%d [day 1 %02d:%02d] \"%s /%s/%d%s\" %d %d\n", random.nextInt(700),
          i / 600, i % 60, methods[random.nextInt(4)], areas[random.nextInt(4)], random.nextInt(400),
          i % 3 == 0 ? "?page=" + i : "", i % 13 == 0 ? 404 : 200, random.nextInt(50_000)));
    log = text.toString();
  }

  @Override
  public Long call() {
    List<Hit> hits = log.lines()
                         .map(LINE::matcher)
                         .filter(Matcher::matches)
                         .map(m
                             -> new Hit(m.group(1), m.group(2), m.group(3), Integer.parseInt(m.group(4)),
                                 Integer.parseInt(m.group(5))))
                         .toList();
    LoadingCache<String, String> routes = CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(1000).build(
        CacheLoader.from(path -> NUMBER.matcher(path).replaceAll("{id}")));
    Map<String, Map<Integer, Long>> bytesByRoute = hits.stream().collect(groupingBy(hit
        -> hit.method + " " + routes.getUnchecked(hit.path),
        TreeMap::new, groupingBy(Hit::status, summingLong(Hit::bytes))));
    Multiset<String> segments = HashMultiset.create();
    Multimap<String, String> visited = TreeMultimap.create();
    for (Hit hit : hits) {
      Splitter.on('/').omitEmptyStrings().split(hit.path).forEach(segments::add);
      visited.put(hit.user, hit.path);
    }
    String largest = hits.stream()
                         .distinct()
                         .sorted(Comparator.comparingInt(Hit::bytes).reversed().thenComparing(Hit::user))
                         .limit(100)
                         .map(Hit::path)
                         .collect(joining(","));
    return (long) Objects.hash(hits.size(), bytesByRoute, segments, visited, largest);
  }
}
