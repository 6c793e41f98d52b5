package mistakes;

import java.util.concurrent.CountDownLatch;

final class Threads {
  interface Work {
    void run() throws Exception;
  }

  private Threads() {}

  static Thread start(Work work) {
    Thread thread = new Thread(() -> {
      try {
        work.run();
      } catch (Exception e) {
        e.printStackTrace();
      }
    });
    thread.start();
    return thread;
  }

  static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) {
      Thread.sleep(1);
    }
  }

  /** Until both have got here, whatever interrupts them. */
  static void meet(CountDownLatch both) {
    both.countDown();
    while (both.getCount() > 0) {
      Thread.yield();
    }
  }

  static void hang() {
    while (true) {
      try {
        Thread.sleep(1000);
      } catch (Throwable ignored) {
        // That is the mistake.
      }
    }
  }
}
