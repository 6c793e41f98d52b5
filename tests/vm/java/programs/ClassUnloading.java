import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** A class goes with its loader, and whatever can still reach the class keeps both (JLS 12.7). */
public final class ClassUnloading {
  public static final class Guest implements Consumer<Runnable> {
    public static final Object BALLAST = new Guest[] {new Guest()};

    public static Runnable lambda() {
      return () -> {};
    }
    public static void fail() {
      throw new IllegalStateException();
    }

    @Override
    public void accept(Runnable block) {
      block.run();
    }
  }

  public static final class Blank {}

  interface Anchor {
    Object of(Class<?> guest) throws Exception;
  }

  static Object held;

  private ClassUnloading() {}

  static Reference<Object> load(Anchor anchor) throws Exception {
    Class<?> guest = Sandbox.copyOf(Guest.class);
    held = anchor.of(guest);
    return new WeakReference<>(guest.getField("BALLAST").get(null));
  }

  static void lastsAsLongAs(Anchor anchor) throws Exception {
    Reference<Object> statics = load(anchor);
    System.gc();
    System.gc();
    Check.that(!statics.refersTo(null));
    held = null;
    Check.afterCollections(() -> statics.refersTo(null));
  }

  static void testInstance() throws Exception {
    lastsAsLongAs(guest -> guest.getConstructor().newInstance());
  }
  static void testMirror() throws Exception {
    lastsAsLongAs(guest -> guest);
  }
  static void testLoader() throws Exception {
    lastsAsLongAs(Class::getClassLoader);
  }
  static void testArray() throws Exception {
    lastsAsLongAs(guest -> Array.newInstance(guest, 0, 0));
  }
  static void testLambda() throws Exception {
    lastsAsLongAs(guest -> guest.getMethod("lambda").invoke(null));
  }

  static void testMethodHandle() throws Exception {
    lastsAsLongAs(guest -> MethodHandles.publicLookup().unreflect(guest.getMethod("fail")));
  }

  static void testAStackTraceCanBeReadLater() throws Exception {
    load(guest -> Check.raises(InvocationTargetException.class, () -> guest.getMethod("fail").invoke(null)).getCause());
    System.gc();
    Check.equal("fail", ((Throwable) held).getStackTrace()[0].getMethodName());
  }

  @SuppressWarnings("unchecked")
  static void testARunningFrame() throws Exception {
    Semaphore leave = new Semaphore(0);
    Reference<Object> statics = load(guest -> {
      var instance = new AtomicReference<>((Consumer<Runnable>) guest.getConstructor().newInstance());
      return Worker.start(() -> instance.getAndSet(null).accept(leave::acquireUninterruptibly));
    });
    Check.eventually(leave::hasQueuedThreads);
    System.gc();
    Check.that(!statics.refersTo(null));
    leave.release();
    Check.afterCollections(() -> statics.refersTo(null));
  }

  static Reference<Object> hidden(ClassOption... options) throws Exception {
    byte[] file = Sandbox.bytesOf(Blank.class);
    return new WeakReference<>(MethodHandles.lookup().defineHiddenClass(file, true, options).lookupClass());
  }

  static void testAHiddenClassGoesBeforeItsLoaderUnlessStrong() throws Exception {
    Reference<Object> strong = hidden(ClassOption.STRONG);
    Reference<Object> weak = hidden();
    Check.afterCollections(() -> weak.refersTo(null));
    Check.that(!strong.refersTo(null));
  }

  /** New classes take over the memory of dead ones, and nothing may mistake them for those. */
  @SuppressWarnings("unchecked")
  static void testACallSiteOutlivesItsReceiversClasses() throws Exception {
    int[] calls = {0};
    for (int i = 0; i < 30; i++) {
      ((Consumer<Runnable>) Sandbox.copyOf(Guest.class).getConstructor().newInstance()).accept(() -> calls[0]++);
      Check.that(!(Sandbox.copyOf(Blank.class).getConstructor().newInstance() instanceof Consumer));
      if (i % 3 == 0)
        System.gc();
    }
    Check.equal(30, calls[0]);
  }
}
