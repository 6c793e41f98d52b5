import java.util.List;
import java.util.function.IntFunction;

/** Optimized code does not take a lock that it holds. Every way out of it must still leave the count right. */
public class Reentry {
  static final Object SHARED = new Object();

  /** Gives the result, and whether the lock was held after the inner block and after the outer one. */
  static Object nested(int n, IntFunction<Object> inside) {
    Object result;
    boolean isHeldBetween;
    synchronized (SHARED) {
      try {
        result = reentered(n, inside);
      } catch (ArithmeticException e) {
        result = "thrown";
      }
      isHeldBetween = Thread.holdsLock(SHARED);
    }
    return List.of(result, isHeldBetween, Thread.holdsLock(SHARED));
  }

  static Object reentered(int n, IntFunction<Object> inside) {
    synchronized (SHARED) {
      synchronized (SHARED) {
        return inside.apply(n);
      }
    }
  }

  static void testTrap() {
    Check.equal(List.of("rare", true, false), Hot.surprised(1, -1, n -> nested(n, m -> m < 0 ? "rare" : "usual")));
  }

  static void testException() {
    Check.equal(List.of("thrown", true, false), Hot.surprised(1, 0, n -> nested(n, m -> 1 / m)));
    Hot.agrees(2, n -> nested(n, m -> 1 / m));
  }

  static void testOtherThreadsStayOut() throws InterruptedException {
    int[] total = {0};
    Runnable adder = () -> {
      for (int i = 0; i < 100_000; i++) nested(i, m -> ++total[0]);
    };
    Thread other = new Thread(adder);
    other.start();
    adder.run();
    other.join();
    Check.equal(200_000, total[0]);
  }

  static void testAnotherObjectIsLocked() {
    Object[] objects = {SHARED, new Object()};
    Hot.agrees(2, n -> {
      synchronized (SHARED) {
        synchronized (objects[n]) {
          Check.that(Thread.holdsLock(objects[n]));
  }
  return Thread.holdsLock(objects[n]);
}
});
}
}
