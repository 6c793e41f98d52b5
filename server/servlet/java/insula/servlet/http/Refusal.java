package insula.servlet.http;

/**
 * A request is malformed or past a limit. The Servlet API reports that as an IllegalStateException; one that the app
 * lets through is answered with its status and not with a 500.
 */
public final class Refusal extends IllegalStateException {
  private static final long serialVersionUID = 1;
  public final int status;

  public Refusal(int status, String message) {
    super(message);
    this.status = status;
  }
}
