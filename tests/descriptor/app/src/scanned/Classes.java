package scanned;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Servlet;
import jakarta.servlet.annotation.HandlesTypes;
import jakarta.servlet.annotation.WebFilter;
import jakarta.servlet.annotation.WebInitParam;
import jakarta.servlet.annotation.WebListener;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Class files for the scan to read. None is ever loaded. */
@SuppressWarnings("serial")
class Classes {
  @WebServlet(name = "page", urlPatterns = {"/a", "*.b"}, loadOnStartup = 3, asyncSupported = true,
      initParams = { @WebInitParam(name = "one", value = "annotation")
                     , @WebInitParam(name = "two", value = "2") })
  static class Page extends HttpServlet {}

  @WebFilter(value = "/*", dispatcherTypes = DispatcherType.ERROR)
  static class Guard {}

  @WebListener
  static class Ear {}

  @HandlesTypes({Servlet.class, Extension.class, Marked.class})
  static class Initializer {}

  interface Extension {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface Marked {}

  abstract static class Direct implements Extension {}

  static class Indirect extends Direct {}

  static class WithMarkedField {
    @Marked int field;
  }
}
