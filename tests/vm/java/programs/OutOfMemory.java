// stress: 211
// flags: -Xmx24m -XX:MaxMetaspaceSize=24m -XX:MaxDirectMemorySize=4m
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Running out of heap, metaspace or direct memory is an error that a program survives. */
final class OutOfMemory {
  static final int MIB = 1 << 20;
  static Object sink;

  /** Keeps what `maker` makes until memory runs out, and returns how many there were. */
  static int exhaust(String messagePart, Callable<Object> maker) throws Exception {
    int count = 0;
    Object[] chain = null;
    try {
      for (;; count++) chain = new Object[] {chain, maker.call()};
    } catch (OutOfMemoryError e) {
      chain = null;
      Check.contains(messagePart, e.getMessage());
      return count;
    }
  }

  static void testMostOfTheHeapIsUsableAgainAndAgain() throws Exception {
    for (int size : new int[] {500, 40_000, MIB, 500}) {
      long bytes = (long) size * exhaust("Java heap space", () -> new byte[size]);
      Check.that(bytes > 16 * MIB && bytes <= 24 * MIB);
    }
  }

  static void testImpossibleArrays() {
    Check.raises(OutOfMemoryError.class, () -> sink = new byte[25 * MIB]);
    Check.raises(OutOfMemoryError.class, () -> sink = new long[Integer.MAX_VALUE]);
    Check.raises(OutOfMemoryError.class, () -> sink = new int[1 << 30]);
    Check.raises(OutOfMemoryError.class, () -> sink = new int[4000][4000]);
  }

  /** Often enough that some of the errors find eden full. */
  static void testOtherErrorsKeepTheirMessageWhenACollectionIsDue() {
    for (int i = 0; i < 300; i++) {
      sink = new byte[30_000];
      OutOfMemoryError error = Check.raises(OutOfMemoryError.class, () -> sink = new byte[Integer.MAX_VALUE]);
      Check.contains("exceeds VM limit", error.getMessage());
    }
  }

  static void testSoftReferencesGoFirst() {
    List<SoftReference<byte[]>> cache = new ArrayList<>();
    for (int i = 0; i < 300; i++) cache.add(new SoftReference<>(new byte[300_000]));
    Check.that(cache.stream().anyMatch(entry -> entry.refersTo(null)));
  }

  static void testAThreadDiesOfItAlone() throws Exception {
    Worker hog = Worker.start(() -> {
      List<long[]> kept = new ArrayList<>();
      while (true) kept.add(new long[2000]);
    });
    Check.same(OutOfMemoryError.class, Check.raises(AssertionError.class, hog::finish).getCause().getClass());
  }

  static void testMetaspaceComesBackWithItsLoaders() throws Exception {
    Assembler bulky = Assembler.newClass("Bulky", Assembler.OBJECT);
    for (int i = 0; i < 1000; i++) bulky.method(Assembler.ACC_NATIVE, "m" + i, "()V", code -> {});
    byte[] file = bulky.bytes();
    int fitted = exhaust("Metaspace", () -> new Sandbox().define("Bulky", file));
    for (int i = 0; i < 2 * fitted; i++) new Sandbox().define("Bulky", file);
  }

  static void testDirectMemoryComesBackWithItsBuffers() throws Exception {
    Check.equal(4, exhaust("direct buffer memory", () -> ByteBuffer.allocateDirect(1_000_000)));
    for (int i = 0; i < 10; i++) sink = ByteBuffer.allocateDirect(1_000_000);
  }
}
