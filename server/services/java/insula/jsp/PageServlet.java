package insula.jsp;

import jakarta.servlet.ServletConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;
import org.apache.jasper.servlet.JspServlet;

/** Jasper's servlet, with the defaults of a server whose pages change only by a deployment. */
@SuppressWarnings("serial")
public final class PageServlet extends JspServlet {
  private static final Map<String, String> DEFAULTS = Map.of("development", "false", "displaySourceFragment", "false");

  @Override
  public void init(ServletConfig declared) throws ServletException {
    Pages.prepare(declared.getServletContext());
    Map<String, String> parameters = new HashMap<>(DEFAULTS);
    for (String name : Collections.list(declared.getInitParameterNames())) {
      parameters.put(name, declared.getInitParameter(name));
    }
    super.init(new Config(declared, parameters));
  }

  private record Config(ServletConfig declared, Map<String, String> parameters) implements ServletConfig {
    @Override
    public String getServletName() {
      return declared.getServletName();
    }

    @Override
    public ServletContext getServletContext() {
      return declared.getServletContext();
    }

    @Override
    public String getInitParameter(String name) {
      return parameters.get(name);
    }

    @Override
    public Enumeration<String> getInitParameterNames() {
      return Collections.enumeration(parameters.keySet());
    }
  }
}
