package insula.servlet;

import insula.servlet.http.Refusal;
import jakarta.servlet.SessionTrackingMode;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionIdListener;
import jakarta.servlet.http.HttpSessionListener;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A version's HTTP sessions (Servlet 6.1, 7). One expires when it is next asked for, or at the next sweep. */
final class Sessions implements Runnable {
  static final Set<SessionTrackingMode> DEFAULT_TRACKING = Set.of(SessionTrackingMode.COOKIE, SessionTrackingMode.URL);
  private static final long SWEEP_MILLIS = 10_000;
  private static final int TOO_MANY_REQUESTS = 429;

  final WebApp app;
  final SessionCookie cookie;
  final SessionCodec codec;
  SessionStore store;
  Set<SessionTrackingMode> tracking = DEFAULT_TRACKING;
  int timeoutMinutes = 30;
  /** Those that are objects of this version. */
  final Map<String, Session> byId = new ConcurrentHashMap<>();

  /** It has had some, so a request may keep one alive just by naming it (7.6). */
  volatile boolean looksAtEveryRequest;

  /** There is a timer only while there are sessions, so that an idle app needs no thread. */
  private final AtomicBoolean sweepIsDue = new AtomicBoolean();

  Sessions(WebApp app) {
    this.app = app;
    cookie = new SessionCookie(app);
    codec = new SessionCodec(app);
  }

  // --- For requests ---

  /** Null unless {@code id} is that of a live session. */
  Session find(String id) {
    Session session = id == null ? null : store.fetch(id);
    if (id != null && session == null) {
      app.host.routeSession(id, false);
    }
    return session != null && session.checkAlive() ? session : null;
  }

  /** Likewise, and the caller is one of its users. */
  Session join(String id) {
    Session session;
    do {
      session = find(id);
    } while (session != null && !session.join());
    return session;
  }

  /** The caller is its first user, and tells the listeners once it has put the session where they can find it. */
  Session create() {
    if (byId.size() >= app.limits.sessions()) {
      throw new Refusal(TOO_MANY_REQUESTS, "The app has reached its limit of " + app.limits.sessions() + " sessions");
    }
    return keep(new Session(this, Host.newToken(), (int) Math.min(timeoutMinutes * 60L, Integer.MAX_VALUE)));
  }

  void announce(Session session) {
    for (HttpSessionListener listener : app.listeners.session) {
      listener.sessionCreated(new HttpSessionEvent(session));
    }
  }

  void changeId(Session session) {
    String old = session.id;
    store.rename(session, Host.newToken());
    for (HttpSessionIdListener listener : app.listeners.sessionId) {
      listener.sessionIdChanged(new HttpSessionEvent(session), old);
    }
  }

  // --- For the store ---

  Session restore(String id, SessionImage image) {
    Session session = new Session(this, id, image);
    codec.update(session, new SessionImage(), image);
    return keep(session);
  }

  /** Of a session that has departed. What stays behind is unbound. */
  SessionImage pack(Session session) {
    session.announceMove(session.attributes.values(), false);
    SessionImage image = codec.encode(session);
    Set<String> left = new HashSet<>(session.attributes.keySet());
    for (String field : image.fields().keySet()) {
      left.removeAll(SessionCodec.namesIn(field));
    }
    session.unbindWhenUnused(left);
    return image;
  }

  synchronized void refile(Session session, String id) {
    forget(session);
    session.id = id;
    if (session.isAlive()) {
      session.setLeft(false);
      keep(session);
    }
  }

  /** Tells no listener. {@code session} may be null. */
  synchronized void forget(Session session) {
    if (session != null) {
      if (byId.remove(session.id, session)) {
        app.host.routeSession(session.id, false);
      }
      session.setLeft(true);
    }
  }

  /** Has requests with these ids come here rather than to a parallel version. */
  void expect(Set<String> ids) {
    for (String id : ids) {
      route(id);
    }
  }

  void scheduleSweep() {
    if (sweepIsDue.compareAndSet(false, true)) {
      app.host.submit(SWEEP_MILLIS, this);
    }
  }

  // --- For the server ---

  /** The default timeout, then how long each session has been idle; all in milliseconds. */
  long[] census() {
    Session[] held = byId.values().toArray(new Session[0]);
    long[] dormant = store.dormantIdleTimes();
    long[] times = new long[1 + held.length + dormant.length];
    times[0] = timeoutMinutes * 60_000L;
    for (int i = 0; i < held.length; i++) {
      times[1 + i] = held[i].idleMillis();
    }
    System.arraycopy(dormant, 0, times, 1 + held.length, dormant.length);
    return times;
  }

  /** Ends those that have been idle for that long, and counts them. */
  int expire(long idleMillis) {
    store.wakeIdle(idleMillis);
    int count = 0;
    for (Session session : byId.values()) {
      if (session.idleMillis() >= idleMillis && find(session.id) == session && session.idleMillis() >= idleMillis) {
        session.end();
        count++;
      }
    }
    return count;
  }

  void endAll() {
    for (Session session : byId.values()) {
      session.end();
    }
  }

  /** The sweep. Finding a session ends it, unless it has been used elsewhere. */
  @Override
  public void run() {
    sweepIsDue.set(false);
    try {
      store.wakeIdle(Long.MAX_VALUE);
      for (Session session : byId.values()) {
        if (session.looksExpired()) {
          find(session.id);
        }
      }
    } catch (Refusal storeIsAway) {
      // It has said so, and there will be another sweep.
    } finally {
      if (!byId.isEmpty() || store.dormantIdleTimes().length > 0) {
        scheduleSweep();
      }
    }
  }

  private void route(String id) {
    looksAtEveryRequest = store.isNear();
    app.host.routeSession(id, true);
  }

  private Session keep(Session session) {
    byId.put(session.id, session);
    route(session.id);
    scheduleSweep();
    return session;
  }
}
