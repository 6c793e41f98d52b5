package insula.servlet;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.List;

/** The filters and the servlet of one dispatch. */
public final class Chain implements FilterChain {
  private final Call call;
  private final List<ManagedFilter> filters;
  private final ManagedServlet servlet;
  private int next;

  Chain(Call call, Dispatch dispatch) {
    this.call = call;
    this.servlet = dispatch.servlet;
    this.filters = call.app.filterMap.select(dispatch.type, dispatch.byName ? null : dispatch.path, servlet);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response) throws IOException, ServletException {
    Component<?> before = call.forbidsAsync;
    int position = next;
    Component<?> component = position < filters.size() ? filters.get(next++) : servlet;
    if (before == null && !component.asyncSupported) {
      call.forbidsAsync = component;
    }
    try {
      if (component == servlet) {
        servlet.service(request, response);
      } else {
        filters.get(position).instance.doFilter(request, response, this);
      }
    } finally {
      call.forbidsAsync = before;
    }
  }
}
