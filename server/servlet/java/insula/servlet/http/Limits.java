package insula.servlet.http;

/**
 * The limits that docs/servlets.md lists: an app's own, and those that are fixed. {@code formBytes} is for a
 * URL-encoded form, or all the text fields of a multipart one: both are held in memory.
 */
public record Limits(int formBytes, int parameters, int parts, int sessions) {
  public static final int COOKIES = 200;
  public static final int PART_HEAD_BYTES = 8192;
  public static final int RANGES = 16;
  /** Anybody can have the app keep this much, once for each session. */
  public static final int BODY_KEPT_FOR_LOGIN = 8192;
  /** Forwards and includes within each other; more is a loop. */
  public static final int DISPATCH_DEPTH = 100;
}
