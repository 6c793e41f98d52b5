package insula.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Principal;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The users that the configuration gives an app. */
final class Users {
  /** So many wrong passwords in a row lock a user out, which slows guessing to a crawl. */
  private static final int ATTEMPTS = 10;
  private static final long LOCKOUT_MILLIS = 60_000;

  /** What apps get to see and keep of a user. */
  public record Name(String getName) implements Principal, Serializable {
    @Override
    public String toString() {
      return getName;
    }
  }

  static final class User {
    final Name name;
    final Set<String> roles;

    private final String hash;
    /** A quick digest of the right password: BASIC sends it with every request, and the hash is slow by design. */
    private byte[] accepted;
    private int failures;
    private long lockedUntil;

    private User(String name, String hash, Set<String> roles) {
      this.name = new Name(name);
      this.hash = hash;
      this.roles = roles;
    }
  }

  private final Host host;
  private final Map<String, User> byName = new HashMap<>();

  Users(Host host) {
    this.host = host;
  }

  void add(String name, String hash, Set<String> roles) {
    byName.put(name, new User(name, hash, roles));
  }

  boolean isEmpty() {
    return byName.isEmpty();
  }

  User named(String name) {
    return byName.get(name);
  }

  /** Null unless the password is that user's. Every refusal takes as long as a hash, so none tells who exists. */
  User verify(String name, String password) {
    if (name == null || password == null || isEmpty()) {
      return null;
    }
    byte[] bytes = password.getBytes(UTF_8);
    User user = byName.get(name);
    if (user == null) {
      Host.passwordMatches(bytes, byName.values().iterator().next().hash);
      return null;
    }
    byte[] digest = digest(user.hash, bytes);
    return isKnown(user, digest) || settle(user, digest, Host.passwordMatches(bytes, user.hash)) ? user : null;
  }

  private synchronized boolean isKnown(User user, byte[] digest) {
    return MessageDigest.isEqual(user.accepted, digest) && settle(user, digest, true);
  }

  private synchronized boolean settle(User user, byte[] digest, boolean matches) {
    long now = System.currentTimeMillis();
    if (now < user.lockedUntil) {
      return false;
    }
    user.failures = matches ? 0 : user.failures + 1;
    if (matches) {
      user.accepted = digest;
    } else if (user.failures >= ATTEMPTS) {
      user.lockedUntil = now + LOCKOUT_MILLIS;
      host.log(Host.Level.WARNING,
          "the user " + user.name + " is locked out for a minute, after " + user.failures + " wrong passwords");
    }
    return matches;
  }

  private static byte[] digest(String salt, byte[] password) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(salt.getBytes(UTF_8));
      return digest.digest(password);
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
