package insula.servlet;

import insula.servlet.http.Limits;
import insula.servlet.http.Refusal;
import jakarta.servlet.SessionTrackingMode;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionIdListener;
import jakarta.servlet.http.HttpSessionListener;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** An app's HTTP sessions (Servlet 6.1, 7). One expires when it is next asked for, or at the next sweep. */
final class Sessions implements Runnable {
  static final Set<SessionTrackingMode> DEFAULT_TRACKING = Set.of(SessionTrackingMode.COOKIE, SessionTrackingMode.URL);
  private static final long SWEEP_MILLIS = 10_000;

  final WebApp app;
  final SessionCookie cookie;
  Set<SessionTrackingMode> tracking = DEFAULT_TRACKING;
  int timeoutMinutes = 30;

  private final Map<String, Session> byId = new ConcurrentHashMap<>();
  /** There is a timer only while there are sessions, so that an idle app needs no thread. */
  private final AtomicBoolean sweepIsDue = new AtomicBoolean();

  Sessions(WebApp app) {
    this.app = app;
    cookie = new SessionCookie(app);
  }

  /** Null unless {@code id} is that of a live session. */
  Session find(String id) {
    Session session = id == null ? null : byId.get(id);
    return session != null && session.checkAlive() ? session : null;
  }

  /** The caller is its first user, and tells the listeners once it has put the session where they can find it. */
  Session create() {
    if (byId.size() >= Limits.SESSIONS) {
      throw new Refusal(HttpServletResponse.SC_SERVICE_UNAVAILABLE, "The app has " + Limits.SESSIONS + " sessions");
    }
    Session session = new Session(this, Host.newToken(), (int) Math.min(timeoutMinutes * 60L, Integer.MAX_VALUE));
    byId.put(session.getId(), session);
    scheduleSweep();
    return session;
  }

  void announce(Session session) {
    for (HttpSessionListener listener : app.listeners.session) {
      listener.sessionCreated(new HttpSessionEvent(session));
    }
  }

  void changeId(Session session) {
    String old;
    synchronized (byId) {
      old = session.id;
      session.id = Host.newToken();
      if (byId.remove(old) != null) {
        byId.put(session.id, session);
      }
    }
    for (HttpSessionIdListener listener : app.listeners.sessionId) {
      listener.sessionIdChanged(new HttpSessionEvent(session), old);
    }
  }

  void remove(Session session) {
    synchronized (byId) {
      byId.remove(session.id);
    }
  }

  void endAll() {
    for (Session session : byId.values()) {
      session.end();
    }
  }

  /** The sweep. */
  @Override
  public void run() {
    sweepIsDue.set(false);
    for (Session session : byId.values()) {
      session.checkAlive();
    }
    if (!byId.isEmpty()) {
      scheduleSweep();
    }
  }

  private void scheduleSweep() {
    if (sweepIsDue.compareAndSet(false, true)) {
      app.host.submit(SWEEP_MILLIS, this);
    }
  }
}
