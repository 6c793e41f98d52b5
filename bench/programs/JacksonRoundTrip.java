// flags: -Xms256m -Xmx256m
// libs: libjackson2-databind-java:jackson-databind.jar libjackson2-core-java:jackson-core.jar
// libs: libjackson2-annotations-java:jackson-annotations.jar
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.*;
import java.util.concurrent.Callable;

/** Writes orders as JSON, binds them back and reads them as a tree: a REST endpoint's work. */
public class JacksonRoundTrip implements Callable<Long> {
  public enum Status { NEW, PAID, SHIPPED }
  public record Line(String product, int quantity, BigDecimal price) {}
  public static class Order {
    public long id;
    public Status status;
    public List<Line> lines = new ArrayList<>();
    public Map<String, Object> notes = new LinkedHashMap<>();
    private String customer;

    public String getCustomer() {
      return customer;
    }
    public void setCustomer(String customer) {
      this.customer = customer;
    }
  }

  private final ObjectMapper mapper = new ObjectMapper();
  private final List<Order> orders = new ArrayList<>();

  public JacksonRoundTrip() {
    Random random = new Random(1);
    for (int i = 0; i < 1500; i++) {
      Order order = new Order();
      order.id = random.nextLong() >> 16;
      order.status = Status.values()[i % 3];
      order.customer = (i % 5 == 0 ? "\u5ba2\u6237 \"" : "Customer ") + random.nextInt(1000);
      for (int n = random.nextInt(10); n >= 0; n--)
        order.lines.add(new Line("sku-" + random.nextInt(500), n + 1, BigDecimal.valueOf(random.nextInt(99_999), 2)));
      order.notes.put("gift", i % 2 == 0);
      order.notes.put("position", List.of(random.nextInt(9000) / 100.0, random.nextInt(9000) / 100.0));
      orders.add(order);
    }
  }

  @Override
  public Long call() throws Exception {
    long sum = 0;
    for (Order order : orders) {
      byte[] json = mapper.writeValueAsBytes(order);
      Order back = mapper.readValue(json, Order.class);
      sum = sum * 31 + back.id + back.customer.hashCode() + back.notes.hashCode() + json.length;
      for (var line : mapper.readTree(json).get("lines")) sum += line.get("quantity").asInt();
      for (Line line : back.lines) sum += line.price().unscaledValue().longValue();
    }
    return sum;
  }
}
