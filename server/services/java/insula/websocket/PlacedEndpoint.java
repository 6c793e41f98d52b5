package insula.websocket;

import jakarta.websocket.Decoder;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Encoder;
import jakarta.websocket.Endpoint;
import jakarta.websocket.Extension;
import jakarta.websocket.HandshakeResponse;
import jakarta.websocket.server.HandshakeRequest;
import jakarta.websocket.server.ServerEndpointConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.glassfish.tyrus.core.AnnotatedEndpoint;
import org.glassfish.tyrus.core.ComponentProviderService;
import org.glassfish.tyrus.core.ErrorCollector;

/**
 * An app's configuration of an endpoint, at the path where it is to serve. Given an annotated class, Tyrus would go by
 * the annotation alone, so such a class is presented as a programmatic endpoint.
 */
final class PlacedEndpoint extends ServerEndpointConfig.Configurator implements ServerEndpointConfig {
  private final ServerEndpointConfig config;
  private final String path;
  private final Deflate deflate;
  private final AnnotatedEndpoint annotated;

  PlacedEndpoint(ServerEndpointConfig config, String path, Container container) throws DeploymentException {
    this.deflate = container.deflate;
    this.config = config;
    this.path = path;
    annotated = Endpoint.class.isAssignableFrom(config.getEndpointClass()) ? null : readAnnotations(container.events);
  }

  private AnnotatedEndpoint readAnnotations(Events events) throws DeploymentException {
    ComponentProviderService instances = new ComponentProviderService(ComponentProviderService.create()) {
      @Override
      public <T> Object getEndpointInstance(Class<T> type) throws InstantiationException {
        return config.getConfigurator().getEndpointInstance(type);
      }
    };
    ErrorCollector errors = new ErrorCollector();
    AnnotatedEndpoint endpoint = AnnotatedEndpoint.fromClass(
        config.getEndpointClass(), instances, true, Container.NO_BUFFER_LIMIT, errors, events);
    if (!errors.isEmpty()) {
      throw errors.composeComprehensiveException();
    }
    return endpoint;
  }

  private static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }

  // --- The configuration ---

  @Override
  public String getPath() {
    return path;
  }

  @Override
  public Class<?> getEndpointClass() {
    return annotated == null ? config.getEndpointClass() : AnnotatedEndpoint.class;
  }

  @Override
  public Configurator getConfigurator() {
    return annotated == null ? config.getConfigurator() : this;
  }

  @Override
  public List<Class<? extends Encoder>> getEncoders() {
    return both(config.getEncoders(), annotated == null ? List.of() : annotated.getEndpointConfig().getEncoders());
  }

  @Override
  public List<Class<? extends Decoder>> getDecoders() {
    return both(config.getDecoders(), annotated == null ? List.of() : annotated.getEndpointConfig().getDecoders());
  }

  @Override
  public List<String> getSubprotocols() {
    return config.getSubprotocols();
  }

  @Override
  public List<Extension> getExtensions() {
    return both(List.of(deflate), config.getExtensions());
  }

  @Override
  public Map<String, Object> getUserProperties() {
    return config.getUserProperties();
  }

  // --- The configurator of an annotated class ---

  @Override
  public <T> T getEndpointInstance(Class<T> type) {
    return type.cast(annotated);
  }

  @Override
  public String getNegotiatedSubprotocol(List<String> supported, List<String> requested) {
    return config.getConfigurator().getNegotiatedSubprotocol(supported, requested);
  }

  @Override
  public List<Extension> getNegotiatedExtensions(List<Extension> installed, List<Extension> requested) {
    return config.getConfigurator().getNegotiatedExtensions(installed, requested);
  }

  @Override
  public boolean checkOrigin(String origin) {
    return config.getConfigurator().checkOrigin(origin);
  }

  @Override
  public void modifyHandshake(ServerEndpointConfig session, HandshakeRequest request, HandshakeResponse response) {
    config.getConfigurator().modifyHandshake(session, request, response);
  }
}
