package insula.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Base64;

/** How an app asks a client who it is (Servlet 6.1, 13.6). */
interface Login {
  /** Sees every request before the constraints do. Returns true if it has answered. */
  default boolean intercept(Call call) throws IOException, ServletException {
    return false;
  }

  /** Logs the client in and returns true, or answers with a challenge. */
  boolean authenticate(Call call, HttpServletResponse response) throws IOException, ServletException;

  /** As HttpServletRequest.getAuthType. */
  String type();

  /** RFC 7617. */
  record Basic(String realm) implements Login {
    private static final String SCHEME = "Basic ";

    @Override
    public boolean authenticate(Call call, HttpServletResponse response) throws IOException {
      byte[] credentials = credentialsIn(call.request.getHeader("Authorization"));
      // Clients disagree on the encoding.
      String asLatin1 = new String(credentials, ISO_8859_1);
      String asUtf8 = new String(credentials, UTF_8);
      String text = asUtf8.indexOf('\uFFFD') < 0 ? asUtf8 : asLatin1;
      int colon = text.indexOf(':');
      if (colon >= 0 && call.request.identity().logIn(text.substring(0, colon), text.substring(colon + 1))) {
        return true;
      }
      response.setHeader("WWW-Authenticate", SCHEME + "realm=\"" + realm.replace('"', '\'').replace('\\', '/') + "\"");
      response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
      return false;
    }

    @Override
    public String type() {
      return "BASIC";
    }

    private static byte[] credentialsIn(String field) {
      try {
        boolean isBasic = field != null && field.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
        return Base64.getDecoder().decode(isBasic ? field.substring(SCHEME.length()).trim() : "");
      } catch (IllegalArgumentException malformed) {
        return new byte[0];
      }
    }
  }
}
