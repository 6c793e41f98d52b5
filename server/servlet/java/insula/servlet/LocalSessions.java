package insula.servlet;

import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Sessions that stay on this machine. Each is in one place: in one of the app's running versions, on the shelf that
 * those share, or in a file while none runs. A version that is asked for a session takes it from where it is.
 */
final class LocalSessions implements SessionStore {
  /** How long a session that is wanted elsewhere stays for the requests that are using it. */
  private static final long PATIENCE_MILLIS = 1000;

  private static final class Shelf {
    final List<LocalSessions> versions = new CopyOnWriteArrayList<>();
    final Map<String, SessionImage> images = new ConcurrentHashMap<>();
    /** Held while a session is in no place. */
    final IdLocks moving = new IdLocks();
  }

  /** By the app's folder. A shelf holds bytes, and versions only while they run. */
  private static final Map<File, Shelf> SHELVES = new HashMap<>();

  private final Sessions sessions;
  private final WebApp app;
  private final File folder;
  private volatile Shelf shelf = new Shelf();

  /** {@code folder} is the app's own, and exists for as long as it is deployed. */
  LocalSessions(Sessions sessions, File folder) {
    this.sessions = sessions;
    this.app = sessions.app;
    this.folder = folder;
  }

  @Override
  public boolean isNear() {
    return true;
  }

  @Override
  public void open() {
    boolean isFirst;
    synchronized (SHELVES) {
      isFirst = SHELVES.putIfAbsent(folder, shelf) == null;
      shelf = SHELVES.get(folder);
      shelf.versions.add(this);
    }
    try {
      if (isFirst && SessionFile.existsIn(folder)) {
        SessionFile.take(folder, shelf.images);
      }
    } catch (IOException unreadable) {
      app.host.log(Host.Level.WARNING, "not all of its stored sessions can be read: " + unreadable);
    }
    inherit();
    for (LocalSessions other : shelf.versions) {
      sessions.expect(other.sessions.byId.keySet());
    }
  }

  private void inherit() {
    if (!shelf.images.isEmpty()) {
      sessions.expect(shelf.images.keySet());
      sessions.scheduleSweep();
    }
  }

  @Override
  public Session fetch(String id) {
    Session held = sessions.byId.get(id);
    if (held != null) {
      return held;
    }
    synchronized (shelf.moving.of(id)) {
      SessionImage image = shelf.images.remove(id);
      for (LocalSessions other : shelf.versions) {
        image = image != null || other == this ? image : other.giveUp(id, PATIENCE_MILLIS);
      }
      return image == null ? sessions.byId.get(id) : sessions.restore(id, image);
    }
  }

  /** What a request changes in a session that has moved on is sent after it. */
  @Override
  public void save(Session session) {
    if (session.asSent == null) {
      return;
    }
    synchronized (shelf.moving.of(session.id)) {
      SessionImage before = session.asSent;
      if (before == null || !session.isAlive()) {
        return;
      }
      SessionImage after = session.asSent = sessions.codec.encode(session);
      if (shelf.images.containsKey(session.id)) {
        SessionImage amended = shelf.images.get(session.id).copy();
        amended.take(after.changesSince(before), after);
        shelf.images.put(session.id, amended);
      }
      for (LocalSessions version : shelf.versions) {
        version.amend(session.id, before, after);
      }
    }
  }

  @Override
  public void rename(Session session, String id) {
    synchronized (shelf.moving.of(session.id)) {
      erase(session);
      session.asSent = null;
      sessions.refile(session, id);
    }
  }

  /** A request that outstays the patience may end a session that has moved on. */
  @Override
  public boolean erase(Session session) {
    if (session.hasLeft()) {
      synchronized (shelf.moving.of(session.id)) {
        shelf.images.remove(session.id);
        for (LocalSessions version : shelf.versions) {
          version.sessions.forget(version.sessions.byId.get(session.id));
        }
      }
    }
    return true;
  }

  @Override
  public void wakeIdle(long millis) {
    for (Map.Entry<String, SessionImage> entry : shelf.images.entrySet()) {
      if (entry.getValue().hasExpired() || entry.getValue().idleMillis() >= millis) {
        fetch(entry.getKey());
      }
    }
  }

  @Override
  public long[] dormantIdleTimes() {
    SessionImage[] images = shelf.images.values().toArray(new SessionImage[0]);
    long[] times = new long[images.length];
    for (int i = 0; i < times.length; i++) {
      times[i] = images[i].idleMillis();
    }
    return times;
  }

  @Override
  public void close() {
    if (!shelf.versions.contains(this)) {
      return;
    }
    try {
      if (folder.isDirectory()) {
        shelveAll();
      } else {
        wakeIdle(0);
      }
    } finally {
      leave();
    }
  }

  private void shelveAll() {
    for (String id : sessions.byId.keySet()) {
      synchronized (shelf.moving.of(id)) {
        SessionImage image = giveUp(id, 0);
        if (image != null) {
          shelf.images.put(id, image);
        }
      }
    }
  }

  /** The file is written before the shelf goes, so a version that starts meanwhile finds one of them. */
  private void leave() {
    synchronized (SHELVES) {
      shelf.versions.remove(this);
      for (LocalSessions heir : shelf.versions) {
        heir.inherit();
      }
      if (shelf.versions.isEmpty()) {
        SHELVES.remove(folder);
        store();
      }
    }
  }

  private void store() {
    try {
      if (!shelf.images.isEmpty() && folder.isDirectory()) {
        SessionFile.write(folder, shelf.images);
      }
    } catch (IOException unwritable) {
      app.host.log(Host.Level.ERROR, "its " + shelf.images.size() + " sessions cannot be stored: " + unwritable);
    }
  }

  /** Runs on the taker's thread, as this version's own workers may all be stuck. Null if it has no such session. */
  private SessionImage giveUp(String id, long patience) {
    Session session = sessions.byId.remove(id);
    if (session == null) {
      return null;
    }
    ClassLoader takers = swapContextLoader(app.loader);
    try {
      if (!session.depart(patience)) {
        return null;
      }
      // From here on, a request that saves waits for the lock. One that has not waited is in the image.
      session.asSent = new SessionImage();
      return session.asSent = sessions.pack(session);
    } finally {
      swapContextLoader(takers);
    }
  }

  private void amend(String id, SessionImage before, SessionImage after) {
    Session session = sessions.byId.get(id);
    if (session != null) {
      ClassLoader senders = swapContextLoader(app.loader);
      try {
        sessions.codec.update(session, before, after);
      } finally {
        swapContextLoader(senders);
      }
    }
  }

  private static ClassLoader swapContextLoader(ClassLoader loader) {
    ClassLoader former = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    return former;
  }
}
