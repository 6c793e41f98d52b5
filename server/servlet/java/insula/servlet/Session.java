package insula.servlet;

import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpSessionActivationListener;
import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionBindingListener;
import jakarta.servlet.http.HttpSessionEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One HTTP session. It has a lock of its own, since apps synchronize on the session itself. */
public final class Session implements HttpSession {
  /** While ENDING, the listeners can still read it. */
  private enum State { ALIVE, ENDING, ENDED }

  volatile String id;
  final long created;
  final Map<String, Object> attributes = new ConcurrentHashMap<>();
  /** The container's own, which the app can neither see nor set. */
  final Map<String, String> notes = new ConcurrentHashMap<>();
  /** Null until it has been there. */
  volatile RedisSessions.Known inRedis;
  /** Null unless it has gone to another version: what that has been told of it. */
  volatile SessionImage asSent;

  private final Sessions sessions;
  private final Object lock = new Object();
  private volatile State state = State.ALIVE;
  /** It is no longer this version's, though requests that have it may go on using the object. */
  private volatile boolean hasLeft;
  private volatile int maxIdleSeconds;
  private volatile boolean isNew;
  /** When a request last left it. */
  private volatile long idleSince;
  /** When the latest request came, and the one before that. */
  private volatile long arrival;
  private volatile long previousArrival;
  /** The requests that are using it, and keep it from expiring. Changed under the lock. */
  private volatile int users;
  /** The attributes that have not moved with it, for its last user to unbind. Guarded by the lock. */
  private Set<String> leftBehind = Set.of();

  /** A new one, with its first user. */
  Session(Sessions sessions, String id, int maxIdleSeconds) {
    this.sessions = sessions;
    this.id = id;
    this.maxIdleSeconds = maxIdleSeconds;
    created = idleSince = arrival = previousArrival = System.currentTimeMillis();
    isNew = true;
    users = 1;
  }

  /** One from elsewhere, for the codec to fill. */
  Session(Sessions sessions, String id, SessionImage image) {
    this.sessions = sessions;
    this.id = id;
    created = image.number(SessionImage.CREATED);
  }

  /** Returns false if it has ended or left meanwhile. */
  boolean join() {
    synchronized (lock) {
      if (hasLeft || !isAlive()) {
        return false;
      }
      users++;
      isNew = false;
      previousArrival = arrival;
      arrival = System.currentTimeMillis();
      return true;
    }
  }

  void leave() {
    Set<String> unused = Set.of();
    synchronized (lock) {
      idleSince = System.currentTimeMillis();
      if (--users == 0 && hasLeft) {
        lock.notifyAll();
        unused = leftBehind;
      }
    }
    unbind(unused);
  }

  /** By a request that went elsewhere. */
  void accessedAt(long millis) {
    if (millis > idleSince) {
      idleSince = arrival = millis;
    }
  }

  long idleMillis() {
    return users > 0 ? 0 : System.currentTimeMillis() - idleSince;
  }

  /** A null text removes the note. */
  void note(String name, String text) {
    if (text == null) {
      notes.remove(name);
    } else {
      notes.put(name, text);
    }
  }

  // --- Moving ---

  boolean hasLeft() {
    return hasLeft;
  }

  void setLeft(boolean hasLeft) {
    this.hasLeft = hasLeft;
  }

  /** Takes no further users, and waits for those that it has. Returns whether it is still alive. */
  boolean depart(long patienceMillis) {
    synchronized (lock) {
      hasLeft = true;
      long deadline = System.currentTimeMillis() + patienceMillis;
      try {
        for (long left = patienceMillis; users > 0 && left > 0; left = deadline - System.currentTimeMillis()) {
          lock.wait(left);
        }
      } catch (InterruptedException impatient) {
        Thread.currentThread().interrupt();
      }
      return isAlive();
    }
  }

  void unbindWhenUnused(Set<String> names) {
    synchronized (lock) {
      if (users > 0) {
        leftBehind = names;
        return;
      }
    }
    unbind(names);
  }

  void announceMove(Collection<Object> values, boolean hasArrived) {
    Set<Object> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
    distinct.addAll(values);
    for (Object value : distinct) {
      try {
        if (value instanceof HttpSessionActivationListener listener && hasArrived) {
          listener.sessionDidActivate(new HttpSessionEvent(this));
        } else if (value instanceof HttpSessionActivationListener listener) {
          listener.sessionWillPassivate(new HttpSessionEvent(this));
        }
      } catch (Throwable failure) {
        sessions.app.host.error("The activation listener " + value.getClass().getName() + " failed", failure);
      }
    }
  }

  // --- Ending ---

  boolean isAlive() {
    return state == State.ALIVE;
  }

  boolean looksExpired() {
    return maxIdleSeconds > 0 && idleMillis() >= maxIdleSeconds * 1000L;
  }

  /** Ends it if it has been idle for too long. */
  boolean checkAlive() {
    synchronized (lock) {
      if (!isAlive() || !looksExpired()) {
        return isAlive();
      }
      state = State.ENDING;
    }
    dissolve();
    return false;
  }

  void end() {
    synchronized (lock) {
      if (!isAlive()) {
        return;
      }
      state = State.ENDING;
    }
    dissolve();
  }

  /** No listener's failure may keep the others from hearing of it. */
  private void unbind(Collection<String> names) {
    for (String name : names) {
      try {
        removeAttribute(name);
      } catch (Throwable failure) {
        sessions.app.host.error("A listener to the session attribute " + name + " failed", failure);
      }
    }
  }

  /** Of the daemons that share a session, the one that erases it tells its listeners. */
  private void dissolve() {
    try {
      if (sessions.store.erase(this)) {
        announceEnd();
        unbind(attributes.keySet());
      }
    } finally {
      sessions.forget(this);
      state = State.ENDED;
    }
  }

  private void announceEnd() {
    WebApp app = sessions.app;
    for (int i = app.listeners.session.size() - 1; i >= 0; i--) {
      try {
        app.listeners.session.get(i).sessionDestroyed(new HttpSessionEvent(this));
      } catch (Throwable failure) {
        app.host.error("A session listener failed", failure);
      }
    }
  }

  private void checkValid() {
    if (state == State.ENDED) {
      throw new IllegalStateException("The session has been invalidated");
    }
  }

  @Override
  public String getId() {
    return id;
  }

  @Override
  public long getCreationTime() {
    checkValid();
    return created;
  }

  @Override
  public long getLastAccessedTime() {
    checkValid();
    return users > 0 ? previousArrival : arrival;
  }

  @Override
  public boolean isNew() {
    checkValid();
    return isNew;
  }

  @Override
  public ServletContext getServletContext() {
    return sessions.app.context;
  }

  @Override
  public void setMaxInactiveInterval(int seconds) {
    maxIdleSeconds = seconds;
  }

  @Override
  public int getMaxInactiveInterval() {
    return maxIdleSeconds;
  }

  @Override
  public Object getAttribute(String name) {
    checkValid();
    return name == null ? null : attributes.get(name);
  }

  @Override
  public Enumeration<String> getAttributeNames() {
    checkValid();
    return Collections.enumeration(new ArrayList<>(attributes.keySet()));
  }

  @Override
  public void setAttribute(String name, Object value) {
    checkValid();
    if (value instanceof HttpSessionBindingListener listener && value != attributes.get(name)) {
      listener.valueBound(new HttpSessionBindingEvent(this, name, value));
    }
    Object old = value == null ? attributes.remove(name) : attributes.put(name, value);
    if (old instanceof HttpSessionBindingListener listener && old != value) {
      listener.valueUnbound(new HttpSessionBindingEvent(this, name, old));
    }
    sessions.app.listeners.sessionAttributeChanged(this, name, old, value);
  }

  @Override
  public void removeAttribute(String name) {
    if (name != null) {
      setAttribute(name, null);
    }
  }

  @Override
  public void invalidate() {
    checkValid();
    end();
  }

  @Override
  public Accessor getAccessor() {
    String idThen = id;
    return new Accessor() {
      @Override
      public void access(Consumer<HttpSession> user) {
        Session session = sessions.join(idThen);
        if (session == null) {
          throw new IllegalStateException("The session has ended or changed its id");
        }
        try {
          user.accept(session);
          sessions.store.save(session);
        } finally {
          session.leave();
        }
      }
    };
  }
}
