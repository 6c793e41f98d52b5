package extras;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Iterator;
import java.util.Properties;
import java.util.TreeMap;
import java.util.logging.Logger;

/**
 * Its connections give their url and properties as their catalog, and log that they are closed. A query's rows are
 * the lines of the resource "rows/<query, with its parameter in place>".
 */
public class PaperDriver implements Driver {
  @Override
  public Connection connect(String url, Properties properties) {
    InvocationHandler answers = (connection, method, arguments) -> {
      if (method.getName().equals("close")) {
        System.err.println(url + " is closed");
      } else if (method.getName().equals("getCatalog")) {
        return url + " " + new TreeMap<>(properties);
      } else if (method.getName().equals("prepareStatement")) {
        return proxy(PreparedStatement.class, new Query((String) arguments[0]));
      } else if (method.getReturnType() == boolean.class) {
        return !method.getName().equals("isClosed");
      }
      return method.getReturnType() == int.class ? (Object) 0 : null;
    };
    return proxy(Connection.class, answers);
  }

  private static <T> T proxy(Class<T> type, InvocationHandler answers) {
    return type.cast(Proxy.newProxyInstance(PaperDriver.class.getClassLoader(), new Class<?>[] {type}, answers));
  }

  /** The statement and its result. */
  private static final class Query implements InvocationHandler {
    private final String text;
    private Iterator<String> rows;

    Query(String text) {
      this.text = text;
    }

    @Override
    public Object invoke(Object self, Method method, Object[] arguments) throws IOException {
      if (method.getName().equals("setString")) {
        try (InputStream in = getClass().getResourceAsStream("/rows/" + text.replace("?", (String) arguments[1]))) {
          rows = new String(in == null ? new byte[0] : in.readAllBytes(), UTF_8).lines().iterator();
        }
      }
      return switch (method.getName()) {
        case "executeQuery" -> proxy(ResultSet.class, this);
        case "next" -> rows.hasNext();
        case "getString" -> rows.next();
        default -> null;
      };
    }
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith("jdbc:paper:");
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
