// stress: 29
// flags: -Xmx64m -Xmn4m
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Objects survive young collections wherever the only reference to them lies, and however it was stored. */
final class Generations {
  static final class Cell {
    Object item;
  }

  static final int COUNT = 300;
  static Object sink;

  /** Allocates more than eden holds. */
  static void churn() {
    for (int i = 0; i < 600; i++) sink = new long[1000];
  }

  static void survives(BiConsumer<Integer, Object> store, IntFunction<Object> load) {
    System.gc();
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < COUNT; i++) store.accept(i, new int[] {round, i});
      churn();
      churn();
      for (int i = 0; i < COUNT; i++) Check.equal(new int[] {round, i}, load.apply(i));
    }
  }

  static void testFields() throws Exception {
    Cell[] cells = new Cell[COUNT];
    Arrays.setAll(cells, i -> new Cell());
    VarHandle item = MethodHandles.lookup().findVarHandle(Cell.class, "item", Object.class);
    survives((i, young) -> cells[i].item = young, i -> cells[i].item);
    survives((i, young) -> item.compareAndSet(cells[i], cells[i].item, young), i -> cells[i].item);
    survives((i, young) -> item.setRelease(cells[i], young), i -> cells[i].item);
  }

  static void testElements() {
    Object[] huge = new Object[COUNT * 1000];
    survives((i, young) -> huge[i * 1000] = young, i -> huge[i * 1000]);
    survives((i, young) -> Array.set(huge, i * 1000, young), i -> huge[i * 1000]);
    survives((i, young) -> System.arraycopy(new Object[] {null, young}, 0, huge, i * 999, 2), i -> huge[i * 999 + 1]);
    AtomicReferenceArray<Object> atomic = new AtomicReferenceArray<>(COUNT);
    survives(atomic::getAndSet, atomic::get);
  }

  static void testTheOperandStack() {
    Check.equal("[left, 0, right]", Arrays.asList(new String("left"), churnAndZero(), new String("right")).toString());
  }

  static int churnAndZero() {
    churn();
    return 0;
  }

  /** zlib works on pinned arrays, while the other threads collect. */
  static void testArraysInNativeCode() throws Exception {
    Worker.inParallel(3, seed -> () -> {
      Random random = new Random(seed);
      for (int round = 0; round < 10; round++) {
        byte[] plain = new byte[20_000];
        random.nextBytes(plain);
        byte[] packed = new byte[21_000];
        byte[] unpacked = new byte[plain.length];
        Deflater deflater = new Deflater();
        deflater.setInput(plain);
        deflater.finish();
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        churn();
        inflater.inflate(unpacked);
        Check.that(Arrays.equals(plain, unpacked));
      }
    });
  }
}
