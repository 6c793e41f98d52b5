package insula.servlet;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Has the CDI implementation that an app brings fill in {@code @Inject}. Weld and OpenWebBeans hook only into servers
 * that they know, but each leaves its BeanManager in the servlet context. The API is the app's too, hence reflection.
 */
final class Beans {
  private static final String API = "jakarta.enterprise.";
  private static final String MANAGER = "inject.spi.BeanManager";

  private final ClassLoader loader;
  private final Object manager;

  private Beans(ClassLoader loader, Object manager) {
    this.loader = loader;
    this.manager = manager;
  }

  /** Null unless CDI has started. */
  static Beans of(ServletContext context) {
    Object welds = context.getAttribute("org.jboss.weld.environment.servlet." + API + MANAGER);
    Object manager = welds != null ? welds : context.getAttribute(API + MANAGER);
    return manager == null ? null : new Beans(context.getClassLoader(), manager);
  }

  /** As into a non-contextual instance. Returns what ends its dependent beans. */
  Instances.Ending inject(Object instance) throws ServletException {
    Object type = call(manager, MANAGER, "createAnnotatedType", instance.getClass());
    Object factory = call(manager, MANAGER, "getInjectionTargetFactory", type);
    Object target = call(factory, "inject.spi.InjectionTargetFactory", "createInjectionTarget", (Object) null);
    Object dependents = call(manager, MANAGER, "createCreationalContext", (Object) null);
    call(target, "inject.spi.InjectionTarget", "inject", instance, dependents);
    return () -> call(dependents, "context.spi.CreationalContext", "release");
  }

  private Object call(Object receiver, String type, String name, Object... arguments) throws ServletException {
    try {
      for (Method method : loader.loadClass(API + type).getMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
          return method.invoke(receiver, arguments);
        }
      }
      throw new NoSuchMethodException(API + type + "." + name);
    } catch (ReflectiveOperationException failure) {
      throw new ServletException(
          "CDI failed in " + name, failure instanceof InvocationTargetException ? failure.getCause() : failure);
    }
  }
}
