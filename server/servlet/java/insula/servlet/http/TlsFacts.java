package insula.servlet.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Map;

/** What a handshake has settled, as insula::TlsFacts. A missing session id or chain is null. */
public record TlsFacts(String protocol, String cipherSuite, int keyBits, String sessionId, X509Certificate[] chain) {
  public static final String ATTRIBUTE_PREFIX = "jakarta.servlet.request.";

  static TlsFacts parse(String text) {
    String[] parts = text.split("\n", 5);
    return new TlsFacts(parts[0], parts[1], Integer.parseInt(parts[2]), parts[3].isEmpty() ? null : parts[3],
        parts[4].isEmpty() ? null : certificatesIn(parts[4]));
  }

  /** Servlet 6.1, "SSL Attributes". */
  public void describe(Map<String, Object> attributes) {
    attributes.put(ATTRIBUTE_PREFIX + "secure_protocol", protocol);
    attributes.put(ATTRIBUTE_PREFIX + "cipher_suite", cipherSuite);
    attributes.put(ATTRIBUTE_PREFIX + "key_size", keyBits);
    attributes.put(ATTRIBUTE_PREFIX + "ssl_session_id", sessionId);
    attributes.put(ATTRIBUTE_PREFIX + "X509Certificate", chain);
  }

  private static X509Certificate[] certificatesIn(String pem) {
    try {
      return CertificateFactory.getInstance("X.509")
          .generateCertificates(new ByteArrayInputStream(pem.getBytes(US_ASCII)))
          .toArray(new X509Certificate[0]);
    } catch (CertificateException unreadable) {
      throw new Refusal(400, "Java cannot read the client's certificate: " + unreadable.getMessage());
    }
  }
}
