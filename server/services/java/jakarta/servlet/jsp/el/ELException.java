package jakarta.servlet.jsp.el;

/** Gone from Pages 4.0. See insula.jsp.OlderExpressions. */
@SuppressWarnings("serial")
public class ELException extends Exception {
  public ELException() {}

  public ELException(String message) {
    super(message);
  }

  public ELException(Throwable cause) {
    super(cause);
  }

  public ELException(String message, Throwable cause) {
    super(message, cause);
  }

  public Throwable getRootCause() {
    return getCause();
  }
}
