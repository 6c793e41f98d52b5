package jakarta.servlet.jsp.el;

/** Gone from Pages 4.0. See insula.jsp.OlderExpressions. */
@SuppressWarnings("serial")
public class ELParseException extends ELException {
  public ELParseException() {}

  public ELParseException(String message) {
    super(message);
  }
}
