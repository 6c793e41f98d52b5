package extras;

import jakarta.websocket.DecodeException;
import jakarta.websocket.Decoder;
import jakarta.websocket.OnMessage;
import jakarta.websocket.OnOpen;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerEndpoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.util.TreeMap;

/** Tells its parameters, and echoes messages that it reads as streams. */
@ServerEndpoint("/streamed/{a}")
public class Streamed {
  @OnOpen
  public void open(Session session) throws IOException {
    session.getBasicRemote().sendText(
        session.getPathParameters() + " " + new TreeMap<>(session.getRequestParameterMap()));
  }

  @OnMessage
  public String text(Reader message) throws IOException {
    StringWriter text = new StringWriter();
    try (message) {
      message.transferTo(text);
    }
    return text.toString();
  }

  @OnMessage
  public byte[] bytes(InputStream message) throws IOException {
    return message.readAllBytes();
  }

  /** Sends 300 messages, each in two frames. */
  @ServerEndpoint("/halves")
  public static class Halves {
    @OnOpen
    public void open(Session session) throws IOException {
      for (int at = 0; at < 300; at++) {
        session.getBasicRemote().sendText(at + "-", false);
        session.getBasicRemote().sendText("" + at, true);
      }
    }
  }

  /** Fails to decode what starts with "!". */
  @ServerEndpoint(value = "/picky", decoders = Picky.class)
  public static class Picky implements Decoder.Text<StringBuilder> {
    @Override
    public StringBuilder decode(String text) throws DecodeException {
      if (text.startsWith("!")) {
        throw new DecodeException(text, "unwelcome");
      }
      return new StringBuilder(text);
    }

    @Override
    public boolean willDecode(String text) {
      return true;
    }

    @OnMessage
    public String echo(StringBuilder text) {
      return text.toString();
    }
  }
}
