package insula.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.http.Refusal;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sessions that several daemons share. Each is a hash in Redis with the fields of its image, and the version's objects
 * are only a cache. Just the fields that a request has changed are written, so requests that run at once on two
 * daemons keep each other's changes to different attributes.
 */
final class RedisSessions implements SessionStore {
  /** Redis keeps a session for this long after it has expired, so that a sweep can tell the app's listeners. */
  private static final long GRACE_SECONDS = 60;
  /** Requests that change nothing record their time no more often than this. */
  private static final long TOUCH_MILLIS = 250;
  private static final int MAX_ID_LENGTH = 64;

  /** Takes whether it is new, its time to live, and fields with values; an empty one removes. Never revives one. */
  private static final String SAVE = """
      if ARGV[1] == 'false' and redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
      for i = 3, #ARGV, 2 do
        if ARGV[i + 1] == '' then redis.call('HDEL', KEYS[1], ARGV[i])
        else redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
      end
      if ARGV[2] == '0' then redis.call('PERSIST', KEYS[1]) else redis.call('EXPIRE', KEYS[1], ARGV[2]) end
      return 1""";
  private static final String RENAME =
      "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('RENAME', KEYS[1], KEYS[2]) end";

  /**
   * What Redis held of a session when it was last asked or told, and what the same state serializes to here. They
   * differ, since serializing is not canonical.
   */
  record Known(SessionImage there, SessionImage here) {}

  private final Sessions sessions;
  private final long server;
  private final IdLocks locks = new IdLocks();
  private final AtomicBoolean isFailing = new AtomicBoolean();

  RedisSessions(Sessions sessions, long server) {
    this.sessions = sessions;
    this.server = server;
  }

  @Override
  public boolean isNear() {
    return false;
  }

  @Override
  public void open() {}

  @Override
  public Session fetch(String id) {
    if (id.length() > MAX_ID_LENGTH) {
      return null;
    }
    synchronized (locks.of(id)) {
      Session session = sessions.byId.get(id);
      if (session != null && session.inRedis == null) {
        return session;
      }
      SessionImage there = load(id);
      if (there.fields().isEmpty()) {
        sessions.forget(session);
        return null;
      } else if (session == null) {
        session = sessions.restore(id, there);
        session.inRedis = new Known(there, sessions.codec.encode(session));
      } else {
        refresh(session, there);
      }
      return session;
    }
  }

  @Override
  public void save(Session session) {
    synchronized (locks.of(session.id)) {
      if (!session.isAlive() || session.hasLeft()) {
        return;
      }
      Known known = session.inRedis != null ? session.inRedis : new Known(new SessionImage(), new SessionImage());
      SessionImage here = sessions.codec.encode(session);
      List<String> changed = here.changesSince(known.here);
      if (changed.isEmpty() && known.there.idleMillis() < TOUCH_MILLIS) {
        return;
      }
      changed.add(SessionImage.ACCESSED);
      boolean isStored = false;
      try {
        isStored = write(session, here, changed);
        known.there.take(changed, here);
        session.inRedis = new Known(known.there, here);
      } finally {
        if (!isStored) {
          sessions.forget(session);
        }
      }
    }
  }

  @Override
  public void rename(Session session, String id) {
    synchronized (locks.of(session.id)) {
      call(List.of("EVAL", RENAME, 2, keyOf(session.id), keyOf(id)));
      sessions.refile(session, id);
    }
  }

  @Override
  public boolean erase(Session session) {
    synchronized (locks.of(session.id)) {
      return session.inRedis == null || isYes(call(List.of("DEL", keyOf(session.id))));
    }
  }

  @Override
  public void wakeIdle(long millis) {}

  @Override
  public long[] dormantIdleTimes() {
    return new long[0];
  }

  @Override
  public void close() {
    for (Session session : sessions.byId.values()) {
      sessions.forget(session);
    }
  }

  /** What a request here has changed and not yet saved stays changed. */
  private void refresh(Session session, SessionImage there) {
    Known known = session.inRedis;
    List<String> changed = there.changesSince(known.there);
    sessions.codec.update(session, known.there, there);
    if (!changed.isEmpty()) {
      known.here.take(changed, sessions.codec.encode(session));
    }
    session.inRedis = new Known(there, known.here);
  }

  private SessionImage load(String id) {
    byte[][] reply = call(List.of("HGETALL", keyOf(id)));
    SessionImage image = new SessionImage();
    for (int i = 0; i + 1 < reply.length; i += 2) {
      image.fields().put(new String(reply[i], UTF_8), reply[i + 1]);
    }
    return image;
  }

  /** Returns false if the session has ended elsewhere. */
  private boolean write(Session session, SessionImage image, List<String> fields) {
    long maxIdle = image.number(SessionImage.MAX_IDLE);
    List<Object> command = new ArrayList<>(List.of(
        "EVAL", SAVE, 1, keyOf(session.id), session.inRedis == null, maxIdle > 0 ? maxIdle + GRACE_SECONDS : 0));
    for (String field : fields) {
      command.add(field);
      command.add(image.fields().getOrDefault(field, new byte[0]));
    }
    return isYes(call(command));
  }

  private String keyOf(String id) {
    return "insula:session:" + sessions.app.contextPath + ":" + id;
  }

  private static boolean isYes(byte[][] reply) {
    return Arrays.equals(reply[0], new byte[] {'1'});
  }

  /** Logs when Redis goes and when it comes back, not each request between. */
  private byte[][] call(List<?> command) {
    byte[][] words = new byte[command.size()][];
    for (int i = 0; i < words.length; i++) {
      words[i] = command.get(i) instanceof byte[] bytes ? bytes : command.get(i).toString().getBytes(UTF_8);
    }
    try {
      byte[][] reply = call(server, words);
      if (isFailing.compareAndSet(true, false)) {
        sessions.app.host.log(Host.Level.INFO, "Redis answers again");
      }
      return reply;
    } catch (IOException failure) {
      if (isFailing.compareAndSet(false, true)) {
        sessions.app.host.log(Host.Level.ERROR, failure.getMessage() + "; requests that need a session get 503");
      }
      throw new Refusal(HttpServletResponse.SC_SERVICE_UNAVAILABLE, "The session store, Redis, is not available");
    }
  }

  /** The reply's strings; an integer comes as one, in decimal. */
  private static native byte[][] call(long server, byte[][] command) throws IOException;
}
