package insula.servlet;

import insula.servlet.files.WebRoot;
import insula.servlet.http.Exchange;
import insula.servlet.http.Refusal;
import insula.servlet.http.Urls;
import insula.servlet.tomcat.Rewriting;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** One request from its arrival to the end of its response, over however many workers that takes. */
final class Call {
  final WebApp app;
  final Exchange exchange;
  /** Canonical, and within the app. Rewriting changes it, before any of the app's code runs. */
  String path;
  final Request request;
  final Response response;
  /** The client's request or the latest asynchronous dispatch. */
  Dispatch lastByContainer;
  /** The first filter or servlet on the way here that does not support asynchronous processing. */
  Component<?> forbidsAsync;
  /** Null until the first startAsync. */
  volatile Async async;
  /** Null unless the app has asked for one. It takes effect when the response has ended. */
  volatile Upgrade upgrade;

  private int listenersTold;
  private volatile boolean upgraded;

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
    if (upgraded) {
      return upgrade.resume(event);
    }
    Throwable broken = async.takeOver();
    if (broken != null) {
      fail(broken);
    } else if (event == Exchange.Event.READABLE || event == Exchange.Event.WRITABLE) {
      callListener(event);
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
    if (upgraded) {
      upgrade.destroy();
    } else {
      async.finish();
    }
  }

  /** Whether the default servlet's answer is the same for everybody, and no code of the app's has seen the request. */
  boolean isRepeatable() {
    Dispatch dispatch = request.dispatch;
    return dispatch == request.original && response.getStatus() == HttpServletResponse.SC_OK
        && request.method.equals("GET") && app.listeners.request.isEmpty() && app.addressRules.isEmpty()
        && app.rewriting == null && app.filterMap.select(dispatch.type, dispatch.path, dispatch.servlet).isEmpty()
        && app.constraints.on(path, "GET").isNothing() && app.constraints.on(dispatch.path, "GET").isNothing();
  }

  boolean isAsyncStarted() {
    return async != null && async.isStarted();
  }

  /** The thread that meets an I/O failure may be one of the app's, which would tell nobody. */
  IOException noticed(IOException failure) {
    if (upgraded) {
      upgrade.report(failure);
    } else if (async != null) {
      async.report(failure);
    }
    return failure;
  }

  /** {@code earlier} is the listener that the stream has. */
  void checkMayListen(Object earlier) {
    if (earlier != null) {
      throw new IllegalStateException("The stream already has a listener");
    } else if (!upgraded && !isAsyncStarted()) {
      throw new IllegalStateException("Non-blocking I/O needs an asynchronous or an upgraded request");
    }
  }

  /** Either listener may be null. */
  void tellOfFailure(ReadListener reader, WriteListener writer, Throwable failure) {
    try {
      if (reader != null) {
        reader.onError(failure);
      }
      if (writer != null) {
        writer.onError(failure);
      }
    } catch (Throwable thrown) {
      app.host.error("An I/O listener failed in onError", thrown);
    }
  }

  Async startAsync(ServletRequest request, ServletResponse response, boolean supplied) {
    if (forbidsAsync != null) {
      throw new IllegalStateException("Cannot start asynchronous processing: " + forbidsAsync + " does not support it");
    }
    if (async == null) {
      async = new Async(this);
      suspend();
    }
    async.begin(request, response, supplied);
    return async;
  }

  private void suspend() {
    app.suspended.put(exchange.id, this);
    exchange.suspend();
  }

  /** A failure goes to the stream's own listener first, and on to the call's unless that has dealt with it. */
  private void callListener(Exchange.Event event) {
    boolean reads = event == Exchange.Event.READABLE;
    try {
      if (async.isOpen() && reads) {
        request.body().callListener();
      } else if (async.isOpen()) {
        response.body.outflow.callListener();
      }
    } catch (Throwable failure) {
      tellOfFailure(
          reads ? request.body().dropListener() : null, reads ? null : response.body.outflow.dropListener(), failure);
      if (async.isOpen()) {
        fail(failure);
      }
    }
  }

  /** What the container dispatches to expects streams that wait. */
  private void dropListeners() {
    request.body().dropListener();
    response.body.outflow.dropListener();
  }

  private void serve() throws IOException, ServletException {
    for (int i = 0; i < app.addressRules.size(); i++) {
      if (!app.addressRules.get(i).admits(request.getRemoteAddr())) {
        response.sendError(app.addressRules.get(i).refusal);
        return;
      }
    }
    if (path.isEmpty()) {
      String query = request.getQueryString();
      response.sendRedirect(response.encodeRedirectURL(app.contextPath + "/" + (query == null ? "" : "?" + query)));
      return;
    }
    if (app.rewriting != null && !rewrite()) {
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
    if (app.sessions.looksAtEveryRequest) {
      request.sessionLink().session(false);
    }
    for (; listenersTold < app.listeners.request.size(); listenersTold++) {
      app.listeners.request.get(listenersTold).requestInitialized(new ServletRequestEvent(app.context, request));
    }
    if (app.constraints.isEmpty() && app.login == null || request.identity().admit()) {
      new Chain(this, lastByContainer).doFilter(request, response);
    }
  }

  /** False if a rule has answered. What follows, the constraints too, sees only the new path. */
  private boolean rewrite() throws IOException {
    Rewriting.Outcome outcome = app.rewriting.apply(request, path);
    if (outcome == null) {
      return true;
    } else if (outcome.status() >= HttpServletResponse.SC_BAD_REQUEST) {
      response.sendError(outcome.status());
      return false;
    } else if (outcome.status() != HttpServletResponse.SC_OK) {
      response.sendRedirect(outcome.location(), outcome.status());
      return false;
    }
    request.sessionLink(); // while the URI has the session's id
    Dispatch dispatch = request.original;
    path = outcome.location();
    dispatch.route = app.servletMap.route(path);
    dispatch.servlet = dispatch.route.servlet;
    dispatch.path = dispatch.route.path;
    dispatch.uri = app.contextPath + Urls.encodePath(path);
    dispatch.query = outcome.query();
    return true;
  }

  /** Does what the app has asked for, until it has to be waited for or the call ends. */
  private boolean proceed() {
    for (Async.Step step; async != null && (step = async.next(response.errorPending)) != Async.Step.END;) {
      if (step == Async.Step.WAIT) {
        return true;
      }
      try {
        dropListeners();
        async.runDispatch();
      } catch (Throwable failure) {
        fail(failure);
      }
    }
    end();
    return upgrade != null && switchProtocols();
  }

  private void fail(Throwable failure) {
    int status = ErrorPages.statusFor(failure, response);
    if (status == HttpServletResponse.SC_INTERNAL_SERVER_ERROR || failure instanceof ThreadDeath) {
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
    upgrade = null;
    if (response.body.takeBack()) {
      dropListeners();
      app.errorPages.answer(this, status, failure);
    }
    if (async != null) {
      async.completeUnlessDispatched();
    }
  }

  /** No client hears of a change to its session before that is stored. */
  private void saveSession() {
    try {
      request.saveSession();
    } catch (Refusal refusal) {
      if (response.body.takeBack()) {
        response.startOver();
        app.errorPages.answer(this, refusal.status, refusal);
      }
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
    saveSession();
    request.release();
    if (upgrade == null || response.getStatus() != HttpServletResponse.SC_SWITCHING_PROTOCOLS) {
      upgrade = null;
      response.body.end();
    }
  }

  /** Returns whether the connection stays open. */
  private boolean switchProtocols() {
    if (!response.body.handOver()) {
      return false;
    }
    upgraded = true;
    suspend();
    return upgrade.begin();
  }
}
