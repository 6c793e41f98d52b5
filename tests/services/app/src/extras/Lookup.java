package extras;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameClassPair;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Describes what the parameter "name" is bound to, having bound it to the parameter "bind" if there is one. */
@WebServlet("/lookup")
@SuppressWarnings("serial")
public class Lookup extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    try {
      if (request.getParameter("bind") != null) {
        new InitialContext().rebind(request.getParameter("name"), request.getParameter("bind"));
      }
      response.getWriter().print(describe(new InitialContext().lookup(request.getParameter("name"))));
    } catch (NamingException | SQLException failure) {
      response.getWriter().print(failure);
    }
  }

  private static Object describe(Object found) throws NamingException, SQLException {
    if (found instanceof DataSource pool) {
      try (Connection connection = pool.getConnection()) {
        return connection.getCatalog();
      }
    } else if (found instanceof Context context) {
      return Collections.list(context.list("")).stream().map(NameClassPair::getName).toList();
    }
    return found.getClass().getSimpleName() + " " + found;
  }
}
