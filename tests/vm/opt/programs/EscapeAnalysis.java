// flags: -Xmx32m
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;

/** With -Dallocates=true, expects the objects to be made after all. */
public class EscapeAnalysis {
  static final class Counter {
    private long total;

    synchronized void add(int amount) {
      total += amount;
    }
  }

  record Point(int x, int y) {}

  record Segment(Point from, Point to) {}

  static Object leaked;

  /** Three million objects do not fit in the heap, so making them clears a weak reference. */
  static void checkAllocation(IntToLongFunction step, IntToLongFunction expected) {
    for (int i = 0; i < 20_000; i++) step.applyAsLong(i);
    System.gc();
    WeakReference<Object> canary = new WeakReference<>(new Object());
    for (int i = 0; i < 3_000_000; i++) Check.that(step.applyAsLong(i) == expected.applyAsLong(i));
    Check.equal(Boolean.getBoolean("allocates"), canary.get() == null);
  }

  static void testSynchronizedObjectInALoop() {
    checkAllocation(n -> {
      Counter counter = new Counter();
      for (int i = 0; i < 3; i++) counter.add(n);
      return counter.total;
    }, n -> 3L * n);
  }

  static void testObjectsInsideEachOther() {
    checkAllocation(n -> {
      Segment segment = new Segment(new Point(n, 1), new Point(2, n));
      return segment.from().x() + segment.to().y();
    }, n -> 2 * n);
  }

  static void testIteratorLambdaAndVarargs() {
    List<Integer> list = new ArrayList<>(List.of(1, 2, 3));
    checkAllocation(n -> {
      long[] sum = {0};
      IntToLongFunction add = amount -> sum[0] += amount * n;
      for (int amount : list) add.applyAsLong(amount);
      return sum[0];
    }, n -> 6L * n);
  }

  static void testBoxThatIsOnlyUnboxed() {
    checkAllocation(n -> Long.valueOf(n + 1000L).longValue(), n -> n + 1000L);
  }

  static void testRarePathFindsTheObjectWholeAndLocked() {
    Object seen = Hot.surprised(1, -1, n -> {
      Counter counter = new Counter();
      Segment segment = new Segment(new Point(n, 2), null);
      synchronized (counter) {
        counter.add(7);
        if (n < 0) {
          leaked = counter;
          return List.of(Thread.holdsLock(counter), counter.total, segment);
        }
      }
      return null;
    });
    Check.equal(List.of(true, 7L, new Segment(new Point(-1, 2), null)), seen);
    Check.that(!Thread.holdsLock(leaked));
  }
}
