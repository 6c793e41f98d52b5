import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Handler search, finally, stack traces and their line numbers (JVMS 2.10). */
final class Exceptions {
  static final class Local extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  record Resource(String name) implements AutoCloseable {
    @Override
    public void close() {
      throw new IllegalStateException(name);
    }
  }

  int field;

  static int line() {
    return new Throwable().getStackTrace()[1].getLineNumber();
  }
  static void fail() {
    throw new Local();
  }
  static synchronized void failLocked() {
    fail();
  }

  static List<String> methodsOf(StackTraceElement[] trace, int count) {
    return Arrays.stream(trace).limit(count).map(StackTraceElement::getMethodName).toList();
  }

  static <T> T atDepth(int depth, Supplier<T> action) {
    return depth == 0 ? action.get() : atDepth(depth - 1, action);
  }

  static void testTheFirstMatchingHandlerWinsAndFinallyRuns() {
    List<String> path = new ArrayList<>();
    try {
      try {
        fail();
      } catch (IllegalStateException | Error wrong) {
        path.add("wrong");
      } catch (RuntimeException right) {
        path.add("right");
        throw new Error(right);
      } finally {
        path.add("finally");
      }
    } catch (Error outer) {
      path.add(outer.getCause().getClass().getName());
    }
    Check.equal(List.of("right", "finally", "Exceptions$Local"), path);
  }

  static void testAHandlerSeesTheLocalsAsTheyWere() {
    long sum = 0;
    for (int i = 0; i < 3000; i++) {
      try {
        sum += 2;
        sum += 6 / (i % 3);
      } catch (ArithmeticException e) {
        sum--;
      }
    }
    Check.equal(14_000L, sum);
  }

  static void testUnwindingReleasesMonitors() {
    Check.raises(Local.class, Exceptions::failLocked);
    Check.that(!Thread.holdsLock(Exceptions.class));
  }

  static void testSuppression() {
    Throwable thrown = Check.raises(Local.class, () -> {
      try (Resource resource = new Resource("closing")) {
        if (resource.name() != null)
          fail();
      }
    });
    Check.equal("closing", thrown.getSuppressed()[0].getMessage());
  }

  static void testEveryUseOfNull() {
    Exceptions object = null;
    Runnable task = null;
    long[] array = null;
    Error error = null;
    for (Check.Action use : List.<Check.Action>of(() -> object.field = 1, () -> Check.equal(0, object.field),
             () -> object.hashCode(), () -> task.run(), () -> array[0] = 1, () -> Check.equal(0L, array[0]),
             () -> Check.equal(0, array.length), () -> {
      throw error; }, () -> {
               synchronized (object) { fail();
  }
})) {
  Check.equal("Exceptions", Check.raises(NullPointerException.class, use).getStackTrace()[0].getClassName());
}
}

static void testLineNumbers() {
  int[] empty = {};
  int before = line();
  try {
    empty[0]++;
  } catch (ArrayIndexOutOfBoundsException e) {
    Check.equal("Exceptions.testLineNumbers(Exceptions.java:" + (before + 2) + ")", e.getStackTrace()[0].toString());
    Check.that(before > 50);
    return;
  }
  fail();
}

static void testATraceOmitsConstructorsAndHiddenFrames() {
  Check.equal(List.of("fail", "failLocked", "raises", "testATraceOmitsConstructorsAndHiddenFrames"),
      methodsOf(Check.raises(Local.class, Exceptions::failLocked).getStackTrace(), 4));
}

static void testFramesNameTheirModuleAndNativeMethods() {
  StackTraceElement top = Check.raises(IllegalMonitorStateException.class, new Object()::notify).getStackTrace()[0];
  Check.equal("java.base/java.lang.Object.notify(Native Method)", top.toString());
}

static void testADeepTraceIsCutAt1024Frames() {
  Check.equal(1024, atDepth(1100, Throwable::new).getStackTrace().length);
}

static void testStackWalker() {
  StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
  Check.same(Check.class, walker.getCallerClass());
  Check.equal(
      101L, atDepth(100, () -> walker.walk(frames -> frames.filter(f -> f.getMethodName().equals("atDepth")).count())));
  int before = line();
  Check.equal(before + 1, walker.walk(frames -> frames.findFirst()).orElseThrow().getLineNumber());
}
}
