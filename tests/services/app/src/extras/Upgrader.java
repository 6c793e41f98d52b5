package extras;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.util.Map;

/** Upgrades as Spring 5 does, through Tomcat's classes if it finds them. */
@WebServlet("/upgrade")
@SuppressWarnings("serial")
public class Upgrader extends HttpServlet {
  private static final String TOMCAT = "org.apache.tomcat.websocket.server.";

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
    Object container = getServletContext().getAttribute(ServerContainer.class.getName());
    ServerEndpointConfig config = ServerEndpointConfig.Builder.create(Streamed.class, "/upgrade").build();
    try {
      Class.forName(TOMCAT + "WsHttpUpgradeHandler");
      Class.forName(TOMCAT + "WsServerContainer")
          .getMethod(
              "doUpgrade", HttpServletRequest.class, HttpServletResponse.class, ServerEndpointConfig.class, Map.class)
          .invoke(container, request, response, config, Map.of("a", "given"));
    } catch (ReflectiveOperationException failure) {
      throw new ServletException(failure);
    }
  }
}
