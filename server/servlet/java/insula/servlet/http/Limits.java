package insula.servlet.http;

/** The limits that docs/servlets.md lists. Each is far above what a real page sends. */
public final class Limits {
  public static final int PARAMETERS = 10_000;
  public static final int COOKIES = 200;
  /** A URL-encoded form, or all the text fields of a multipart one: both are held in memory. */
  public static final int FORM_BYTES = 2 << 20;
  public static final int PARTS = 1000;
  public static final int PART_HEAD_BYTES = 8192;
  public static final int RANGES = 16;
  /** In one app. */
  public static final int SESSIONS = 100_000;
  /** Forwards and includes within each other; more is a loop. */
  public static final int DISPATCH_DEPTH = 100;

  private Limits() {}
}
