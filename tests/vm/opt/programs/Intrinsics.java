import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

public class Intrinsics {
  static final long[] LONGS = {0, 1, -1, 33, -77, 255, Integer.MIN_VALUE, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE};
  static final double[] DOUBLES = {0.0, -0.0, 0.5, -1.5, 2.5, 1e300, Double.NEGATIVE_INFINITY, Double.NaN};
  static final Class<?>[] CLASSES = {Object.class, String.class, Comparable.class, int.class, int[].class,
      Object[].class, Comparable[].class, void.class, null};
  static final Object[] OBJECTS = {"text", 1, new int[2], new String[] {"a"}, new Object(), null};

  static class Cell implements Cloneable {
    byte small;
    int number;
    Object reference;

    Cell copy() {
      try {
        return (Cell) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static final VarHandle NUMBER;
  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();
  static final MethodHandle LENGTH;

  static {
    try {
      NUMBER = MethodHandles.lookup().findVarHandle(Cell.class, "number", int.class);
      LENGTH = MethodHandles.lookup().findVirtual(CharSequence.class, "length", MethodType.methodType(int.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static void testProductsOfBigIntegers() {
    Hot.agrees(49, i -> BigInteger.TEN.pow(10 + i / 7 * 9).multiply(BigInteger.TWO.pow(64 + i % 7 * 32).not()));
  }

  static void testSuperclassesAndModifiers() {
    Hot.agrees(CLASSES.length, i -> Arrays.asList(CLASSES[i].getSuperclass(), CLASSES[i].getModifiers()));
    Check.equal(Cell[][].class.getComponentType().getModifiers(),
        Hot.surprised(0, 1, i -> (i == 0 ? Object.class : Cell[][].class).getModifiers()));
  }

  static void testLocksOfHashedObjects() throws InterruptedException {
    Cell cell = new Cell();
    cell.hashCode();
    Runnable counting = () -> {
      for (int i = 0; i < 200_000; i++) {
        synchronized (cell) {
          synchronized (cell) {
            cell.number++;
          }
          cell.number++;
        }
      }
    };
    List<Thread> threads = List.of(new Thread(counting), new Thread(counting), new Thread(counting));
    threads.forEach(Thread::start);
    for (Thread thread : threads) thread.join();
    Check.equal(1_200_000, cell.number);
  }

  static void testIntegers() {
    Hot.agrees(100, i -> {
      long a = LONGS[i / 10];
      long b = LONGS[i % 10];
      int x = (int) a;
      int y = (int) b;
      return new long[] {Math.min(x, y), Math.max(a, b), Math.abs(x), Math.abs(a), Math.multiplyHigh(a, b),
          Integer.numberOfLeadingZeros(x), Long.numberOfTrailingZeros(a), Long.bitCount(a), Integer.reverseBytes(x),
          Long.reverseBytes(a), Integer.rotateLeft(x, y), Long.rotateRight(a, y), Integer.rotateRight(x, 7), a / 7,
          a % -1000, a / 64, x / 10, x % 8, a / Long.MAX_VALUE};
    });
  }

  static void testFloatingPoint() {
    Hot.agrees(DOUBLES.length, i -> {
      double a = DOUBLES[i];
      return new double[] {Math.abs(a), Math.abs((float) a), Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a),
          Double.doubleToRawLongBits(Math.abs(a)), Float.intBitsToFloat(i), (int) a, (long) a, a % 2,
          (i * 1e15 - 3e15) % -7, -4.0 * i % 2, 5.0 % i};
    });
  }

  static void testClassQueries() {
    Hot.agrees(CLASSES.length, i -> List.of(CLASSES[i].isArray(), CLASSES[i].isInterface(), CLASSES[i].isPrimitive()));
    Hot.agrees(81, i -> CLASSES[i / 9].isAssignableFrom(CLASSES[i % 9]));
    Hot.agrees(54, i -> CLASSES[i / 6].isInstance(OBJECTS[i % 6]));
    Hot.agrees(OBJECTS.length, i -> OBJECTS[i].getClass() == String.class ? "string" : OBJECTS[i].getClass());
  }

  static void testArrays() {
    Hot.agrees(27, i -> Array.newInstance(CLASSES[i / 3], i % 3 - 1));
    Hot.agrees(OBJECTS.length, i -> Array.getLength(OBJECTS[i]));
    Object[] strings = new String[] {"a", "b", "c"};
    Hot.agrees(5, i -> new Object[] {Arrays.copyOf(strings, i), strings.clone().getClass(), LONGS.clone()});
    Hot.agrees(6, i -> Objects.checkIndex(i - 1, 3));
  }

  static void testCloneCopiesEveryField() {
    Hot.agrees(3, i -> {
      Cell cell = new Cell();
      cell.small = (byte) -i;
      cell.reference = OBJECTS[i];
      Cell copy = cell.copy();
      return new Object[] {copy.small, copy.reference, copy != cell};
    });
  }

  static final class WideCell extends Cell {
    long extra = 1L << 40;
  }

  static void testCloneOfASubclassCopiesItsFieldsToo() {
    Cell[] cells = {new Cell(), new WideCell()};
    cells[1].reference = "kept";
    Hot.agrees(2, i -> {
      Cell copy = cells[i].copy();
      return new Object[] {copy.reference, copy != cells[i], copy instanceof WideCell wide ? wide.extra : 0};
    });
  }

  static void testIdentityHashIsTheSameLockedOrNot() {
    Hot.agrees(OBJECTS.length, i -> System.identityHashCode(OBJECTS[i]));
    Hot.agrees(2, i -> {
      Object fresh = new Object();
      int first = fresh.hashCode();
      synchronized (fresh) {
        return first == fresh.hashCode();
      }
    });
  }

  static void testWideStrings() {
    Hot.agrees(6, i -> new StringBuilder("\u20acuro").append((char) (0xfff0 + i)).toString().charAt(i));
  }

  static void testAtomicsAndBuffers() {
    ByteBuffer direct = ByteBuffer.allocateDirect(16);
    Hot.agrees(10, i -> {
      AtomicLong number = new AtomicLong(3);
      AtomicReference<Object> reference = new AtomicReference<>(OBJECTS[0]);
      Cell cell = new Cell();
      NUMBER.setVolatile(cell, i);
      return new Object[] {number.getAndAdd(LONGS[i]), number.compareAndSet(4, 9), number.getAndSet(1),
          reference.compareAndExchange(OBJECTS[i % 2], null), reference.getAndSet(Thread.currentThread()),
          (int) NUMBER.getAndAdd(cell, 2), cell.number, direct.putLong(1, LONGS[i]).getShort(i)};
    });
  }

  static void testLoopSeesItsReferenceCleared() throws InterruptedException {
    WeakReference<Object> reference = new WeakReference<>(new Object());
    Thread spinner = new Thread(() -> {
      while (!reference.refersTo(null)) continue;
    });
    spinner.start();
    Thread.sleep(50);
    Check.afterCollections(() -> !spinner.isAlive());
  }

  static void testSpinWaitSeesAPlainField() throws InterruptedException {
    Cell cell = new Cell();
    Worker spinner = Worker.start(() -> {
      while (cell.number == 0) Thread.onSpinWait();
    });
    Thread.sleep(100);
    cell.number = 1;
    Check.eventually(() -> !spinner.isAlive());
  }

  static void testConstantHandles() {
    Hot.agrees(OBJECTS.length, i -> {
      try {
        return (int) LENGTH.invoke(OBJECTS[i]);
      } catch (Throwable thrown) {
        return thrown.getClass();
      }
    });
  }

  static int throughSite() {
    try {
      return (int) THROUGH_SITE.invokeExact();
    } catch (Throwable thrown) {
      throw new AssertionError(thrown);
    }
  }

  static void testCallSiteThatIsRetargeted() {
    Hot.agrees(1, i -> throughSite());
    SITE.setTarget(MethodHandles.constant(int.class, 2));
    Check.equal(2, throughSite());
  }
}
