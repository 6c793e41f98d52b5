package insula.websocket;

import jakarta.websocket.Session;
import java.lang.reflect.Field;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.glassfish.tyrus.spi.WebSocketEngine.UpgradeInfo;

/**
 * Where one of Tyrus's sessions must behave otherwise than it would. Tyrus has no switch for these, hence the
 * reflection.
 */
public final class Amendments {
  /** Null until Tyrus has made it. */
  Session session;

  private final UpgradeInfo upgrade;
  private final Map<String, String> pathParameters;

  Amendments(UpgradeInfo upgrade, Map<String, String> pathParameters) {
    this.upgrade = upgrade;
    this.pathParameters = pathParameters;
  }

  /** Before the endpoint sees the session, whose path parameters would include the query's. */
  void sessionMade() {
    Object socket = get(get(upgrade, "protocolHandler"), "webSocket");
    session = (Session) ((Map<?, ?>) get(get(upgrade, "endpointWrapper"), "webSocketToSession")).get(socket);
    set(session, "pathParameters", pathParameters);
    // Tyrus would complete the URI at each call, and decode its query on the way.
    set(session, "requestURI", session.getRequestURI().resolve((URI) get(session, "requestURI")));
  }

  /**
   * Tyrus would take the next message in several frames for the rest of the one that has failed. amend/Amend.java has
   * it call this.
   */
  @SuppressWarnings("unchecked")
  public static void afterFailure(Session session) {
    ((AtomicReference<Enum<?>>) get(session, "state"))
        .updateAndGet(
            state -> state.name().startsWith("RECEIVING") ? Enum.valueOf(state.getDeclaringClass(), "RUNNING") : state);
  }

  private static Object get(Object owner, String name) {
    try {
      return field(owner, name).get(owner);
    } catch (ReflectiveOperationException changed) {
      throw new AssertionError(changed);
    }
  }

  private static void set(Object owner, String name, Object value) {
    try {
      field(owner, name).set(owner, value);
    } catch (ReflectiveOperationException changed) {
      throw new AssertionError(changed);
    }
  }

  private static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
