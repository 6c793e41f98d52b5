// flags: -Xms256m -Xmx256m
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts, signs and encodes small messages, and reads them back: what a session cookie takes. */
public class SessionTokens implements Callable<Long> {
  private final SecretKeySpec key = new SecretKeySpec(new byte[32], "AES");

  @Override
  public Long call() throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(key);
    CRC32 checksum = new CRC32();
    for (int i = 0; i < 3000; i++) {
      GCMParameterSpec nonce = new GCMParameterSpec(128, ByteBuffer.allocate(12).putInt(i).array());
      cipher.init(Cipher.ENCRYPT_MODE, key, nonce);
      byte[] sealed = cipher.doFinal(("user=" + i + ";roles=reader;").repeat(20).getBytes(StandardCharsets.UTF_8));
      String token = Base64.getUrlEncoder().encodeToString(sealed);
      checksum.update(mac.doFinal(token.getBytes(StandardCharsets.US_ASCII)));
      cipher.init(Cipher.DECRYPT_MODE, key, nonce);
      checksum.update(cipher.doFinal(Base64.getUrlDecoder().decode(token)));
    }
    return checksum.getValue();
  }
}
