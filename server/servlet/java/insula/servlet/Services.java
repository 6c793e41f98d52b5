package insula.servlet;

import insula.loaders.IndexedLoader;
import insula.resources.Resources;
import insula.websocket.ClientThreads;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import org.apache.tomcat.InstanceManager;

/** What the engine does for an app's JNDI names, pages and WebSocket endpoints. */
final class Services implements InstanceManager {
  private final WebApp app;
  private final String appName;
  private Resources resources;

  Services(WebApp app, String appName) {
    this.app = app;
    this.appName = appName;
    ((IndexedLoader) app.loader).services().put(InstanceManager.class, this);
  }

  void bind(String name, String[] attributes) {
    if (resources == null) {
      resources = new Resources((IndexedLoader) app.loader, appName, text -> app.host.log(Host.Level.WARNING, text));
    }
    resources.bind(name, attributes);
  }

  void close() {
    if (resources != null) {
      resources.close(app.host::error);
    }
    try {
      if (((IndexedLoader) app.loader).findResource(ClientThreads.TRANSPORT.replace('.', '/') + ".class") != null) {
        ClientThreads.end(app.loader.loadClass(ClientThreads.TRANSPORT));
      }
    } catch (ReflectiveOperationException | IOException failure) {
      app.host.error("The WebSocket client's threads cannot be ended", failure);
    }
  }

  // --- Pages, tags and endpoints are managed like servlets ---

  @Override
  public Object newInstance(Class<?> type) throws InvocationTargetException {
    try {
      return app.instances.create(type);
    } catch (ServletException failure) {
      throw new InvocationTargetException(failure);
    }
  }

  @Override
  public Object newInstance(String className) throws InvocationTargetException, ClassNotFoundException {
    return newInstance(className, app.loader);
  }

  @Override
  public Object newInstance(String className, ClassLoader loader)
      throws InvocationTargetException, ClassNotFoundException {
    return newInstance(loader.loadClass(className));
  }

  @Override
  public void newInstance(Object made) throws InvocationTargetException {
    try {
      app.instances.prepare(made);
    } catch (ServletException failure) {
      throw new InvocationTargetException(failure);
    }
  }

  @Override
  public void destroyInstance(Object instance) {
    app.instances.destroy(instance);
  }
}
