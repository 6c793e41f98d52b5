package insula.servlet;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletException;
import java.util.Collection;
import java.util.EnumSet;

/** One filter through its life (Servlet 6.1, 6.2.1). */
public final class ManagedFilter extends Component<Filter> implements FilterRegistration.Dynamic, FilterConfig {
  private static final String[] NONE = {};

  Filter instance;

  ManagedFilter(WebApp app, String name) {
    super(app, name, Filter.class);
  }

  void start() throws ServletException {
    instance = create();
    instance.init(this);
    app.components.initialized.add(this);
  }

  @Override
  void destroy() {
    instance.destroy();
    app.instances.destroy(instance);
  }

  @Override
  public void addMappingForServletNames(EnumSet<DispatcherType> types, boolean afterDeclared, String... names) {
    app.lifecycle.checkConfigurable();
    checkNotEmpty(names);
    app.filterMap.add(this, types, afterDeclared, NONE, names);
  }

  @Override
  public void addMappingForUrlPatterns(EnumSet<DispatcherType> types, boolean afterDeclared, String... patterns) {
    app.lifecycle.checkConfigurable();
    checkNotEmpty(patterns);
    app.filterMap.add(this, types, afterDeclared, patterns, NONE);
  }

  @Override
  public Collection<String> getServletNameMappings() {
    return app.filterMap.servletNamesOf(this);
  }

  @Override
  public Collection<String> getUrlPatternMappings() {
    return app.filterMap.patternsOf(this);
  }

  @Override
  public String getFilterName() {
    return getName();
  }

  @Override
  public String toString() {
    return "the filter " + getName() + " (" + getClassName() + ")";
  }
}
