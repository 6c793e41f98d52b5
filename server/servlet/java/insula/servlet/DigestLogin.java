package insula.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.http.Syntax;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Objects;
import java.util.TreeMap;

/**
 * RFC 7616, with qop=auth. A nonce is its time and a token under a seal, so a challenge costs no memory; once a user
 * has answered it, the counts that it has been used with are kept, and no request can be played again.
 */
final class DigestLogin implements Login {
  private static final String SCHEME = "Digest ";
  private static final long NONCE_MILLIS = 300_000;
  private static final int MAX_NONCES = 10_000;
  private static final int MAX_COUNT = 4096;

  private final String realm;
  private final String secret = Host.newToken();
  /** The oldest nonce first. Those up to {@code forgotten} have been dropped, and are stale. */
  private final TreeMap<String, BitSet> usedCounts = new TreeMap<>();
  private String forgotten = "";

  DigestLogin(String realm) {
    this.realm = realm;
  }

  /** Of a user's hash, by its length. */
  static String algorithmOf(String hash) {
    return hash.length() == 32 ? "MD5" : "SHA-256";
  }

  @Override
  public boolean authenticate(Call call, HttpServletResponse response) throws IOException {
    Answer answer = new Answer(Objects.toString(call.request.getHeader("Authorization"), ""));
    Users.User user = answer.isAbout(call.request) ? call.app.users.named(answer.userName()) : null;
    boolean knowsPassword = user != null && !user.digestHash.isEmpty()
        && call.app.users.settle(user, answer.fits(user.digestHash, call.request.method));
    if (knowsPassword && isFirstUse(answer.get("nonce"), Integer.parseInt(answer.get("nc"), 16))) {
      call.request.identity().become(user);
      return true;
    }
    String nonce = sealed(String.format("%012x", System.currentTimeMillis()) + Host.newToken());
    for (String algorithm : call.app.users.digestAlgorithms()) {
      response.addHeader("WWW-Authenticate",
          SCHEME + "realm=\"" + realm.replaceAll("[\"\\\\]", "\\\\$0") + "\", qop=\"auth\", algorithm=" + algorithm
              + ", charset=UTF-8, nonce=\"" + nonce + "\"" + (knowsPassword ? ", stale=true" : ""));
    }
    response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
    return false;
  }

  @Override
  public String type() {
    return "DIGEST";
  }

  private String sealed(String text) {
    return text + "." + hash("SHA-256", text + ":" + secret);
  }

  private synchronized boolean isFirstUse(String nonce, int count) {
    String tooOld = String.format("%012x", System.currentTimeMillis() - NONCE_MILLIS);
    usedCounts.headMap(tooOld).clear();
    if (!areEqual(nonce, sealed(nonce.split("\\.", 2)[0])) || nonce.compareTo(tooOld) < 0
        || nonce.compareTo(forgotten) <= 0 || count > MAX_COUNT) {
      return false;
    }
    BitSet used = usedCounts.computeIfAbsent(nonce, fresh -> new BitSet());
    boolean isFirst = !used.get(count);
    used.set(count);
    if (usedCounts.size() > MAX_NONCES) {
      forgotten = usedCounts.pollFirstEntry().getKey();
    }
    return isFirst;
  }

  /** A field's text stands for its bytes. */
  private static String hash(String algorithm, String text) {
    return HexFormat.of().formatHex(Users.digester(algorithm).digest(text.getBytes(ISO_8859_1)));
  }

  private static boolean areEqual(String a, String b) {
    return MessageDigest.isEqual(a.getBytes(ISO_8859_1), b.getBytes(ISO_8859_1));
  }

  private record Answer(String field) {
    /** Empty if it is absent. */
    String get(String name) {
      return Objects.toString(Syntax.parameterAmong(Syntax.split(field.substring(SCHEME.length()), ','), name), "");
    }

    boolean isAbout(Request request) {
      String query = request.original.query;
      return field.regionMatches(true, 0, SCHEME, 0, SCHEME.length()) && get("qop").equals("auth")
          && get("nc").matches("0\\p{XDigit}{7}")
          && get("uri").equals(request.original.uri + (query == null ? "" : "?" + query));
    }

    String userName() {
      return new String(get("username").getBytes(ISO_8859_1), UTF_8);
    }

    boolean fits(String userHash, String method) {
      String algorithm = algorithmOf(userHash);
      String ofRequest = hash(algorithm, method + ":" + get("uri"));
      return areEqual(get("response"),
          hash(algorithm, String.join(":", userHash, get("nonce"), get("nc"), get("cnonce"), "auth", ofRequest)));
    }
  }
}
