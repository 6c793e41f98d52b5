package insula.websocket;

import insula.loaders.IndexedLoader;
import org.apache.tomcat.InstanceManager;
import org.glassfish.tyrus.core.ComponentProvider;

/** Has the servlet engine make endpoints, encoders and decoders, so that they get their resources and callbacks. */
public final class Injector extends ComponentProvider {
  private final InstanceManager instances;

  public Injector() {
    IndexedLoader loader = IndexedLoader.ofCurrentThread();
    instances = loader == null ? null : (InstanceManager) loader.services().get(InstanceManager.class);
  }

  @Override
  public boolean isApplicable(Class<?> type) {
    return instances != null;
  }

  @Override
  public <T> Object create(Class<T> type) {
    try {
      return instances.newInstance(type);
    } catch (Exception failure) {
      throw new IllegalStateException(type.getName() + " cannot be made", failure);
    }
  }

  @Override
  public boolean destroy(Object instance) {
    try {
      if (instances != null) {
        instances.destroyInstance(instance);
      }
      return instances != null;
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException(instance.getClass().getName() + " cannot be destroyed", failure);
    }
  }
}
