// flags: -Xms256m -Xmx256m
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Filters, groups and sorts records with streams and lambdas: a service layer's work. */
public class StreamQueries implements Callable<Long> {
  record Key(String region, int month) {}
  record Sale(Key key, String product, int quantity, long cents) {}

  private final Random random = new Random(1);
  private final List<Sale> sales =
      IntStream.range(0, 30_000)
          .mapToObj(i
              -> new Sale(new Key("region" + random.nextInt(20), random.nextInt(12)), "product" + random.nextInt(2000),
                  random.nextInt(9), random.nextInt(9999)))
          .toList();

  @Override
  public Long call() {
    Map<Key, Long> revenue =
        sales.stream().collect(Collectors.groupingBy(Sale::key, Collectors.summingLong(s -> s.cents * s.quantity)));
    Map<String, Integer> sold =
        sales.stream().collect(Collectors.toMap(Sale::product, Sale::quantity, Integer::sum, TreeMap::new));
    String best = sales.stream()
                      .filter(sale -> sale.quantity > 5)
                      .sorted(Comparator.comparingLong(Sale::cents).reversed().thenComparing(Sale::product))
                      .map(Sale::product)
                      .distinct()
                      .collect(Collectors.joining(","));
    long large = sales.stream().flatMap(sale -> Optional.of(sale).filter(s -> s.cents > 5000).stream()).count();
    return revenue.values().stream().mapToLong(Long::longValue).sum() + sold.hashCode() + best.hashCode() + large;
  }
}
