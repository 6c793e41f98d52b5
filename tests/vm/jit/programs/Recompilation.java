// flags: -Xbatch -XX:CompileThreshold=200 -XX:CompileOnly=::hot -XX:+PrintCompilation
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.function.ToIntFunction;

/** What keeps happening to a method does not keep it being compiled. CMakeLists.txt looks for that in the log. */
final class Recompilation {
  private static final int CALLS_PER_ROUND = 400;

  interface Call {
    void run(int index) throws Throwable;
  }

  static void settlesWithin(int rounds, Call call) throws Throwable {
    for (int i = 0; i < rounds * CALLS_PER_ROUND; i++) call.run(i);
    System.out.println("settled {");
    for (int i = 0; i < 4 * CALLS_PER_ROUND; i++) call.run(i);
    System.out.println("}");
  }

  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
  static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();

  static int hotSite() throws Throwable {
    return (int) THROUGH_SITE.invokeExact();
  }

  static void testACallSiteThatKeepsChanging() throws Throwable {
    MethodHandle[] targets = {MethodHandles.constant(int.class, 0), MethodHandles.constant(int.class, 1)};
    settlesWithin(80, i -> {
      int turn = i / CALLS_PER_ROUND % 2;
      if (i % CALLS_PER_ROUND == 0)
        SITE.setTarget(targets[turn]);
      Check.that(hotSite() == turn);
    });
  }

  static final class Broken {
    static int value = Integer.parseInt("none");
  }

  static int brokenValue() {
    return Broken.value;
  }

  static int hotFallback(int index) {
    try {
      return index % 2 == 0 ? brokenValue() : 1;
    } catch (LinkageError e) {
      return 0;
    }
  }

  static void testAnInlinedConstantThatStaysUnresolved() throws Throwable {
    settlesWithin(8, i -> Check.that(hotFallback(i) == i % 2));
  }

  public static final class Missing {}

  public static final class Tester implements ToIntFunction<Object> {
    static boolean hotTest(Object object) {
      return object instanceof Missing;
    }

    static Object hotCast(Object object) {
      return (Missing) object;
    }

    @Override
    public int applyAsInt(Object object) {
      int failures = 0;
      try {
        hotTest(object);
      } catch (NoClassDefFoundError e) {
        failures++;
      }
      try {
        hotCast(object);
      } catch (NoClassDefFoundError e) {
        failures++;
      }
      return failures;
    }
  }

  @SuppressWarnings("unchecked")
  static void testATestForAMissingClass() throws Throwable {
    Sandbox loader = new Sandbox().add(Missing.class.getName(), Sandbox.bytesOf(Broken.class));
    var tester =
        (ToIntFunction<Object>) loader.define(null, Sandbox.bytesOf(Tester.class)).getConstructor().newInstance();
    settlesWithin(8, i -> Check.that(tester.applyAsInt(i % 2 == 0 ? null : "") == i % 2 * 2));
  }

  static long[] hotAllocation(int length) {
    try {
      return new long[length];
    } catch (OutOfMemoryError e) {
      return null;
    }
  }

  static void testAnAllocationThatKeepsFailing() throws Throwable {
    settlesWithin(8, i -> Check.that((hotAllocation(i % 100 == 0 ? Integer.MAX_VALUE : 1) == null) == (i % 100 == 0)));
  }
}
