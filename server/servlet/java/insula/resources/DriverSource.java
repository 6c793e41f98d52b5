package insula.resources;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** The connections that a pool pools. Their time limits and their log are the driver's own. */
final class DriverSource implements DataSource {
  private final Driver driver;
  private final String url;
  private final Properties properties;
  /** The pool reads this back, as how long to wait for a connection that is being made when it closes. */
  private volatile int loginTimeout;

  DriverSource(Driver driver, String url, Properties properties) {
    this.driver = driver;
    this.url = url;
    this.properties = properties;
  }

  @Override
  public Connection getConnection() throws SQLException {
    return getConnection(null, null);
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    Properties login = (Properties) properties.clone();
    if (user != null) {
      login.put("user", user);
    }
    if (password != null) {
      login.put("password", password);
    }
    Connection connection = driver.connect(url, login);
    if (connection == null) {
      throw new SQLException(driver.getClass().getName() + " does not take the DataSource's url");
    }
    return connection;
  }

  @Override
  public PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter ignored) {}

  @Override
  public int getLoginTimeout() {
    return loginTimeout;
  }

  @Override
  public void setLoginTimeout(int seconds) {
    loginTimeout = seconds;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return driver.getParentLogger();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLException("The DataSource wraps no " + type.getName());
  }
}
