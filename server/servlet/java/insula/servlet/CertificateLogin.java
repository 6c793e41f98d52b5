package insula.servlet;

import insula.servlet.http.TlsFacts;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** CLIENT-CERT: the handshake has verified the certificate, and its subject names the user. */
final class CertificateLogin implements Login {
  @Override
  public boolean authenticate(Call call, HttpServletResponse response) throws IOException {
    TlsFacts tls = call.exchange.tls();
    if (tls == null || tls.chain() == null) {
      response.sendError(HttpServletResponse.SC_UNAUTHORIZED, "This page needs a client certificate");
      return false;
    }
    var subject = tls.chain()[0].getSubjectX500Principal();
    Users.User user = call.app.users.withSubject(subject);
    if (user == null) {
      response.sendError(HttpServletResponse.SC_UNAUTHORIZED, "No user is named " + subject);
      return false;
    }
    call.request.identity().become(user);
    return true;
  }

  @Override
  public String type() {
    return HttpServletRequest.CLIENT_CERT_AUTH;
  }
}
