package insula.resources;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationTargetException;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.TreeSet;
import java.util.function.Consumer;

/** A DataSource as it is declared, for HikariCP or for one of Tomcat's pools. */
final class PoolSettings {
  private static final String DRIVER_PROPERTY = "dataSource.";
  private static final Map<String, String> HIKARI_NAMES =
      Map.ofEntries(Map.entry("url", "jdbcUrl"), Map.entry("user", "username"),
          Map.entry("maxTotal", "maximumPoolSize"), Map.entry("maxActive", "maximumPoolSize"),
          Map.entry("minIdle", "minimumIdle"), Map.entry("maxWaitMillis", "connectionTimeout"),
          Map.entry("maxWait", "connectionTimeout"), Map.entry("minEvictableIdleTimeMillis", "idleTimeout"),
          Map.entry("maxConnLifetimeMillis", "maxLifetime"), Map.entry("maxAge", "maxLifetime"),
          Map.entry("validationQuery", "connectionTestQuery"), Map.entry("initSQL", "connectionInitSql"),
          Map.entry("connectionInitSqls", "connectionInitSql"), Map.entry("defaultAutoCommit", "autoCommit"),
          Map.entry("defaultReadOnly", "readOnly"), Map.entry("defaultCatalog", "catalog"),
          Map.entry("defaultSchema", "schema"), Map.entry("defaultTransactionIsolation", "transactionIsolation"));
  /** Tomcat's pools take a negative number for no limit, and Hikari wants a number. */
  private static final Map<String, String> UNLIMITED =
      Map.of("maximumPoolSize", "1000", "connectionTimeout", "0", "idleTimeout", "0", "maxLifetime", "0");

  private final HikariConfig config = new HikariConfig();
  private final Properties driverProperties = new Properties();
  private final String driverClass;

  PoolSettings(String name, Map<String, String> attributes, Consumer<String> warn) {
    config.setPoolName(name);
    config.setMinimumIdle(0); // an idle app holds no connections
    driverClass = attributes.remove("driverClassName");
    TreeSet<String> ignored = new TreeSet<>();
    attributes.forEach((key, value) -> {
      try {
        if (!apply(HIKARI_NAMES.getOrDefault(key, key), value)) {
          ignored.add(key);
        }
      } catch (InvocationTargetException outOfRange) {
        if (!HIKARI_NAMES.containsKey(key)) {
          throw new IllegalArgumentException(key + ": " + outOfRange.getCause().getMessage());
        }
        ignored.add(key); // Tomcat's pools take it
      } catch (ReflectiveOperationException impossible) {
        throw new AssertionError(impossible);
      }
    });
    if (!ignored.isEmpty()) {
      warn.accept("the DataSource " + name + " is pooled by HikariCP, and these settings have no effect: " + ignored);
    }
  }

  private boolean apply(String key, String value) throws ReflectiveOperationException {
    if (key.startsWith(DRIVER_PROPERTY)) {
      driverProperties.put(key.substring(DRIVER_PROPERTY.length()), value);
    } else if (key.equals("connectionProperties")) {
      for (String pair : value.split(";")) {
        int equals = pair.indexOf('=');
        if (equals > 0) {
          driverProperties.put(pair.substring(0, equals).strip(), pair.substring(equals + 1));
        }
      }
    } else if (key.equals("transactionIsolation") && !value.startsWith("TRANSACTION_")) {
      String level = value.matches("\\d+") ? value : "TRANSACTION_" + value;
      config.setTransactionIsolation(value.equals("-1") ? null : level); // the driver's own
    } else {
      return !key.endsWith("ClassName")
          && TextValues.set(config, key, value.startsWith("-") ? UNLIMITED.getOrDefault(key, value) : value);
    }
    return true;
  }

  /** It connects when it is first asked to, so an app starts while its database is down. */
  HikariDataSource newPool(ClassLoader app) throws ReflectiveOperationException, SQLException {
    HikariDataSource pool = new HikariDataSource();
    config.copyStateTo(pool);
    pool.setJdbcUrl(null);
    pool.setDataSource(new DriverSource(driver(app), config.getJdbcUrl(), driverProperties));
    return pool;
  }

  /** DriverManager would show the pool, which is not the app's code, none of the app's drivers. */
  private Driver driver(ClassLoader app) throws ReflectiveOperationException, SQLException {
    if (driverClass != null) {
      return (Driver) app.loadClass(driverClass).getConstructor().newInstance();
    }
    for (Driver driver : ServiceLoader.load(Driver.class, app)) {
      if (driver.acceptsURL(config.getJdbcUrl())) {
        return driver;
      }
    }
    throw new SQLException("No JDBC driver takes its url. Put the driver's jar in WEB-INF/lib or in shared_lib.");
  }
}
