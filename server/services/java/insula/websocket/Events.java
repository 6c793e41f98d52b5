package insula.websocket;

import org.glassfish.tyrus.core.monitoring.ApplicationEventListener;
import org.glassfish.tyrus.core.monitoring.EndpointEventListener;
import org.glassfish.tyrus.core.monitoring.MessageEventListener;

/**
 * Tyrus reports by a session's id, which we do not know. So its reports go to the connection that the thread serves.
 */
final class Events implements ApplicationEventListener, EndpointEventListener {
  /** Set while Tyrus opens a connection, or handles its input. */
  final ThreadLocal<Supervisor> served = new ThreadLocal<>();

  @Override
  public EndpointEventListener onEndpointRegistered(String path, Class<?> endpoint) {
    return this;
  }

  @Override
  public MessageEventListener onSessionOpened(String id) {
    served.get().amendments.sessionMade();
    return MessageEventListener.NO_OP;
  }

  @Override
  public void onError(String id, Throwable failure) {
    if (served.get() != null) {
      served.get().hasFailed = true;
    }
  }

  @Override
  public void onSessionClosed(String id) {}

  @Override
  public void onApplicationInitialized(String name) {}

  @Override
  public void onApplicationDestroyed() {}

  @Override
  public void onEndpointUnregistered(String path) {}
}
