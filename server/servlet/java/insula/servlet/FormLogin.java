package insula.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import insula.servlet.http.Limits;
import insula.servlet.http.Refusal;
import insula.servlet.http.Urls;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Servlet 6.1, 13.6.3. The request that met the login page waits in the session, and is played again afterwards. */
record FormLogin(String loginPage, String errorPage) implements Login {
  private static final String ACTION = "/j_security_check";
  // The session's notes on the request that waits.
  private static final String TARGET = "login.target";
  private static final String METHOD = "login.method";
  private static final String CONTENT_TYPE = "login.content-type";
  private static final String BODY = "login.body";

  @Override
  public boolean intercept(Call call) throws IOException, ServletException {
    if (call.path.endsWith(ACTION)) {
      checkForm(call);
      return true;
    }
    Session session = call.request.identity().user == null ? null : call.request.sessionLink().session(false);
    if (session != null && targetOf(call).equals(session.notes.get(TARGET)) && session.notes.remove(TARGET) != null) {
      String method = session.notes.remove(METHOD);
      String contentType = session.notes.remove(CONTENT_TYPE);
      String body = session.notes.remove(BODY);
      if (body != null && method != null && call.request.method.equals("GET")) {
        call.request.replay(method, contentType, body.getBytes(ISO_8859_1));
      }
    }
    return false;
  }

  @Override
  public boolean authenticate(Call call, HttpServletResponse response) throws IOException, ServletException {
    Request request = call.request;
    byte[] body = request.body().readNBytes(Limits.BODY_KEPT_FOR_LOGIN + 1);
    if (body.length > Limits.BODY_KEPT_FOR_LOGIN) {
      throw new Refusal(413, "Log in first: a body of over " + Limits.BODY_KEPT_FOR_LOGIN + " bytes is not kept");
    }
    Session session = request.sessionLink().session(true);
    boolean onlyReads = request.method.equals("GET") || request.method.equals("HEAD");
    session.note(TARGET, targetOf(call));
    session.note(METHOD, request.method);
    session.note(CONTENT_TYPE, request.getContentType());
    session.note(BODY, onlyReads ? null : new String(body, ISO_8859_1));
    show(loginPage, call, response);
    return false;
  }

  @Override
  public String type() {
    return "FORM";
  }

  private void checkForm(Call call) throws IOException, ServletException {
    Request request = call.request;
    if (!request.identity().logIn(request.getParameter("j_username"), request.getParameter("j_password"))) {
      show(errorPage, call, call.response);
      return;
    }
    String target = request.sessionLink().session(true).notes.get(TARGET);
    request.identity().remember();
    // An id goes into the URL only for a client that has sent it that way: it now stands for a user.
    target = target != null ? target : call.app.contextPath + "/";
    call.response.sendRedirect(
        request.isRequestedSessionIdFromURL() ? call.response.encodeRedirectURL(target) : target);
  }

  /** Made from the canonical path, so that it cannot lead to another site. */
  private static String targetOf(Call call) {
    String query = call.request.original.query;
    return call.app.contextPath + Urls.encodePath(call.path) + (query == null ? "" : "?" + query);
  }

  private static void show(String page, Call call, HttpServletResponse response) throws IOException, ServletException {
    if (page.isEmpty()) {
      response.sendError(500, "The app's <form-login-config> names no page for this");
      return;
    }
    Dispatcher dispatcher = Dispatcher.forPath(call.app, page);
    if (dispatcher == null) {
      throw new ServletException("The login form's page " + page + " is outside the app");
    }
    // A cache would take it for the page that was asked for.
    response.setHeader("Cache-Control", "no-store");
    String method = call.request.method;
    call.request.method = method.equals("HEAD") ? method : "GET";
    try {
      dispatcher.forward(call.request, response);
    } finally {
      call.request.method = method;
    }
  }
}
