// flags: -Xss512k
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** Endless recursion of any kind is a StackOverflowError that unwinds cleanly (JVMS 2.5.2). */
final class StackOverflow {
  static int entered;
  static int left;

  static void plain() {
    plain();
  }

  static void locking(Object lock) {
    synchronized (lock) {
      entered++;
      try {
        locking(lock);
      } finally {
        left++;
      }
    }
  }

  static void reflective() throws Throwable {
    try {
      StackOverflow.class.getDeclaredMethod("reflective").invoke(null);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  static void throughHandle(MethodHandle self) throws Throwable {
    self.invokeExact(self);
  }

  /** Tries the work at every depth from the very end of the stack upwards, until it fits. */
  static String atTheBrink() {
    try {
      return atTheBrink();
    } catch (StackOverflowError e) {
      return new StringBuilder("fits ").append(new int[3].clone().length).toString();
    }
  }

  static void testCanBeRepeated() {
    for (int i = 0; i < 3; i++) {
      Check.equal(
          "plain", Check.raises(StackOverflowError.class, StackOverflow::plain).getStackTrace()[9].getMethodName());
    }
  }

  static void testRunsEveryFinallyAndReleasesEveryLock() {
    Object lock = new Object();
    Check.raises(StackOverflowError.class, () -> locking(lock));
    Check.that(entered > 500 && entered == left && !Thread.holdsLock(lock));
  }

  static void testThroughReflectionAndHandles() throws Exception {
    Check.raises(StackOverflowError.class, StackOverflow::reflective);
    MethodHandle handle = MethodHandles.lookup().findStatic(
        StackOverflow.class, "throughHandle", MethodType.methodType(void.class, MethodHandle.class));
    Check.raises(StackOverflowError.class, () -> throughHandle(handle));
  }

  static void testInsideTheClassLibrary() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(List.of(cycle));
    Check.raises(StackOverflowError.class, cycle::hashCode);
  }

  static void testWorkAtTheEndOfTheStack() {
    Check.equal("fits 3", atTheBrink());
  }

  static void testInThreadsOfAnyStackSize() throws Exception {
    for (long size : new long[] {1, 128 << 10, 4 << 20}) {
      Worker.withStack(size, () -> Check.raises(StackOverflowError.class, StackOverflow::plain)).finish();
    }
  }
}
