package insula.servlet;

import jakarta.servlet.ServletContext;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;

/** The context as a listener sees it that was added by code: it may not configure the app (Servlet 6.1, 4.4). */
record RestrictedContext(ServletContext whole) implements InvocationHandler {
  private static final Set<String> WITHHELD =
      Set.of("addFilter", "addJspFile", "addListener", "addServlet", "createFilter", "createListener", "createServlet",
          "declareRoles", "getFilterRegistration", "getFilterRegistrations", "getServletRegistration",
          "getServletRegistrations", "getSessionCookieConfig", "setInitParameter", "setRequestCharacterEncoding",
          "setResponseCharacterEncoding", "setSessionTimeout", "setSessionTrackingModes");

  static ServletContext of(ServletContext whole) {
    return (ServletContext) Proxy.newProxyInstance(
        RestrictedContext.class.getClassLoader(), new Class<?>[] {ServletContext.class}, new RestrictedContext(whole));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (WITHHELD.contains(method.getName())) {
      throw new UnsupportedOperationException(
          method.getName() + " is only for listeners that are declared in a descriptor or with @WebListener");
    } else if (method.getName().equals("equals")) {
      return arguments[0] == proxy; // Mojarra files its state under both faces, and must not mix them up
    }
    try {
      return method.invoke(whole, arguments);
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
  }
}
