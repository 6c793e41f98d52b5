package extras;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.ClientEndpoint;
import jakarta.websocket.ContainerProvider;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.OnMessage;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;

/** Connects to the app's own Room, and answers with the first message. */
@WebServlet("/call")
@SuppressWarnings("serial")
public class Caller extends HttpServlet {
  @ClientEndpoint
  public static class Guest {
    final CompletableFuture<String> heard = new CompletableFuture<>();

    @OnMessage
    public void hear(String text) {
      heard.complete(text);
    }
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
    Guest guest = new Guest();
    URI room = URI.create("ws://127.0.0.1:" + request.getLocalPort() + request.getContextPath() + "/room/caller");
    try (var session = ContainerProvider.getWebSocketContainer().connectToServer(guest, room)) {
      response.getWriter().print(guest.heard.join() + " " + session.isOpen());
    } catch (DeploymentException refused) {
      throw new ServletException(refused);
    }
  }
}
