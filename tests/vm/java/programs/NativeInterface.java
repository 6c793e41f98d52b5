import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;

/** JNI, against the library in tests/vm/jni. */
final class NativeInterface {
  static class Sample {
    static Object last;
    long wide;
    boolean flag;

    Sample(long half) {
      wide = 2 * half;
    }

    String show(byte b, float f, long j, String text, double d) {
      return b + " " + f + " " + j + " " + text + " " + d;
    }
  }

  abstract static class Unfinished {
    Unfinished(long ignored) {}
  }

  static {
    System.loadLibrary("jni_test");
  }

  static native Class<?> foundOnLoad();
  static native int emptyTableEntries();
  static native double sum(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text);
  static native float digits(float a, int b, double c, float d, double e, float f);
  static native boolean truth(int bits);
  static native byte narrow_é(int value);
  static native char narrow_é(String[] ignored, long value);
  static synchronized native boolean holdsOwnLock();
  static native int rebindable();
  static native void rebind(String name);
  static native void unbind();
  static native void missing();
  static native Object[] callEveryWay(Sample receiver);
  static native Object build(Class<?> type);
  static native Object throughId(Object method);
  static native void runOnNativeThread(Runnable task);
  static native Class<?> find(String name);
  static native void throwAndCleanUp(int[] array) throws IOException;
  static native Object churnLocalReferences(Object kept, int rounds);
  static native void watch(Object object);
  static native Object watched();
  static native Object[] copiesOf(String text);
  static native short[] slice(short[] array, int start, int count);
  static native void countUpAcrossCollection(int[] array);
  static native ByteBuffer tailOf(ByteBuffer buffer);
  static native void runOnCarelessDaemon(Runnable task);
  static native int instanceCount(Object object);
  static native boolean crash();

  static void testTheTableIsComplete() {
    Check.equal(0, emptyTableEntries());
  }

  static void testArgumentsAndResultsOfEveryType() {
    Check.equal(1 - 2 + 65_535 - 4 + 5 + (1L << 40) + 0.75 + 3,
        sum(true, (byte) -2, '\uffff', (short) -4, 5, 1L << 40, 0.5f, 0.25, "abc"));
    Check.equal(123_456f, digits(1, 2, 3, 4, 5, 6));
    Check.equal(true, truth(2));
    Check.equal(false, truth(256));
    Check.equal((byte) -1, narrow_é(0x1ff));
    Check.equal('\uffff', narrow_é(null, -1));
  }

  static void testSynchronizedNativeMethod() {
    Check.that(holdsOwnLock());
    Check.that(!Thread.holdsLock(NativeInterface.class));
  }

  static void testRegisteringAndUnregistering() {
    Check.equal(1, rebindable());
    rebind("rebindable");
    Check.equal(2, rebindable());
    unbind();
    Check.equal(1, rebindable());
    Check.raises(NoSuchMethodError.class, () -> rebind("absent"));
    Check.raises(UnsatisfiedLinkError.class, NativeInterface::missing);
  }

  static void testCallsToJava() throws Exception {
    String shown = "-1 0.5 1099511627776 t 0.25";
    Check.equal(new Object[] {"sub " + shown, "sub " + shown, shown}, callEveryWay(new Sample(0) {
      @Override
      String show(byte b, float f, long j, String text, double d) {
        return "sub " + super.show(b, f, j, text, d);
      }
    }));
    Check.equal(String.class.getMethod("length"), throughId(String.class.getMethod("length")));
  }

  static void testConstructorsAndFields() {
    Sample sample = (Sample) build(Sample.class);
    Check.equal(41L, sample.wide);
    Check.that(sample.flag);
    Check.same(sample, Sample.last);
    Check.raises(InstantiationException.class, () -> build(Unfinished.class));
  }

  static void testFindClassUsesTheCallersLoader() {
    Check.same(Sample.class, foundOnLoad());
    Check.same(Sample[].class, find("[LNativeInterface$Sample;"));
    for (String name : new String[] {"no/Such", "java.lang.String", "[", ""}) {
      Check.raises(NoClassDefFoundError.class, () -> find(name));
    }
  }

  static void testAttachedThread() {
    AtomicReference<Thread> ranOn = new AtomicReference<>();
    runOnNativeThread(() -> ranOn.set(Thread.currentThread()));
    Check.equal(Thread.State.TERMINATED, ranOn.get().getState());
  }

  static void testADetachingDaemonReleasesItsMonitors() {
    AtomicReference<Thread> ranOn = new AtomicReference<>();
    Runnable task = () -> ranOn.set(Thread.currentThread());
    runOnCarelessDaemon(task);
    synchronized (task) {
      Check.that(ranOn.get().isDaemon());
    }
  }

  static class Counted {
    int count = 1;
  }

  static void testAStaticFieldHidesNoInstanceField() {
    Check.equal(1, instanceCount(new Counted() { static int count = 2; }));
  }

  static void testPendingExceptionSurvivesCleaningUp() {
    int[] array = {0};
    Check.equal("from C", Check.raises(IOException.class, () -> throwAndCleanUp(array)).getMessage());
    Check.equal(1, array[0]);
    Check.that(!Thread.holdsLock(array));
  }

  static void testLocalReferences() {
    Object kept = new Object();
    Check.equal(new Object[] {kept}, churnLocalReferences(kept, 1000));
  }

  static void testWeakReferences() throws InterruptedException {
    Object object = new Object();
    watch(object);
    System.gc();
    Check.same(object, watched());
    object = null;
    Check.afterCollections(() -> watched() == null);
  }

  static void testStrings() {
    for (String text : new String[] {"", "plain", "café\0", "\u20ac \ud83c\udf70 \ud800"}) {
      Check.equal(new Object[] {text, text, text}, copiesOf(text));
    }
  }

  static void testArrayRegions() {
    short[] array = {1, -2, 3};
    Check.equal(new short[] {-2, 3}, slice(array, 1, 2));
    Check.equal(new short[0], slice(array, 3, 0));
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> slice(array, 2, 2));
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> slice(array, Integer.MAX_VALUE, 2));
  }

  static void testCriticalArrayStaysInPlace() {
    int[] array = new int[3];
    countUpAcrossCollection(array);
    Check.equal(new int[] {1, 2, 3}, array);
  }

  static void testDirectBuffers() {
    ByteBuffer whole = ByteBuffer.allocateDirect(3);
    Check.equal(2, tailOf(whole).put(0, (byte) 7).capacity());
    Check.equal((byte) 7, whole.get(1));
    Check.same(null, tailOf(ByteBuffer.allocate(3)));
  }
}
