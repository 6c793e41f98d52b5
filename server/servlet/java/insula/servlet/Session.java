package insula.servlet;

import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionBindingListener;
import jakarta.servlet.http.HttpSessionEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One HTTP session. It has a lock of its own, since apps synchronize on the session itself. */
public final class Session implements HttpSession {
  /** While ENDING, the listeners can still read it. */
  private enum State { ALIVE, ENDING, ENDED }

  volatile String id;

  private final Sessions sessions;
  private final Map<String, Object> attributes = new ConcurrentHashMap<>();
  private final Object lock = new Object();
  private final long created = System.currentTimeMillis();
  private volatile State state = State.ALIVE;
  private volatile int maxIdleSeconds;
  private volatile boolean isNew = true;
  private volatile long lastAccessed = created;
  /** The requests that are using it, and keep it from expiring. Guarded by lock. */
  private int users = 1;

  Session(Sessions sessions, String id, int maxIdleSeconds) {
    this.sessions = sessions;
    this.id = id;
    this.maxIdleSeconds = maxIdleSeconds;
  }

  /** Returns false if it has ended meanwhile. */
  boolean join() {
    synchronized (lock) {
      users++;
      isNew = false;
      return isAlive();
    }
  }

  void leave() {
    synchronized (lock) {
      users--;
      lastAccessed = System.currentTimeMillis();
    }
  }

  boolean isAlive() {
    return state == State.ALIVE;
  }

  /** Ends it if it has been idle for too long. */
  boolean checkAlive() {
    synchronized (lock) {
      if (!isAlive() || users > 0 || maxIdleSeconds <= 0
          || System.currentTimeMillis() - lastAccessed < maxIdleSeconds * 1000L) {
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
  private void dissolve() {
    WebApp app = sessions.app;
    for (int i = app.listeners.session.size() - 1; i >= 0; i--) {
      try {
        app.listeners.session.get(i).sessionDestroyed(new HttpSessionEvent(this));
      } catch (Throwable failure) {
        app.host.error("A session listener failed", failure);
      }
    }
    sessions.remove(this);
    for (String name : attributes.keySet()) {
      try {
        removeAttribute(name);
      } catch (Throwable failure) {
        app.host.error("A listener to the session attribute " + name + " failed", failure);
      }
    }
    state = State.ENDED;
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
    return lastAccessed;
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
        if (sessions.find(idThen) == null || !join()) {
          throw new IllegalStateException("The session has ended or changed its id");
        }
        try {
          user.accept(Session.this);
        } finally {
          leave();
        }
      }
    };
  }
}
