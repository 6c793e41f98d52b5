package insula.jsp;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.jasper.compiler.TldCache;
import org.apache.jasper.servlet.JasperInitializer;
import org.apache.jasper.servlet.TldScanner;
import org.apache.tomcat.JarScanner;

/**
 * Sets Jasper up for one app, which means reading all its tag libraries. That waits for the first page, unless a tag
 * library declares a listener: then this is one of the app's initializers.
 */
public final class Pages extends JasperInitializer {
  private final boolean addsListeners;

  public Pages() {
    this(true);
  }

  private Pages(boolean addsListeners) {
    this.addsListeners = addsListeners;
  }

  static void prepare(ServletContext context) throws ServletException {
    synchronized (context.getAttribute(ServletContext.TEMPDIR)) {
      if (TldCache.getInstance(context) == null) {
        new Pages(false).onStartup(null, context);
      }
      if (context.getAttribute(OlderPages.class.getName()) == null) {
        try {
          OlderPages.updateUnder("/", context);
        } catch (IOException failure) {
          throw new ServletException("The app's pages cannot be prepared", failure);
        }
        context.setAttribute(OlderPages.class.getName(), true);
      }
    }
  }

  @Override
  public void onStartup(Set<Class<?>> none, ServletContext context) throws ServletException {
    new PageRuntime().onStartup(none, context);
    super.onStartup(none, context);
  }

  @Override
  protected TldScanner newTldScanner(
      ServletContext context, boolean namespaceAware, boolean validate, boolean blockExternal) {
    context.setAttribute(JarScanner.class.getName(), new TagLibraryJars());
    TldScanner scanner = new TldScanner(context, namespaceAware, validate, true) {
      @Override
      public List<String> getListeners() {
        return addsListeners ? super.getListeners() : List.of();
      }
    };
    new BundleEntities(context).serve(scanner);
    return scanner;
  }
}
