package insula.legacy;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;

/**
 * The removed methods as an app's own types used to inherit them. A call on super goes to the static namesake. A type
 * that builds on the API is given the nested interfaces that fit it, and so has the methods again.
 */
public final class Inherited {
  private Inherited() {}

  public static String getRealPath(ServletRequest self, String path) {
    return Removed.getRealPath(inner(self), path);
  }

  public static boolean isRequestedSessionIdFromUrl(HttpServletRequest self) {
    return Removed.isRequestedSessionIdFromUrl((HttpServletRequest) inner(self));
  }

  public static String encodeUrl(HttpServletResponse self, String url) {
    return Removed.encodeUrl(inner(self), url);
  }

  public static String encodeRedirectUrl(HttpServletResponse self, String url) {
    return Removed.encodeRedirectUrl(inner(self), url);
  }

  public static void setStatus(HttpServletResponse self, int status, String reason) {
    Removed.setStatus(inner(self), status, reason);
  }

  // A wrapper passed these calls on. Its own newer methods may well call the older ones.

  private static ServletRequest inner(ServletRequest self) {
    return self instanceof ServletRequestWrapper wrapper ? wrapper.getRequest() : self;
  }

  private static HttpServletResponse inner(HttpServletResponse self) {
    return self instanceof ServletResponseWrapper wrapper ? (HttpServletResponse) wrapper.getResponse() : self;
  }

  public interface OfRequest extends ServletRequest {
    default String getRealPath(String path) {
      return Inherited.getRealPath(this, path);
    }
  }

  public interface OfHttpRequest extends HttpServletRequest {
    default boolean isRequestedSessionIdFromUrl() {
      return Inherited.isRequestedSessionIdFromUrl(this);
    }
  }

  public interface OfResponse extends HttpServletResponse {
    default String encodeUrl(String url) {
      return Inherited.encodeUrl(this, url);
    }

    default String encodeRedirectUrl(String url) {
      return Inherited.encodeRedirectUrl(this, url);
    }

    default void setStatus(int status, String reason) {
      Inherited.setStatus(this, status, reason);
    }
  }

  public interface OfSession extends HttpSession {
    default Object getValue(String name) {
      return Removed.getValue(this, name);
    }

    default void putValue(String name, Object value) {
      Removed.putValue(this, name, value);
    }

    default void removeValue(String name) {
      Removed.removeValue(this, name);
    }

    default String[] getValueNames() {
      return Removed.getValueNames(this);
    }
  }

  public interface OfContext extends ServletContext {
    default void log(Exception failure, String message) {
      Removed.log(this, failure, message);
    }
  }
}
