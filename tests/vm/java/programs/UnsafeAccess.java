import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Signal;
import sun.misc.Unsafe;

/** sun.misc.Unsafe, signals, and java.lang.reflect.Array. */
final class UnsafeAccess {
  static final class Holder {
    static long counter = 5;
    static Object shared;
    Object item = "made";
    byte small;
  }

  static Unsafe unsafe() throws ReflectiveOperationException {
    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    return (Unsafe) field.get(null);
  }

  static void testFields() throws Exception {
    Unsafe unsafe = unsafe();
    Holder holder = (Holder) unsafe.allocateInstance(Holder.class);
    long item = unsafe.objectFieldOffset(Holder.class.getDeclaredField("item"));
    Check.that(!unsafe.compareAndSwapObject(holder, item, "made", "wrong"));
    System.gc();
    Check.that(unsafe.compareAndSwapObject(holder, item, null, new int[] {1}));
    unsafe.putByteVolatile(holder, unsafe.objectFieldOffset(Holder.class.getDeclaredField("small")), (byte) -3);
    Check.equal(new Object[] {new int[] {1}, (byte) -3}, new Object[] {holder.item, holder.small});

    Field counter = Holder.class.getDeclaredField("counter");
    Field shared = Holder.class.getDeclaredField("shared");
    Check.equal(5L, unsafe.getAndAddLong(unsafe.staticFieldBase(counter), unsafe.staticFieldOffset(counter), 2));
    unsafe.putObject(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared), holder);
    Check.equal(new Object[] {7L, holder}, new Object[] {Holder.counter, Holder.shared});
    Check.raises(InstantiationException.class, () -> unsafe.allocateInstance(Number.class));
  }

  static void testNativeMemory() throws Exception {
    Unsafe unsafe = unsafe();
    long address = unsafe.allocateMemory(8);
    unsafe.setMemory(address, 8, (byte) 9);
    unsafe.putShort(address + 1, (short) 0x0201);
    address = unsafe.reallocateMemory(address, 1 << 20);
    byte[] copy = new byte[4];
    unsafe.copyMemory(null, address, copy, Unsafe.ARRAY_BYTE_BASE_OFFSET, 4);
    unsafe.freeMemory(address);
    Check.equal(new byte[] {9, 1, 2, 9}, copy);

    ByteBuffer swapped = ByteBuffer.allocateDirect(64).order(ByteOrder.BIG_ENDIAN);
    swapped.asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 0x0a0b0c0d});
    Check.equal((byte) 0x0a, swapped.get(28));
  }

  static void testParkingEndsByPermitOrTime() {
    LockSupport.unpark(Thread.currentThread());
    LockSupport.park();
    LockSupport.parkUntil(Long.MIN_VALUE);
    long deadline = System.currentTimeMillis() + 20;
    LockSupport.parkUntil(deadline);
    Check.that(System.currentTimeMillis() >= deadline);
  }

  static void testSignals() throws InterruptedException {
    CountDownLatch handled = new CountDownLatch(1);
    Signal signal = new Signal("WINCH");
    Signal.handle(signal, received -> handled.countDown());
    Signal.raise(signal);
    handled.await();
    Check.raises(IllegalArgumentException.class, () -> Signal.handle(new Signal("KILL"), received -> {}));
    Check.raises(IllegalArgumentException.class, () -> new Signal("NONE"));
  }

  static void testArrayClassesHaveNoCodeSource() {
    Check.same(null, Array.newInstance(Holder.class, 0).getClass().getProtectionDomain().getCodeSource());
  }

  static void testArrayElementsWidenButNeverNarrow() {
    long[] longs = {0};
    Array.set(longs, 0, 'a');
    Check.equal(97f, Array.getFloat(longs, 0));
    Check.raises(IllegalArgumentException.class, () -> Array.getInt(longs, 0));
    Check.raises(IllegalArgumentException.class, () -> Array.setChar(new short[1], 0, 'a'));
    Check.raises(IllegalArgumentException.class, () -> Array.setByte(new char[1], 0, (byte) 1));
    Check.raises(IllegalArgumentException.class, () -> Array.set(longs, 0, true));
    Check.raises(IllegalArgumentException.class, () -> Array.set(new String[1], 0, 1));
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> Array.get(longs, 1));
    Check.raises(IllegalArgumentException.class, () -> Array.newInstance(int[].class, new int[255]));
  }
}
