package insula.websocket;

import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionListener;
import jakarta.websocket.CloseReason.CloseCodes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Closes the connections of a user whose HTTP session ends (WebSocket 2.2, 7.2). */
final class Logins implements HttpSessionListener {
  private final Map<HttpSession, Set<Socket>> sockets = new HashMap<>();

  synchronized void add(HttpSession session, Socket socket) {
    sockets.computeIfAbsent(session, first -> new HashSet<>()).add(socket);
  }

  synchronized void remove(HttpSession session, Socket socket) {
    sockets.computeIfPresent(session, (same, open) -> open.remove(socket) && open.isEmpty() ? null : open);
  }

  @Override
  public void sessionDestroyed(HttpSessionEvent event) {
    for (Socket socket : removeAll(event.getSession())) {
      socket.close(CloseCodes.VIOLATED_POLICY, "The HTTP session has ended");
    }
  }

  private synchronized Set<Socket> removeAll(HttpSession session) {
    return sockets.containsKey(session) ? sockets.remove(session) : Set.of();
  }
}
