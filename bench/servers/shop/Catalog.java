package shop;

import freemarker.template.Configuration;
import freemarker.template.Template;
import freemarker.template.TemplateException;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.h2.jdbcx.JdbcConnectionPool;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** One page for each library: Jackson, Freemarker and H2. */
@RestController
public class Catalog implements DisposableBean {
  /** A row of the table. */
  public record Product(long id, String name, BigDecimal price) {}

  private final JdbcConnectionPool pool = JdbcConnectionPool.create("jdbc:h2:mem:shop;DB_CLOSE_ON_EXIT=FALSE", "", "");
  private final Template page =
      new Template("page.ftlh", "<ul><#list products as each><li>${each.name}: ${each.price}</#list></ul>",
          new Configuration(Configuration.VERSION_2_3_34));
  private final List<Product> featured;

  public Catalog() throws IOException, SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.createStatement().execute("CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR, "
          + "price DECIMAL(8, 2)) AS SELECT x, 'Product ' || x, x * 0.37 FROM SYSTEM_RANGE(1, 1000)");
    }
    featured = dearest();
  }

  @GetMapping("/json")
  public Map<String, List<Product>> json() {
    return Map.of("products", featured);
  }

  @GetMapping(path = "/page", produces = "text/html")
  public String page() throws IOException, TemplateException {
    StringWriter html = new StringWriter();
    page.process(json(), html);
    return html.toString();
  }

  @GetMapping("/db")
  public final List<Product> dearest() throws SQLException {
    try (Connection connection = pool.getConnection(); ResultSet rows = connection.createStatement().executeQuery(
                                                           "SELECT * FROM product ORDER BY price DESC LIMIT 20")) {
      List<Product> products = new ArrayList<>();
      while (rows.next()) {
        products.add(new Product(rows.getLong(1), rows.getString(2), rows.getBigDecimal(3)));
      }
      return products;
    }
  }

  @Override
  public void destroy() {
    pool.dispose();
    org.h2.Driver.unload();
  }
}
