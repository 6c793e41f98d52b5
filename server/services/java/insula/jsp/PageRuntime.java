package insula.jsp;

import insula.loaders.IndexedLoader;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.jsp.JspFactory;
import java.util.Set;
import org.apache.jasper.runtime.JspFactoryImpl;
import org.apache.tomcat.InstanceManager;

/** What a page needs once it is compiled. An app that brings compiled pages has this among its initializers. */
public final class PageRuntime implements ServletContainerInitializer {
  static {
    JspFactory.setDefaultFactory(new JspFactoryImpl());
  }

  @Override
  public void onStartup(Set<Class<?>> none, ServletContext context) {
    Object instances = ((IndexedLoader) context.getClassLoader()).services().get(InstanceManager.class);
    context.setAttribute(InstanceManager.class.getName(), instances);
  }
}
