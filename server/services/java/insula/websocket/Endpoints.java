package insula.websocket;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.HandlesTypes;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.server.ServerApplicationConfig;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpoint;
import jakarta.websocket.server.ServerEndpointConfig;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Gives an app that names the WebSocket server API its container, and deploys its endpoints (WebSocket 2.2, 6.2). */
@HandlesTypes({ServerEndpoint.class, ServerApplicationConfig.class, Endpoint.class})
public final class Endpoints implements ServletContainerInitializer {
  @Override
  public void onStartup(Set<Class<?>> found, ServletContext context) throws ServletException {
    Container container = new Container(context);
    context.setAttribute(ServerContainer.class.getName(), container);
    context.addListener(container.logins);
    FilterRegistration.Dynamic filter = context.addFilter("insula-websocket", new UpgradeFilter(container));
    filter.setAsyncSupported(true);
    filter.addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST, DispatcherType.FORWARD), true, "/*");
    try {
      deploy(orNone(found), container);
    } catch (DeploymentException | ReflectiveOperationException failure) {
      throw new ServletException("A WebSocket endpoint cannot be deployed", failure);
    }
  }

  private static void deploy(Set<Class<?>> found, Container container)
      throws DeploymentException, ReflectiveOperationException {
    List<ServerApplicationConfig> choosers = new ArrayList<>();
    Set<Class<? extends Endpoint>> programmatic = new LinkedHashSet<>();
    Set<Class<?>> annotated = new LinkedHashSet<>();
    for (Class<?> type : found) {
      if (!Modifier.isPublic(type.getModifiers()) || Modifier.isAbstract(type.getModifiers())) {
        continue;
      }
      if (ServerApplicationConfig.class.isAssignableFrom(type)) {
        choosers.add((ServerApplicationConfig) type.getConstructor().newInstance());
      }
      if (Endpoint.class.isAssignableFrom(type)) {
        programmatic.add(type.asSubclass(Endpoint.class));
      }
      if (type.isAnnotationPresent(ServerEndpoint.class)) {
        annotated.add(type);
      }
    }

    Set<Class<?>> chosen = choosers.isEmpty() ? annotated : new LinkedHashSet<>();
    for (ServerApplicationConfig chooser : choosers) {
      for (ServerEndpointConfig config : orNone(chooser.getEndpointConfigs(programmatic))) {
        container.addEndpoint(config);
      }
      chosen.addAll(orNone(chooser.getAnnotatedEndpointClasses(annotated)));
    }
    container.scanned.addAll(chosen);
  }

  private static <T> Set<T> orNone(Set<T> set) {
    return Objects.requireNonNullElse(set, Set.of());
  }
}
