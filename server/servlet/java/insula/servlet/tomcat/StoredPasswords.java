package insula.servlet.tomcat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** The forms in which Tomcat's credential handlers keep a password. */
final class StoredPasswords {
  /** The hash, which "salt$iterations$" may precede. */
  private static final Pattern HEX = Pattern.compile("(?:(\\p{XDigit}*)\\$(\\d{1,9})\\$)?(\\p{XDigit}+)");
  /** As directories keep them: the hash of the password and a salt, then that salt. */
  private static final Pattern BASE_64 = Pattern.compile("\\{(?:MD5|SHA|SSHA)}(.+)");

  private final boolean derivesKey;
  /** Null if passwords are kept as they are. */
  private final String algorithm;
  private final Charset encoding;

  StoredPasswords(Settings settings) {
    derivesKey = settings.text("handler.className", "").endsWith("SecretKeyCredentialHandler");
    // Before Tomcat 8.5, the realm named it.
    algorithm = settings.text("handler.algorithm", derivesKey ? "PBKDF2WithHmacSHA1" : settings.text("digest", null));
    encoding = Charset.forName(settings.text("handler.encoding", "UTF-8"));
    for (String forNewHashes : new String[] {"iterations", "saltLength", "keyLength"}) {
      settings.text("handler." + forNewHashes, null);
    }
  }

  boolean match(String password, String stored) throws GeneralSecurityException {
    if (algorithm == null) {
      return MessageDigest.isEqual(password.getBytes(UTF_8), stored.getBytes(UTF_8));
    }
    Matcher hex = HEX.matcher(stored);
    Matcher base64 = BASE_64.matcher(stored);
    try {
      if (hex.matches()) {
        return matchHex(password, hex);
      }
      return !derivesKey && base64.matches() && matchTagged(password, Base64.getDecoder().decode(base64.group(1)));
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }

  private boolean matchHex(String password, Matcher parts) throws GeneralSecurityException {
    byte[] salt = HexFormat.of().parseHex(parts.group(1) == null ? "" : parts.group(1));
    int iterations = parts.group(2) == null ? 1 : Integer.parseInt(parts.group(2));
    byte[] expected = HexFormat.of().parseHex(parts.group(3));
    if (derivesKey) {
      PBEKeySpec key = new PBEKeySpec(password.toCharArray(), salt, iterations, expected.length * Byte.SIZE);
      return MessageDigest.isEqual(SecretKeyFactory.getInstance(algorithm).generateSecret(key).getEncoded(), expected);
    }
    MessageDigest digest = MessageDigest.getInstance(algorithm);
    digest.update(salt);
    byte[] hash = digest.digest(password.getBytes(encoding));
    for (int i = 1; i < iterations; i++) {
      hash = digest.digest(hash);
    }
    return MessageDigest.isEqual(hash, expected);
  }

  private boolean matchTagged(String password, byte[] stored) throws GeneralSecurityException {
    MessageDigest digest = MessageDigest.getInstance(algorithm);
    int length = digest.getDigestLength();
    digest.update(password.getBytes(encoding));
    digest.update(Arrays.copyOfRange(stored, length, stored.length));
    return MessageDigest.isEqual(digest.digest(), Arrays.copyOf(stored, length));
  }
}
