package extras;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.util.Properties;
import java.util.TreeMap;
import java.util.logging.Logger;

/** Its connections give their url and properties as their catalog, and log that they are closed. */
public class PaperDriver implements Driver {
  @Override
  public Connection connect(String url, Properties properties) {
    InvocationHandler answers = (connection, method, arguments) -> {
      if (method.getName().equals("close")) {
        System.err.println(url + " is closed");
      } else if (method.getName().equals("getCatalog")) {
        return url + " " + new TreeMap<>(properties);
      } else if (method.getReturnType() == boolean.class) {
        return !method.getName().equals("isClosed");
      }
      return method.getReturnType() == int.class ? (Object) 0 : null;
    };
    return (Connection) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Connection.class}, answers);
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
