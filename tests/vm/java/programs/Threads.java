// stress: 29
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The life of a thread, interruption, parking, and java.util.concurrent on top of them. */
final class Threads {
  static volatile boolean stop;

  static void sleepForever() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  static void testLifeCycle() throws Exception {
    Thread[] seen = new Thread[1];
    Thread thread = new Thread(() -> seen[0] = Thread.currentThread());
    Check.same(Thread.State.NEW, thread.getState());
    thread.start();
    thread.join();
    Check.that(seen[0] == thread && !thread.isAlive() && thread.getState() == Thread.State.TERMINATED);
    Check.raises(IllegalThreadStateException.class, thread::start);
    Check.equal("main", Thread.currentThread().getName());
  }

  static void testAnUncaughtExceptionReachesItsHandler() throws Exception {
    CompletableFuture<Throwable> caught = new CompletableFuture<>();
    Thread thread = new Thread(() -> Integer.parseInt("x"));
    thread.setUncaughtExceptionHandler((dying, thrown) -> caught.complete(thrown));
    thread.start();
    Check.same(NumberFormatException.class, caught.get().getClass());
  }

  static void testInterruptionEndsASleepAndIsCleared() throws Exception {
    Worker sleeper = Worker.start(() -> {
      Check.raises(InterruptedException.class, Threads::sleepForever);
      Check.that(!Thread.interrupted());
    });
    sleeper.reach(Thread.State.TIMED_WAITING);
    Check.eventually(() -> Arrays.toString(sleeper.getStackTrace()).contains("Threads.sleepForever"));
    Check.that(Thread.getAllStackTraces().containsKey(sleeper));
    sleeper.interrupt();
    sleeper.finish();

    Thread.currentThread().interrupt();
    Check.raises(InterruptedException.class, Threads::sleepForever);
  }

  static void testASleepLastsAtLeastItsTime() throws Exception {
    long start = System.nanoTime();
    Thread.sleep(20);
    Check.that(System.nanoTime() - start >= 20_000_000);
  }

  static void testParking() throws Exception {
    LockSupport.unpark(Thread.currentThread());
    LockSupport.park();
    LockSupport.parkNanos(1000);
    LockSupport.parkUntil(System.currentTimeMillis() - 1);
    AtomicBoolean released = new AtomicBoolean();
    Worker parked = Worker.start(() -> {
      while (!released.get()) LockSupport.park(released);
      while (!Thread.currentThread().isInterrupted()) LockSupport.park();
    });
    Check.eventually(() -> LockSupport.getBlocker(parked) == released);
    released.set(true);
    LockSupport.unpark(parked);
    parked.interrupt();
    parked.finish();
  }

  static void testABusyLoopLetsACollectionIn() throws Exception {
    Worker spinner = Worker.start(() -> {
      long[] turns = {0, 7};
      while (!stop) turns[0]++;
      Check.equal(7L, turns[1]);
    });
    for (int i = 0; i < 3; i++) System.gc();
    stop = true;
    spinner.finish();
  }

  static void testAtomicsLoseNoUpdate() throws Exception {
    AtomicLong total = new AtomicLong();
    Map<Integer, Integer> counts = new ConcurrentHashMap<>();
    Worker.inParallel(4, index -> () -> {
      for (int i = 0; i < 5000; i++) {
        total.incrementAndGet();
        counts.merge(i % 100, 1, Integer::sum);
      }
    });
    Check.equal(20_000L, total.get());
    Check.that(counts.size() == 100 && counts.values().stream().allMatch(count -> count == 200));
  }

  static void testPools() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(3);
    Check.equal(42, CompletableFuture.supplyAsync(() -> 6, pool).thenApplyAsync(n -> n * 7, pool).get());
    pool.shutdown();
    Check.equal(499_500, IntStream.range(0, 1000).parallel().sum());
  }

  static void testManyShortThreadsInheritTheirLocals() throws Exception {
    ThreadLocal<String> local = new InheritableThreadLocal<>();
    local.set("inherited");
    for (int round = 0; round < 10; round++)
      Worker.inParallel(20, index -> () -> Check.equal("inherited", local.get()));
  }

  @SuppressWarnings("deprecation")
  static void testStopping() throws Exception {
    AtomicBoolean began = new AtomicBoolean();
    Check.Action spin = () -> {
      while (true) began.set(true);
    };
    Worker spinner = Worker.start(() -> Check.raises(ThreadDeath.class, spin));
    Worker sleeper = Worker.start(() -> Check.raises(ThreadDeath.class, Threads::sleepForever));
    Check.eventually(began::get);
    spinner.stop();
    sleeper.reach(Thread.State.TIMED_WAITING).stop();
    spinner.finish();
    sleeper.finish();

    Thread stillborn = new Thread(() -> began.set(false));
    stillborn.stop();
    stillborn.start();
    stillborn.join();
    Check.that(began.get());
  }
}
