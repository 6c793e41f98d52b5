package insula.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.tomcat.DatabaseRealm;
import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Principal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.security.auth.x500.X500Principal;

/** The users that the configuration gives an app, and then those of its realms. */
final class Users {
  /** So many wrong passwords in a row lock a user out, which slows guessing to a crawl. */
  private static final int ATTEMPTS = 10;
  private static final long LOCKOUT_MILLIS = 60_000;
  /** Of the names that realms were asked for, so many of the latest have their wrong passwords counted. */
  private static final int MAX_SUSPECTS = 10_000;
  private static final int MAX_NAME_LENGTH = 255;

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
    /** For DIGEST login. Either hash may be empty. */
    final String digestHash;

    private final String hash;
    /** A quick digest of the right password: BASIC sends it with every request, and the hash is slow by design. */
    private byte[] accepted;
    private int failures;
    private long lockedUntil;

    private User(String name, String hash, String digestHash, Set<String> roles) {
      this.name = new Name(name);
      this.hash = hash;
      this.digestHash = digestHash;
      this.roles = roles;
    }
  }

  final List<DatabaseRealm> realms = new ArrayList<>();

  private final Host host;
  /** By their names in lower case and without accents, as a database may ignore both. */
  private final Map<String, User> suspects = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<String, User> byName = new HashMap<>();
  private final Map<X500Principal, User> bySubject = new HashMap<>();
  private final TreeSet<String> digestAlgorithms = new TreeSet<>();
  private String anyHash;

  Users(Host host) {
    this.host = host;
  }

  void add(String name, String hash, String digestHash, Set<String> roles) {
    User user = new User(name, hash, digestHash, roles);
    byName.put(name, user);
    if (name.contains("=")) {
      addSubject(name, user);
    }
    anyHash = hash.isEmpty() ? anyHash : hash;
    if (!digestHash.isEmpty()) {
      digestAlgorithms.add(DigestLogin.algorithmOf(digestHash));
    }
  }

  private void addSubject(String name, User user) {
    try {
      User same = bySubject.putIfAbsent(new X500Principal(name), user);
      if (same != null) {
        host.log(Host.Level.WARNING, "the users " + same.name + " and " + name + " are one subject; the first counts");
      }
    } catch (IllegalArgumentException malformed) {
      if (user.hash.isEmpty() && user.digestHash.isEmpty()) {
        host.log(Host.Level.WARNING, "the user " + name + " cannot log in: it has no hash, and is no subject's name");
      }
    }
  }

  /** Those that some user has a hash for, the stronger first. */
  Set<String> digestAlgorithms() {
    return digestAlgorithms.isEmpty() ? Set.of("SHA-256") : digestAlgorithms.descendingSet();
  }

  boolean isEmpty() {
    return byName.isEmpty() && realms.isEmpty();
  }

  User named(String name) {
    return byName.get(name);
  }

  /** One that a realm has vouched for. Null if the app has no realm any longer. */
  User ofRealm(String name, Set<String> roles) {
    return realms.isEmpty() ? null : new User(name, "", "", roles);
  }

  User withSubject(X500Principal subject) {
    return bySubject.get(subject);
  }

  /** Null unless the password is that user's. */
  User verify(String name, String password) {
    if (name == null || password == null) {
      return null;
    }
    User user = anyHash == null ? null : verifyConfigured(name, password);
    boolean mayBeOfRealm = !realms.isEmpty() && !byName.containsKey(name) && name.length() <= MAX_NAME_LENGTH
        && name.chars().noneMatch(Character::isISOControl);
    return mayBeOfRealm ? askRealms(name, password) : user;
  }

  /** A realm that fails has not said that the password is wrong, so that locks nobody out. */
  private User askRealms(String name, String password) {
    boolean isRefused = false;
    for (DatabaseRealm realm : realms) {
      try {
        Set<String> roles = realm.rolesOf(name, password);
        if (roles != null) {
          return settle(suspect(name), true) ? ofRealm(name, roles) : null;
        }
        isRefused = true;
      } catch (Exception failure) {
        host.error("The <Realm> cannot check a password", failure);
      }
    }
    if (isRefused) {
      settle(suspect(name), false);
    }
    return null;
  }

  private synchronized User suspect(String name) {
    if (suspects.size() > MAX_SUSPECTS) {
      suspects.remove(suspects.keySet().iterator().next());
    }
    String plain = Normalizer.normalize(name, Normalizer.Form.NFKD).replaceAll("[\\p{M}\\p{Cf}]", "");
    return suspects.computeIfAbsent(plain.strip().toLowerCase(Locale.ROOT), key -> ofRealm(key, Set.of()));
  }

  /** Every refusal takes as long as a hash, so none tells who exists. */
  private User verifyConfigured(String name, String password) {
    byte[] bytes = password.getBytes(UTF_8);
    User user = byName.get(name);
    if (user == null || user.hash.isEmpty()) {
      Host.passwordMatches(bytes, anyHash);
      return null;
    }
    byte[] digest = digest(user.hash, bytes);
    return isKnown(user, digest) || settle(user, digest, Host.passwordMatches(bytes, user.hash)) ? user : null;
  }

  private synchronized boolean isKnown(User user, byte[] digest) {
    return MessageDigest.isEqual(user.accepted, digest) && settle(user, digest, true);
  }

  private synchronized boolean settle(User user, byte[] digest, boolean matches) {
    boolean succeeds = settle(user, matches);
    if (succeeds) {
      user.accepted = digest;
    }
    return succeeds;
  }

  /** Counts an attempt, and returns whether it succeeds. */
  synchronized boolean settle(User user, boolean matches) {
    long now = System.currentTimeMillis();
    if (now < user.lockedUntil) {
      return false;
    }
    user.failures = matches ? 0 : user.failures + 1;
    if (user.failures >= ATTEMPTS) {
      user.lockedUntil = now + LOCKOUT_MILLIS;
      host.log(Host.Level.WARNING,
          "the user " + user.name + " is locked out for a minute, after " + user.failures + " wrong passwords");
    }
    return matches;
  }

  private static byte[] digest(String salt, byte[] password) {
    MessageDigest digest = digester("SHA-256");
    digest.update(salt.getBytes(UTF_8));
    return digest.digest(password);
  }

  static MessageDigest digester(String algorithm) {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
