package insula.servlet;

/** Where a version's sessions come from and go to. Its methods throw Refusal if it cannot be reached. */
interface SessionStore {
  /** Whether a look-up is cheap enough to make for every request. */
  boolean isNear();

  /** The version has started. */
  void open();

  /** The version's up-to-date object for that id, brought in if it is elsewhere; or null. */
  Session fetch(String id);

  /** A client is about to hear from a request that has used it. */
  void save(Session session);

  /** Gives it another id. */
  void rename(Session session, String id);

  /** Its id is no longer good anywhere. Returns false if somebody else had already seen to that. */
  boolean erase(Session session);

  /** Brings in those that nobody has asked for and that have been idle for long enough, so that they can be ended. */
  void wakeIdle(long millis);

  /** For each session that this version could bring in from nearby, how long it has been idle. */
  long[] dormantIdleTimes();

  /** The version stops. The sessions that this leaves to it are then ended. */
  void close();
}
