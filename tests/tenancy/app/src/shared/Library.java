package shared;

import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** The tests move this package into shared_lib. */
public final class Library {
  public interface Listener {
    void hear(int event);
  }

  /** Initialized by whichever app comes first, in whatever state that is. */
  public static final class Tables {
    public static final int SIZE = build();

    private static int build() {
      try {
        Thread.sleep(1);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      return new byte[1 << 20].length + depth(200);
    }

    private static int depth(int left) {
      return left == 0 ? 0 : 1 + depth(left - 1);
    }
  }

  public static final class Signals {
    public static final Exception END = new Exception("made once, on the first caller's stack");
  }

  public static final Map<Object, Object> CACHE = new ConcurrentHashMap<>();
  public static final List<Listener> LISTENERS = new CopyOnWriteArrayList<>();
  public static final ExecutorService POOL = Executors.newSingleThreadExecutor();
  public static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();
  public static final ReentrantLock LOCK = new ReentrantLock(true);
  public static final BlockingQueue<Runnable> JOBS = new LinkedBlockingQueue<>();
  public static final AtomicLong TICKS = new AtomicLong();
  private static Timer timer;
  private static ExecutorService lazyPool;

  private Library() {}

  public static synchronized Timer timer() {
    if (timer == null) {
      timer = new Timer("library timer", true);
    }
    return timer;
  }

  public static synchronized void runLazily(Runnable task) throws Exception {
    if (lazyPool == null) {
      lazyPool = Executors.newCachedThreadPool();
      Runtime.getRuntime().addShutdownHook(new Thread(lazyPool::shutdown));
    }
    lazyPool.execute(task);
  }

  /** Nothing keeps its thread. */
  public static void startClock() {
    new Thread(Library::tick).start();
  }

  private static void tick() {
    while (!Thread.interrupted()) {
      TICKS.incrementAndGet();
      LockSupport.parkNanos(20_000_000);
    }
  }

  public static void announce(int events) {
    for (int event = 0; event < events; event++) {
      for (Listener listener : LISTENERS) {
        listener.hear(event);
      }
    }
  }
}
