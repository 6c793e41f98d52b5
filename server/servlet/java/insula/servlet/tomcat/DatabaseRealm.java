package insula.servlet.tomcat;

import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Tomcat's DataSourceRealm: one table has each user's password, and another a row for each of a user's roles. */
public final class DatabaseRealm {
  private final String source;
  private final String passwordQuery;
  /** Null if no roles are kept. */
  private final String rolesQuery;
  private final StoredPasswords passwords;
  /** An unknown user's password is checked against this, so that the time does not tell who exists. */
  private volatile String lastStored = "";

  public DatabaseRealm(Settings settings) {
    String name = required(settings, "dataSourceName");
    source = name.startsWith("java:") ? name : "java:comp/env/" + name;
    settings.flag("localDataSource", true); // the configuration's entries stand beside the app's own
    String ofUser = " WHERE " + required(settings, "userNameCol") + " = ?";
    passwordQuery = "SELECT " + required(settings, "userCredCol") + " FROM " + required(settings, "userTable") + ofUser;
    String roles = settings.text("userRoleTable", null);
    rolesQuery = roles == null ? null : "SELECT " + required(settings, "roleNameCol") + " FROM " + roles + ofUser;
    passwords = new StoredPasswords(settings);
  }

  /** Null unless the password is that user's. */
  public Set<String> rolesOf(String user, String password)
      throws NamingException, SQLException, GeneralSecurityException {
    try (Connection connection = ((DataSource) new InitialContext().lookup(source)).getConnection()) {
      List<String> stored = select(connection, passwordQuery, user);
      if (stored.isEmpty()) {
        passwords.match(password, lastStored);
        return null;
      }
      lastStored = stored.get(0);
      if (!passwords.match(password, stored.get(0))) {
        return null;
      }
      return rolesQuery == null ? Set.of() : Set.copyOf(select(connection, rolesQuery, user));
    }
  }

  /** A CHAR column pads its values. */
  private static List<String> select(Connection connection, String query, String user) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      statement.setString(1, user);
      List<String> values = new ArrayList<>();
      for (ResultSet rows = statement.executeQuery(); rows.next();) {
        String value = rows.getString(1);
        if (value != null) {
          values.add(value.trim());
        }
      }
      return values;
    }
  }

  private static String required(Settings settings, String name) {
    String text = settings.text(name, "");
    if (text.isEmpty()) {
      throw new IllegalArgumentException("The <Realm> in META-INF/context.xml needs the attribute " + name);
    }
    return text;
  }
}
