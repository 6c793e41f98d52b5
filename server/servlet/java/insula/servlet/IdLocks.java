package insula.servlet;

/** A lock for any session's id, whether or not there is such a session. */
final class IdLocks {
  private final Object[] stripes = new Object[32];

  IdLocks() {
    for (int i = 0; i < stripes.length; i++) {
      stripes[i] = new Object();
    }
  }

  Object of(String id) {
    return stripes[Math.floorMod(id.hashCode(), stripes.length)];
  }
}
