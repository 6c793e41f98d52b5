import java.util.ArrayDeque;
import java.util.Queue;

/** Mutual exclusion, wait and notify, and the identity hash that shares the header with the lock (JLS 17.1, 17.2). */
final class Monitors {
  int count;

  synchronized void increment() {
    count++;
  }

  static void nested(Object lock, int depth, Check.Action innermost) throws Throwable {
    synchronized (lock) {
      if (depth == 1) {
        innermost.run();
      } else {
        nested(lock, depth - 1, innermost);
      }
      Check.that(Thread.holdsLock(lock));
    }
  }

  static void testExclusion() throws Exception {
    Monitors shared = new Monitors();
    Worker.inParallel(4, index -> () -> {
      for (int i = 0; i < 20_000; i++) shared.increment();
    });
    Check.equal(80_000, shared.count);
  }

  static void testAContenderIsBlockedAcrossACollection() throws Exception {
    Monitors shared = new Monitors();
    Worker contender;
    synchronized (shared) {
      contender = Worker.start(shared::increment).reach(Thread.State.BLOCKED);
      System.gc();
      Check.equal(0, shared.count);
    }
    contender.finish();
    Check.equal(1, shared.count);
  }

  static void testWaitReleasesAndRestoresEveryReentry() throws Exception {
    for (int depth : new int[] {1, 64, 65, 300}) {
      Monitors shared = new Monitors();
      Worker waiter = Worker.start(() -> {
        nested(shared, depth, () -> {
          while (shared.count == 0) shared.wait();
        });
        Check.that(!Thread.holdsLock(shared));
      });
      waiter.reach(Thread.State.WAITING);
      synchronized (shared) {
        shared.count = 1;
        shared.notify();
      }
      waiter.finish();
    }
  }

  static void testWaitEndsByTimeOrInterruptionWithTheLockHeld() throws Throwable {
    Object lock = new Object();
    nested(lock, 1, () -> lock.wait(1));
    Worker waiter = Worker.start(() -> nested(lock, 1, () -> Check.raises(InterruptedException.class, () -> {
      while (true) lock.wait();
    })));
    waiter.reach(Thread.State.WAITING).interrupt();
    waiter.finish();
  }

  static void testMisuse() {
    Object lock = new Object();
    Check.raises(IllegalMonitorStateException.class, lock::wait);
    Check.raises(IllegalMonitorStateException.class, lock::notifyAll);
    Check.raises(IllegalArgumentException.class, () -> nested(lock, 1, () -> lock.wait(-1)));
  }

  static void testABoundedQueueLosesNoNotification() throws Exception {
    Queue<Integer> queue = new ArrayDeque<>();
    long[] sum = {0};
    Worker.inParallel(4, index -> () -> {
      boolean produces = index % 2 == 0;
      for (int i = 0; i < 500; i++) {
        synchronized (queue) {
          while (queue.size() == (produces ? 2 : 0)) queue.wait();
          if (produces) {
            queue.add(i);
          } else {
            sum[0] += queue.remove();
          }
          queue.notifyAll();
        }
      }
    });
    Check.equal(249_500L, sum[0]);
  }

  static void testTheHashSurvivesLockingAndMoving() throws Throwable {
    Object hashedFirst = new Object();
    Object lockedFirst = new Object();
    int[] hashes = {hashedFirst.hashCode(), 0};
    nested(lockedFirst, 2, () -> Worker.start(() -> hashes[1] = lockedFirst.hashCode()).finish());
    nested(hashedFirst, 2, () -> {
      hashedFirst.wait(1);
      System.gc();
    });
    System.gc();
    Check.equal(hashes, new int[] {hashedFirst.hashCode(), lockedFirst.hashCode()});
  }
}
