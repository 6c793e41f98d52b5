package insula.websocket;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.ClientEndpointConfig;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.Extension;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerEndpoint;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.apache.tomcat.websocket.server.WsServerContainer;
import org.glassfish.tyrus.client.ClientManager;
import org.glassfish.tyrus.core.TyrusWebSocketEngine;

/** One app's endpoints, on Tyrus's protocol engine. It starts no thread until a connection needs one. */
public final class Container extends WsServerContainer {
  private static final int DEFAULT_MESSAGE_LIMIT = 4 << 20;
  /** FrameGuard keeps each connection to its own. */
  static final int NO_BUFFER_LIMIT = Integer.MAX_VALUE;

  final Logins logins = new Logins();
  final Events events = new Events();
  final Deflate deflate =
      new Deflate(() -> Objects.requireNonNullElseGet(events.served.get(), () -> new Supervisor(this)));
  /** They are deployed after the app's listeners, which may add one again, as Spring's ServerEndpointExporter does. */
  final Set<Class<?>> scanned = new CopyOnWriteArraySet<>();
  private final String contextPath;
  private volatile TyrusWebSocketEngine engine;
  private ClientManager client;
  private volatile int textLimit;
  private volatile int binaryLimit;
  private volatile long idleTimeout;
  private volatile long sendTimeout;

  Container(ServletContext context) {
    contextPath = context.getContextPath();
    textLimit = limit(context, "org.apache.tomcat.websocket.textBufferSize");
    binaryLimit = limit(context, "org.apache.tomcat.websocket.binaryBufferSize");
  }

  private static int limit(ServletContext context, String parameter) {
    String given = context.getInitParameter(parameter);
    return given == null ? DEFAULT_MESSAGE_LIMIT : Integer.parseInt(given.strip());
  }

  // --- Serving ---

  @Override
  public void addEndpoint(Class<?> annotated) throws DeploymentException {
    if (!scanned.contains(annotated)) {
      engine().register(annotated, contextPath);
    }
  }

  @Override
  public void addEndpoint(ServerEndpointConfig config) throws DeploymentException {
    Class<?> type = config.getEndpointClass();
    if (scanned.contains(type) && type.getAnnotation(ServerEndpoint.class).value().equals(config.getPath())) {
      scanned.remove(type);
    }
    engine().register(new PlacedEndpoint(config, config.getPath(), this), contextPath);
  }

  void deployScanned() throws DeploymentException {
    for (Class<?> annotated : scanned) {
      engine().register(annotated, contextPath);
    }
  }

  /** False if no endpoint has the request's path. */
  boolean upgrade(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
    return engine != null && new Handshake(request, Map.of()).answer(engine, this, response);
  }

  @Override
  public void upgradeHttpToWebSocket(Object request, Object response, ServerEndpointConfig config,
      Map<String, String> pathParameters) throws IOException, DeploymentException {
    HttpServletRequest http = (HttpServletRequest) request;
    TyrusWebSocketEngine single = newEngine();
    single.register(new PlacedEndpoint(config, Handshake.pathOf(http), this), "");
    try {
      if (!new Handshake(http, pathParameters).answer(single, this, (HttpServletResponse) response)) {
        throw new DeploymentException("No endpoint can have the path " + Handshake.pathOf(http));
      }
    } catch (ServletException failure) {
      throw new DeploymentException(failure.getMessage(), failure);
    }
  }

  private synchronized TyrusWebSocketEngine engine() {
    if (engine == null) {
      engine = newEngine();
    }
    return engine;
  }

  private TyrusWebSocketEngine newEngine() {
    return TyrusWebSocketEngine.builder(this)
        .incomingBufferSize(NO_BUFFER_LIMIT)
        .applicationEventListener(events)
        .build();
  }

  /** Never below the default, which is what a handler of partial messages can take in one frame. */
  int messageLimit() {
    return Math.max(DEFAULT_MESSAGE_LIMIT, Math.max(textLimit, binaryLimit));
  }

  // --- Connecting ---

  @Override
  public Session connectToServer(Object annotated, URI path) throws DeploymentException, IOException {
    return client().connectToServer(annotated, path);
  }

  @Override
  public Session connectToServer(Class<?> annotated, URI path) throws DeploymentException, IOException {
    return client().connectToServer(annotated, path);
  }

  @Override
  public Session connectToServer(Endpoint endpoint, ClientEndpointConfig config, URI path)
      throws DeploymentException, IOException {
    return client().connectToServer(endpoint, config, path);
  }

  @Override
  public Session connectToServer(Class<? extends Endpoint> endpoint, ClientEndpointConfig config, URI path)
      throws DeploymentException, IOException {
    return client().connectToServer(endpoint, config, path);
  }

  private synchronized ClientManager client() {
    if (client == null) {
      client = ClientManager.createClient("org.glassfish.tyrus.container.jdk.client.JdkClientContainer", this);
    }
    return client;
  }

  // --- Defaults ---

  @Override
  public int getDefaultMaxTextMessageBufferSize() {
    return textLimit;
  }

  @Override
  public void setDefaultMaxTextMessageBufferSize(int limit) {
    textLimit = limit;
  }

  @Override
  public int getDefaultMaxBinaryMessageBufferSize() {
    return binaryLimit;
  }

  @Override
  public void setDefaultMaxBinaryMessageBufferSize(int limit) {
    binaryLimit = limit;
  }

  @Override
  public long getDefaultMaxSessionIdleTimeout() {
    return idleTimeout;
  }

  @Override
  public void setDefaultMaxSessionIdleTimeout(long millis) {
    idleTimeout = millis;
  }

  @Override
  public long getDefaultAsyncSendTimeout() {
    return sendTimeout;
  }

  @Override
  public void setAsyncSendTimeout(long millis) {
    sendTimeout = millis;
  }

  @Override
  public Set<Extension> getInstalledExtensions() {
    return Set.of(deflate);
  }

  @Override
  public Map<String, Object> getProperties() {
    return Map.of();
  }
}
