package mistakes;

import shared.Chores;

/** Calls methods a fixed number of times. */
final class Routine {
  private Routine() {}

  static void start() {
    for (int i = 0; i < 20; i++) {
      Chores.seldom(i);
    }
    for (int i = 0; i < 1000; i++) {
      Chores.often(i);
    }
  }

  static void serve() {
    for (int i = 0; i < 1000; i++) {
      Chores.always(own(i));
    }
  }

  private static int own(int value) {
    return value * 9 + 1;
  }
}
