package extras;

import jakarta.annotation.Resource;
import jakarta.websocket.CloseReason;
import jakarta.websocket.OnClose;
import jakarta.websocket.OnMessage;
import jakarta.websocket.OnOpen;
import jakarta.websocket.Session;
import jakarta.websocket.server.PathParam;
import jakarta.websocket.server.ServerEndpoint;

@ServerEndpoint(value = "/room/{name}", subprotocols = "chat")
public class Room {
  @Resource(name = "greeting") private String greeting;

  @OnOpen
  public void open(Session session, @PathParam("name") String name) {
    switch (name) {
      case "locked" -> throw new IllegalStateException("keep out");
      case "narrow" -> session.setMaxTextMessageBufferSize(5);
      case "wide" -> session.setMaxTextMessageBufferSize(5 << 20);
      default -> {
      }
    }
    session.getAsyncRemote().sendText(greeting + " " + name);
  }

  @OnMessage
  public String shout(String text) {
    return text.toUpperCase();
  }

  @OnMessage(maxMessageSize = 1 << 20)
  public byte[] echo(byte[] bytes) {
    return bytes;
  }

  @OnClose
  public void close(@PathParam("name") String name, CloseReason reason) {
    System.err.println(name + " closed with " + reason.getCloseCode().getCode());
  }
}
