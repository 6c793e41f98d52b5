import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Runs every static method of a program whose name starts with "test", and holds the checks that they make. */
public final class Check {
  /** Any piece of code. */
  public interface Action {
    void run() throws Throwable;
  }

  private static final long PATIENCE_NANOS = 60_000_000_000L;

  private Check() {}

  /** Takes the program's name, and optionally that of one case. */
  public static void main(String[] args) throws ReflectiveOperationException {
    Map<String, Method> cases = new TreeMap<>();
    for (Method method : Class.forName(args[0]).getDeclaredMethods()) {
      if (method.getName().startsWith(args.length > 1 ? args[1] : "test"))
        cases.put(method.getName(), method);
    }
    int failed = 0;
    for (Method method : cases.values()) {
      try {
        method.invoke(null);
      } catch (InvocationTargetException e) {
        failed++;
        System.out.println("FAILED " + method.getName());
        e.getCause().printStackTrace(System.out);
      }
    }
    if (failed != 0)
      System.exit(1);
    System.out.println(args[0] + ": all " + cases.size() + " cases passed");
  }

  public static void that(boolean condition) {
    if (!condition)
      throw new AssertionError("the condition does not hold");
  }

  /** Types count, as do the sign of zero and the elements of arrays. NaN equals NaN. */
  public static void equal(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError("expected, actual: " + Arrays.deepToString(new Object[] {expected, actual}));
    }
  }

  public static void same(Object expected, Object actual) {
    if (expected != actual)
      throw new AssertionError(actual + " is not the same object as " + expected);
  }

  public static void contains(String part, String text) {
    if (text == null || !text.contains(part))
      throw new AssertionError("no \"" + part + "\" in: " + text);
  }

  /** The action throws exactly this class. */
  public static <T extends Throwable> T raises(Class<T> type, Action action) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (thrown.getClass() == type)
        return type.cast(thrown);
      throw new AssertionError("expected " + type.getName(), thrown);
    }
    throw new AssertionError("expected " + type.getName() + ", but nothing was thrown");
  }

  public static void eventually(BooleanSupplier condition) throws InterruptedException {
    for (long start = System.nanoTime(); !condition.getAsBoolean(); Thread.sleep(2)) {
      if (System.nanoTime() - start > PATIENCE_NANOS)
        throw new AssertionError("the condition never came to hold");
    }
  }

  /** Collects until the condition holds. */
  public static void afterCollections(BooleanSupplier condition) throws InterruptedException {
    eventually(() -> {
      System.gc();
      return condition.getAsBoolean();
    });
  }
}
