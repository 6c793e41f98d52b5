package org.apache.tomcat.websocket.server;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.util.Map;
import org.glassfish.tyrus.core.BaseContainer;

/** The name to which Spring casts the container when it believes that it runs on Tomcat. Insula's own extends this. */
public abstract class WsServerContainer extends BaseContainer implements ServerContainer {
  /** What Spring 5 calls, as the API had no such method before WebSocket 2.1. */
  public final void doUpgrade(HttpServletRequest request, HttpServletResponse response, ServerEndpointConfig config,
      Map<String, String> pathParameters) throws IOException, ServletException {
    try {
      upgradeHttpToWebSocket(request, response, config, pathParameters);
    } catch (DeploymentException failure) {
      throw new ServletException(failure);
    }
  }
}
