// flags: -Xbatch -XX:CompileThreshold=200
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;

/** Code is compiled on a guess, and then the guess is made false, with frames of the code on the stack. */
final class Deoptimization {
  private static final int WARM = 3000;

  static final class Pair {
    long first;
    double second;
    Pair other;
    int[] numbers;
  }

  static Pair leaked;

  static long leakIf(boolean leaks, int value) {
    Pair pair = new Pair();
    pair.first = value + (1L << 40);
    pair.second = value / 2.0;
    pair.other = new Pair();
    pair.other.other = pair;
    pair.numbers = new int[] {value, -value};
    synchronized (pair) {
      synchronized (pair) {
        if (leaks) {
          leaked = pair;
          Check.that(Thread.holdsLock(pair));
        }
      }
      return pair.first + pair.numbers[1];
    }
  }

  static void testObjectsAndLocksAreRebuilt() {
    for (int i = 0; i < WARM; i++) Check.equal(1L << 40, leakIf(false, i));
    Check.equal(1L << 40, leakIf(true, 7));
    Check.equal(3.5, leaked.second);
    Check.same(leaked, leaked.other.other);
    Check.equal(new int[] {7, -7}, leaked.numbers);
    Check.that(!Thread.holdsLock(leaked));
  }

  static class Base {
    int value() {
      return 1;
    }
  }

  static final class Late extends Base {
    @Override
    int value() {
      return 100;
    }
  }

  static Base current = new Base();

  static double sumAround(int depth, boolean loads, double carried) throws ReflectiveOperationException {
    int before = current.value();
    if (depth > 0)
      carried += sumAround(depth - 1, loads, carried);
    else
      current = (Base) Class.forName(loads ? "Deoptimization$Late" : "Deoptimization$Base")
                    .getDeclaredConstructor()
                    .newInstance();
    return before + current.value() + carried;
  }

  static void testANewSubclassReachesEveryFrame() throws ReflectiveOperationException {
    for (int i = 0; i < WARM; i++) Check.equal(15.0, sumAround(5, false, 0.5));
    Check.equal(6 * 101.5, sumAround(5, true, 0.5));
  }

  interface Step {
    int size();
  }

  static final class Stay implements Step {
    @Override
    public int size() {
      return 0;
    }
  }

  static final class Leave implements Step {
    @Override
    public int size() {
      return 1;
    }
  }

  static volatile Step step = new Stay();

  static void testANewImplementorReachesASpinningThread() throws Exception {
    CountDownLatch isHot = new CountDownLatch(1);
    Worker spinner = Worker.start(() -> {
      for (long i = 0; step.size() == 0; i++) {
        if (i % 100_000 == 99_999)
          isHot.countDown();
      }
    });
    isHot.await();
    step = (Step) Class.forName("Deoptimization$Leave").getDeclaredConstructor().newInstance();
    spinner.finish();
  }

  static synchronized int divide(int divisor) {
    return 100 / divisor;
  }

  static int divideOr(int divisor, int fallback) {
    try {
      return divide(divisor);
    } catch (ArithmeticException e) {
      Check.equal("divide", e.getStackTrace()[0].getMethodName());
      Check.equal("divideOr", e.getStackTrace()[1].getMethodName());
      return fallback;
    }
  }

  static void testTheFirstExceptionFindsItsHandlerAndUnlocks() {
    for (int i = 0; i < WARM; i++) Check.equal(50, divideOr(2, i));
    for (int i = 0; i < WARM; i++) Check.equal(i, divideOr(0, i));
    Check.that(!Thread.holdsLock(Deoptimization.class));
  }

  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
  static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();

  static int callSite() throws Throwable {
    return (int) THROUGH_SITE.invokeExact();
  }

  static void testACallSiteMayChangeItsTarget() throws Throwable {
    for (int target = 1; target <= 3; target++) {
      SITE.setTarget(MethodHandles.constant(int.class, target));
      for (int i = 0; i < WARM; i++) Check.equal(target, callSite());
    }
  }

  static synchronized long sumWhileLocked(int count) {
    long sum = 0;
    double halves = 0;
    Object kept = new Object();
    synchronized (kept) {
      for (int i = 0; i < count; i++) {
        sum += i;
        halves += 0.5;
      }
      Check.that(Thread.holdsLock(kept) && Thread.holdsLock(Deoptimization.class));
    }
    Check.equal("sumWhileLocked", new Throwable().getStackTrace()[0].getMethodName());
    Check.equal("testARunningLoopIsReplaced", new Throwable().getStackTrace()[1].getMethodName());
    return sum + (long) halves;
  }

  static void testARunningLoopIsReplaced() {
    Check.equal(5_000_000_000L, sumWhileLocked(100_000));
    Check.that(!Thread.holdsLock(Deoptimization.class));
  }

  public static final class Plugin implements IntSupplier {
    static final byte[] BALLAST = new byte[1 << 20];

    @Override
    public int getAsInt() {
      return BALLAST.length;
    }
  }

  static volatile IntSupplier task;

  // Has the plugin inlined, and then stays on the stack without it.
  static long serve(CountDownLatch served, CountDownLatch mayEnd) throws InterruptedException {
    long sum = 0;
    for (int i = 1; i <= 100 * WARM; i++) {
      sum += task.getAsInt();
      (i < 100 * WARM ? new CountDownLatch(1) : served).countDown();
      (i < 100 * WARM ? new CountDownLatch(0) : mayEnd).await();
    }
    return sum;
  }

  static void testInlinedCodeDoesNotKeepItsLoader() throws Exception {
    task = (IntSupplier) Sandbox.copyOf(Plugin.class).getConstructor().newInstance();
    WeakReference<ClassLoader> loader = new WeakReference<>(task.getClass().getClassLoader());
    CountDownLatch served = new CountDownLatch(1);
    CountDownLatch mayEnd = new CountDownLatch(1);
    Worker server = Worker.start(() -> Check.equal(100L * WARM << 20, serve(served, mayEnd)));
    served.await();
    task = null;
    Check.afterCollections(() -> loader.get() == null);
    mayEnd.countDown();
    server.finish();
  }

  public abstract static class Part {
    public abstract int weight();
  }

  public static final class Light extends Part {
    @Override
    public int weight() {
      return 1;
    }
  }

  static int weigh(Part part) {
    return part == null ? 0 : part.weight();
  }

  static void testASoleSubclassMayDieAndBeReplaced() throws Exception {
    byte[] light = ClassLoader.getSystemResourceAsStream("Deoptimization$Light.class").readAllBytes();
    for (int round = 0; round < 3; round++) {
      Part part = (Part) new Sandbox().define(null, light).getConstructor().newInstance();
      WeakReference<Class<?>> type = new WeakReference<>(part.getClass());
      for (int i = 0; i < WARM; i++) Check.equal(1, weigh(part));
      part = null;
      Check.afterCollections(() -> type.get() == null);
      for (int i = 0; i < WARM; i++) Check.equal(0, weigh(null));
    }
  }
}
