package insula.websocket;

import jakarta.websocket.MessageHandler;
import jakarta.websocket.Session;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Holds one connection to its endpoint's limits. Tyrus applies a session's only to messages in several frames, and
 * an annotation's only below the session's. It shows neither to a container, hence the reflection.
 */
final class Supervisor {
  static final int TEXT = 1;
  static final int BINARY = 2;

  /** The endpoint has thrown. */
  boolean hasFailed;
  /** Null for a connection that the app has opened as a client. */
  Amendments amendments;

  private final Container container;
  private Session session;

  Supervisor(Container container) {
    this.container = container;
  }

  /** After the endpoint has added its handlers. {@code opened} is null if Tyrus has made none. */
  void attach(Session opened) throws ReflectiveOperationException {
    session = opened;
    Class<?> annotated = Class.forName("org.glassfish.tyrus.core.BasicMessageHandler");
    for (MessageHandler handler : session == null ? List.<MessageHandler>of() : session.getMessageHandlers()) {
      if (annotated.isInstance(handler)) {
        raiseLimit(ask(annotated, "getType", handler), (long) ask(annotated, "getMaxMessageSize", handler));
      }
    }
  }

  private void raiseLimit(Object messageType, long wanted) {
    int limit = (int) Math.min(wanted, Integer.MAX_VALUE);
    if (!List.of(byte[].class, ByteBuffer.class, InputStream.class).contains(messageType)) {
      session.setMaxTextMessageBufferSize(Math.max(limit, session.getMaxTextMessageBufferSize()));
    }
    if (!List.of(String.class, Reader.class).contains(messageType)) {
      session.setMaxBinaryMessageBufferSize(Math.max(limit, session.getMaxBinaryMessageBufferSize()));
    }
  }

  /** The bytes that any frame may have, before and after it is inflated. */
  int frameLimit() {
    return Math.max(container.messageLimit(), session == null ? 0 : Math.max(limitOf(TEXT), limitOf(BINARY)));
  }

  /** Whether a message may start with that much. Where it puts frames together, Tyrus checks their sum. */
  boolean allows(int opcode, long size) {
    return session == null || opcode != TEXT && opcode != BINARY || size <= limitOf(opcode)
        || session.getMessageHandlers().stream().anyMatch(each -> each instanceof MessageHandler.Partial);
  }

  /** What one byte adds to a message's size. Text is measured in characters. */
  static int sizeOf(int opcode, int octet) {
    return opcode == TEXT && (octet & 0xC0) == 0x80 ? 0 : 1;
  }

  private int limitOf(int opcode) {
    return opcode == TEXT ? session.getMaxTextMessageBufferSize() : session.getMaxBinaryMessageBufferSize();
  }

  private static Object ask(Class<?> type, String getter, Object owner) throws ReflectiveOperationException {
    Method method = type.getMethod(getter);
    method.setAccessible(true);
    return method.invoke(owner);
  }
}
