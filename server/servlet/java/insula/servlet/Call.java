package insula.servlet;

import insula.servlet.files.WebRoot;
import insula.servlet.http.Exchange;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** One request from its arrival to the end of its response, over however many workers that takes. */
final class Call {
  final WebApp app;
  final Exchange exchange;
  final Request request;
  final Response response;
  /** The client's request or the latest asynchronous dispatch. */
  Dispatch lastByContainer;
  /** The first filter or servlet on the way here that does not support asynchronous processing. */
  Component<?> forbidsAsync;
  /** Null until the first startAsync. */
  volatile Async async;

  private final String path;
  private int listenersTold;

  /** {@code fullPath} is canonical and includes the context path. */
  Call(WebApp app, Exchange exchange, String head, String fullPath, long contentLength) {
    this.app = app;
    this.exchange = exchange;
    path = fullPath.substring(app.contextPath.length());
    request = new Request(this, head, app.servletMap.route(path.isEmpty() ? "/" : path), contentLength);
    response = new Response(this);
    lastByContainer = request.dispatch;
  }

  /** Returns whether the call waits for the app. */
  boolean begin() {
    try {
      serve();
    } catch (Throwable failure) {
      fail(failure);
    }
    return proceed();
  }

  /** Returns whether the call still waits for the app. */
  boolean resume(Exchange.Event event) {
    Throwable broken = async.takeOver();
    if (broken != null) {
      fail(broken);
    } else if (event == Exchange.Event.TIMEOUT) {
      expire(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
    } else if (event == Exchange.Event.STOPPING) {
      expire(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
    }
    return proceed();
  }

  /** The app stops, and no worker will resume the call. */
  void abandon() {
    exchange.abort();
    async.finish();
  }

  boolean isAsyncStarted() {
    return async != null && async.isStarted();
  }

  /** The thread that meets an I/O failure may be one of the app's, which would tell nobody. */
  IOException noticed(IOException failure) {
    if (async != null) {
      async.report(failure);
    }
    return failure;
  }

  Async startAsync(ServletRequest request, ServletResponse response, boolean supplied) {
    if (forbidsAsync != null) {
      throw new IllegalStateException("Cannot start asynchronous processing: " + forbidsAsync + " does not support it");
    }
    if (async == null) {
      async = new Async(this);
      app.suspended.put(exchange.id, this);
      exchange.suspend();
    }
    async.begin(request, response, supplied);
    return async;
  }

  private void serve() throws IOException, ServletException {
    if (path.isEmpty()) {
      String query = request.getQueryString();
      response.sendRedirect(app.contextPath + "/" + (query == null ? "" : "?" + query));
      return;
    }
    if (WebRoot.isPrivate(path)) {
      response.sendError(HttpServletResponse.SC_NOT_FOUND);
      return;
    }
    if (request.getMethod().equals("TRACE")) {
      // HttpServlet would echo the request's cookies and credentials.
      response.setHeader("Allow", "GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS");
      response.sendError(HttpServletResponse.SC_METHOD_NOT_ALLOWED);
      return;
    }
    for (; listenersTold < app.listeners.request.size(); listenersTold++) {
      app.listeners.request.get(listenersTold).requestInitialized(new ServletRequestEvent(app.context, request));
    }
    // The route's path differs for a welcome file.
    if (app.constraints.isEmpty()
        || app.constraints.admit(path, request.getMethod(), response)
            && app.constraints.admit(lastByContainer.path, request.getMethod(), response)) {
      new Chain(this, lastByContainer).doFilter(request, response);
    }
  }

  /** Does what the app has asked for, until it has to be waited for or the call ends. */
  private boolean proceed() {
    for (Async.Step step; async != null && (step = async.next(response.errorPending)) != Async.Step.END;) {
      if (step == Async.Step.WAIT) {
        return true;
      }
      try {
        async.runDispatch();
      } catch (Throwable failure) {
        fail(failure);
      }
    }
    end();
    return false;
  }

  private void fail(Throwable failure) {
    int status = ErrorPages.statusFor(failure, response);
    if (status == HttpServletResponse.SC_INTERNAL_SERVER_ERROR) {
      app.host.error(request.getMethod() + " " + app.contextPath + path + " failed", failure);
    }
    if (async == null || !async.offerFailure(failure)) {
      answerError(status, failure);
    }
  }

  private void expire(int status) {
    if (!async.offerTimeout()) {
      if (!response.body.committed) {
        answerError(status, null);
      }
      async.complete();
    }
  }

  private void answerError(int status, Throwable failure) {
    if (response.body.committed) {
      response.body.breakOff();
    } else {
      app.errorPages.answer(this, status, failure);
    }
    if (async != null) {
      async.completeUnlessDispatched();
    }
  }

  private void end() {
    if (response.errorPending) {
      app.errorPages.answer(this, response.getStatus(), null);
    }
    if (async != null) {
      async.finish();
      app.suspended.remove(exchange.id);
    }
    while (listenersTold > 0) {
      try {
        app.listeners.request.get(--listenersTold).requestDestroyed(new ServletRequestEvent(app.context, request));
      } catch (Throwable failure) {
        app.host.error("A request listener failed", failure);
      }
    }
    request.release();
    response.body.end();
  }
}
