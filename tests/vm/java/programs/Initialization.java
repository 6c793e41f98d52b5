import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** When classes are initialized, in which order, and what a failure leaves behind (JVMS 5.5). */
final class Initialization {
  static final List<String> log = new ArrayList<>();
  static final AtomicInteger slowRuns = new AtomicInteger();

  interface Plain {
    boolean NOTED = log.add("Plain");
  }

  interface WithDefault {
    boolean NOTED = log.add("WithDefault");
    default void method() {}
  }

  static class Parent {
    static boolean noted = log.add("Parent");
  }

  static class Child extends Parent implements Plain, WithDefault {
    static final int CONSTANT = 7;
    static {
      log.add("Child");
    }
  }

  static class Recursive {
    static int early = read();
    static int late = 5;
    static int read() {
      return late;
    }
  }

  static class Broken {
    static int value = Integer.parseInt("x");
  }

  static class BrokenChild extends Broken {}

  static class Slow {
    static int value;
    static {
      slowRuns.incrementAndGet();
      for (int i = 0; i < 200; i++) Thread.yield();
      value = 42;
    }
  }

  static void testTriggersAndOrder() throws Exception {
    Check.equal(1, new Child[1].length);
    Check.same(Child.class, Class.forName("Initialization$Child", false, Child.class.getClassLoader()));
    Check.equal(List.of(), log);
    Check.that(Child.noted);
    Check.equal(List.of("Parent"), log);
    Check.equal(7, Child.class.getDeclaredField("CONSTANT").get(null));
    Check.equal(List.of("Parent", "WithDefault", "Child"), log);
  }

  static void testAnInitializerSeesItsOwnDefaults() {
    Check.equal(new int[] {0, 5}, new int[] {Recursive.early, Recursive.late});
  }

  static void testAFailureIsPermanent() {
    Throwable first = Check.raises(ExceptionInInitializerError.class, () -> Broken.value++);
    Check.same(NumberFormatException.class, first.getCause().getClass());
    Check.contains(
        "Initialization$Broken", Check.raises(NoClassDefFoundError.class, () -> Broken.value++).getMessage());
    Throwable retold = Check.raises(NoClassDefFoundError.class, BrokenChild::new).getCause();
    Check.equal("Exception " + first.getCause() + " [in thread \"main\"]", retold.getMessage());
    Check.equal(first.getCause().getStackTrace(), retold.getStackTrace());
  }

  static void testRacingThreadsWaitForOneInitializer() throws Exception {
    Worker.inParallel(4, index -> () -> Check.equal(42, Slow.value));
    Check.equal(1, slowRuns.get());
  }
}
