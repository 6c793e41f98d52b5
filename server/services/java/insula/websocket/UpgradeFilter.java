package insula.websocket;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import java.io.IOException;

/** Takes the opening handshakes for the app's endpoints, after its declared filters have seen them. */
record UpgradeFilter(Container container) implements Filter {
  @Override
  public void init(FilterConfig config) throws ServletException {
    try {
      container.deployScanned();
    } catch (DeploymentException failure) {
      throw new ServletException("A WebSocket endpoint cannot be deployed", failure);
    }
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    boolean taken = request instanceof HttpServletRequest http
        && "websocket".equalsIgnoreCase(http.getHeader("Upgrade")) && http.getMethod().equals("GET")
        && container.upgrade(http, (HttpServletResponse) response);
    if (!taken) {
      chain.doFilter(request, response);
    }
  }

  @Override
  public void destroy() {
    container.shutdown();
  }
}
