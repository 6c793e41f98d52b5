package insula.servlet;

import jakarta.servlet.SessionTrackingMode;
import jakarta.servlet.http.Cookie;

/** Ties one request to its session (Servlet 6.1, 7.1). An id that a client makes up is never adopted. */
final class SessionLink {
  String requestedId;
  boolean fromCookie;

  private final Call call;
  private final Sessions sessions;
  private Session session;
  private boolean lookedUp;
  /** It has been released, or could not be saved. */
  private boolean isDone;

  SessionLink(Call call) {
    this.call = call;
    sessions = call.app.sessions;
    if (sessions.tracking.contains(SessionTrackingMode.COOKIE)) {
      // A browser sends the root app's cookie of the same name too.
      for (Cookie cookie : call.request.cookies()) {
        if (cookie.getName().equals(sessions.cookie.name()) && (!fromCookie || sessions.find(requestedId) == null)) {
          requestedId = cookie.getValue();
          fromCookie = true;
        }
      }
    }
    if (!fromCookie && sessions.tracking.contains(SessionTrackingMode.URL)) {
      requestedId = idInPath(call.request.original.uri, sessions.cookie.pathParameter());
      if (requestedId == null) {
        requestedId = idInPath(call.request.original.uri, SessionCookie.USUAL_PATH_PARAMETER);
      }
    }
  }

  Session session(boolean create) {
    if (!lookedUp) {
      session = sessions.join(requestedId);
      lookedUp = true;
    }
    if (session != null && !session.isAlive()) {
      session = null;
    }
    if (session == null && create) {
      if (call.response.body.committed && sessions.tracking.contains(SessionTrackingMode.COOKIE)) {
        throw new IllegalStateException("Cannot create a session after the response has been committed");
      }
      session = sessions.create();
      sendCookie();
      sessions.announce(session);
    }
    return session;
  }

  String changeId() {
    if (session(false) == null) {
      throw new IllegalStateException("The request has no session");
    }
    sessions.changeId(session);
    requestedId = requestedId == null ? null : session.id;
    sendCookie();
    return session.id;
  }

  /** Null unless links have to carry the id. */
  String idForUrls() {
    return fromCookie || !sessions.tracking.contains(SessionTrackingMode.URL) || session(false) == null ? null
                                                                                                        : session.id;
  }

  boolean isRequestedIdValid() {
    return session(false) != null && session.id.equals(requestedId);
  }

  /** Throws Refusal at most once, so that the error can be answered. */
  void save() {
    if (session != null && !isDone) {
      isDone = true;
      sessions.store.save(session);
      isDone = false;
    }
  }

  void release() {
    isDone = true;
    if (session != null) {
      session.leave();
    }
  }

  private void sendCookie() {
    if (sessions.tracking.contains(SessionTrackingMode.COOKIE)) {
      call.response.setSessionCookie(sessions.cookie.carrying(session.id, call.exchange.isSecure));
    }
  }

  private static String idInPath(String uri, String parameter) {
    int at = uri.lastIndexOf(parameter);
    if (at < 0) {
      return null;
    }
    int start = at + parameter.length();
    int end = start;
    while (end < uri.length() && uri.charAt(end) != ';' && uri.charAt(end) != '/') {
      end++;
    }
    return uri.substring(start, end);
  }
}
