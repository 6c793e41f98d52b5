package stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;

/** Cases for the jcstress harness, whose own are not published as a jar. An outcome that is not listed is forbidden. */
public final class MemoryModel {
  private MemoryModel() {}

  @JCStressTest
  @State
  @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
  public static class VolatilesHaveOneOrder {
    volatile int x;
    volatile int y;

    @Actor
    public void first(II_Result seen) {
      x = 1;
      seen.r1 = y;
    }
    @Actor
    public void second(II_Result seen) {
      y = 1;
      seen.r2 = x;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"0, 0", "0, 1", "1, 1"}, expect = ACCEPTABLE)
  public static class VolatilePublishes {
    int data;
    volatile int ready;

    @Actor
    public void writer() {
      data = 1;
      ready = 1;
    }
    @Actor
    public void reader(II_Result seen) {
      seen.r1 = ready;
      seen.r2 = data;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"-1", "3"}, expect = ACCEPTABLE)
  public static class FinalFieldsAreSeenSet {
    record Pair(int left, int right) {}

    int one = 1;
    Pair shared;

    @Actor
    public void writer() {
      shared = new Pair(one, one + one);
    }
    @Actor
    public void reader(I_Result seen) {
      Pair pair = shared;
      seen.r1 = pair == null ? -1 : pair.left() + pair.right();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
  public static class MonitorExcludes {
    int count;

    @Actor
    public synchronized void first(II_Result seen) {
      seen.r1 = ++count;
    }
    @Actor
    public void second(II_Result seen) {
      synchronized (this) {
        seen.r2 = ++count;
      }
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
  public static class LockExcludes {
    final ReentrantLock lock = new ReentrantLock();
    int count;

    int increment() {
      lock.lock();
      try {
        return ++count;
      } finally {
        lock.unlock();
      }
    }

    @Actor
    public void first(II_Result seen) {
      seen.r1 = increment();
    }
    @Actor
    public void second(II_Result seen) {
      seen.r2 = increment();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
  public static class AtomicsLoseNoUpdate {
    final AtomicInteger count = new AtomicInteger();

    @Actor
    public void first(II_Result seen) {
      seen.r1 = count.incrementAndGet();
    }
    @Actor
    public void second(II_Result seen) {
      seen.r2 = count.updateAndGet(before -> before + 1);
    }
  }
}
