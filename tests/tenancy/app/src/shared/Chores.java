package shared;

/** Methods that differ only in how often the apps call them. */
public final class Chores {
  private Chores() {}

  public static int seldom(int value) {
    return value * 3 + 1;
  }

  public static int often(int value) {
    return value * 5 + 1;
  }

  public static int always(int value) {
    return value * 7 + 1;
  }
}
