package insula.websocket;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.channels.AsynchronousChannelGroup;
import java.util.concurrent.ExecutorService;

/**
 * The threads of the connections that an app opens as a client. Tyrus keeps them in statics, with no way to end them.
 */
public final class ClientThreads {
  public static final String TRANSPORT = "org.glassfish.tyrus.container.jdk.client.TransportFilter";

  private ClientThreads() {}

  /** {@code transport} is the app's own copy of that class. Connections that are still open are cut. */
  public static void end(Class<?> transport) throws ReflectiveOperationException, IOException {
    if (read(transport, "channelGroup") instanceof AsynchronousChannelGroup group) {
      group.shutdownNow();
    }
    ((ExecutorService) read(transport, "connectionCloseScheduler")).shutdownNow();
  }

  private static Object read(Class<?> owner, String name) throws ReflectiveOperationException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(null);
  }
}
