package extras;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.HandshakeResponse;
import jakarta.websocket.OnMessage;
import jakarta.websocket.OnOpen;
import jakarta.websocket.Session;
import jakarta.websocket.server.HandshakeRequest;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpoint;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;

/** Adds endpoints that the container's scan has found too: one as it is, and one with a configurator. */
@WebListener
public class Exporter extends ServerEndpointConfig.Configurator implements ServletContextListener {
  @ServerEndpoint("/badge")
  public static class Badge {
    @OnOpen
    public void open(Session session, EndpointConfig config) throws IOException {
      session.getBasicRemote().sendText(config.getUserProperties().get("badge") + " " + session.getRequestURI());
    }

    @OnMessage(maxMessageSize = 5 << 20)
    public int measure(byte[] bytes) {
      return bytes.length;
    }
  }

  @Override
  public void modifyHandshake(ServerEndpointConfig config, HandshakeRequest request, HandshakeResponse response) {
    config.getUserProperties().put("badge", request.getHeaders().get("x-badge"));
  }

  @Override
  public void contextInitialized(ServletContextEvent event) {
    ServerContainer container =
        (ServerContainer) event.getServletContext().getAttribute(ServerContainer.class.getName());
    try {
      container.addEndpoint(Room.class);
      container.addEndpoint(ServerEndpointConfig.Builder.create(Badge.class, "/badge").configurator(this).build());
    } catch (DeploymentException refused) {
      throw new IllegalStateException(refused);
    }
  }
}
