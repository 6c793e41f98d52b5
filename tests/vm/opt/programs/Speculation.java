// flags: -Xmx32m -Xmn2m -XX:MaxTenuringThreshold=0
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What the optimizer guesses, moves or remembers must never show. */
public class Speculation {
  static class Box {
    int value = 3;
  }

  static final class Constant {
    final int value;

    Constant(int value) {
      this.value = value;
    }
  }

  static int sum(int[] counts, Box box, int rounds) {
    int total = 0;
    for (int i = 0; i < rounds; i++) {
      counts[0]++;
      total += box.value;
    }
    return total;
  }

  static void testHoistedCheckFailsWhereTheBytecodeDoes() {
    int[] counts = new int[1];
    Check.equal(0, Hot.surprised(5, 0, rounds -> sum(counts, rounds == 0 ? null : new Box(), rounds)));
    counts[0] = 0;
    Check.raises(NullPointerException.class, () -> sum(counts, null, 5));
    Check.equal(1, counts[0]);
  }

  static int indexOf(int[] values, int wanted, int end) {
    for (int i = 0; i < end; i++) {
      if (values[i] == wanted)
        return i;
    }
    return -1;
  }

  static void testALoopMayEndBeforeTheIndexThatItsBoundAllows() {
    int[] values = new int[20];
    values[19] = 1;
    Check.equal(19, Hot.surprised(20, 1000, end -> indexOf(values, 1, end)));
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> indexOf(values, 2, 21));
  }

  static void testACounterThatWrapsAroundRunsOffItsArray() {
    int[] values = new int[20];
    Check.equal(ArrayIndexOutOfBoundsException.class, Hot.surprised(100, Integer.MAX_VALUE, last -> {
      int total = 0;
      for (int i = last - 19; i <= last; i++) total += values[i - last + 19] / (i | 1);
      return total;
    }));
  }

  static void testASumThatWrapsAroundIsComparedAsItIs() {
    Check.equal(10, Hot.surprised(0, Integer.MIN_VALUE, offset -> {
      int large = 0;
      for (int i = -10; i < 10; i++) {
        if (i + offset >= 100)
          large++;
      }
      return large;
    }));
  }

  static void testLoadStaysBehindItsCast() {
    Object[] things = {new Box(), "text"};
    Hot.agrees(2, i -> {
      Object thing = things[i];
      int total = 0;
      for (int round = 0; round < 4; round++) {
        if (thing instanceof Box box)
          total += box.value;
      }
      return total;
    });
  }

  static void testStoreThroughAnAlias() {
    Box[] boxes = {new Box(), new Box()};
    Hot.agrees(4, i -> {
      Box first = boxes[i / 2];
      first.value = 1;
      boxes[i % 2].value = 2;
      return first.value;
    });
  }

  static void testFinalFieldThatReflectionWrites() throws ReflectiveOperationException {
    Field field = Constant.class.getDeclaredField("value");
    field.setAccessible(true);
    Hot.agrees(3, i -> {
      Constant constant = new Constant(i);
      int before = constant.value;
      try {
        field.setInt(constant, 10);
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
      return before + constant.value;
    });
  }

  static int classify(int key) {
    return switch (key) {
      case Integer.MIN_VALUE -> 1;
      case -3, -2 -> 2;
      case 0 -> 3;
      case 1 -> 4;
      case 2, 5 -> 5;
      case 3 -> 6;
      case 4 -> 7;
      case 7 -> 8;
      case 100_000 -> 9;
      case Integer.MAX_VALUE -> 10;
      default -> 0;
    };
  }

  static void testSwitchWithCasesThatHadNeverRun() {
    Check.equal(9, Hot.surprised(3, 100_000, Speculation::classify));
    int[] keys = {Integer.MIN_VALUE, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 100_000, Integer.MAX_VALUE};
    Hot.agrees(keys.length, i -> classify(keys[i]));
  }

  static void testInterfaceTestsOnClassesWithManyInterfacesOrNone() {
    Object[] things = {new Object(), "text", 1, new int[0], new ArrayList<>(), new java.util.LinkedList<>(),
        new java.util.concurrent.ConcurrentSkipListSet<>(), new StringBuilder(), java.time.LocalDate.EPOCH};
    Hot.agrees(things.length, i -> {
      Object thing = things[i];
      return List.of(thing instanceof Comparable, thing instanceof Cloneable, thing instanceof Iterable,
          thing instanceof java.io.Serializable, thing instanceof java.util.Deque,
          thing instanceof CharSequence text ? text.length() : -1,
          thing instanceof java.util.Collection<?> all && all.isEmpty());
    });
  }

  static void testArrayStoreOfAnotherClass() {
    Object[][] arrays = {new Object[1], new String[1], new Comparable<?>[1]};
    Object[] values = {"text", 1, null, new Box()};
    Check.equal(ArrayStoreException.class, Hot.surprised(0, 1, i -> arrays[i][0] = 1));
    Hot.agrees(12, i -> arrays[i / 4][0] = values[i % 4]);
  }

  static synchronized int locked(int n, List<String> trace) {
    try {
      return new int[n - 1].length + 10 / (n - 2);
    } catch (NegativeArraySizeException e) {
      throw new IllegalStateException();
    } finally {
      trace.add("finally");
    }
  }

  static void testExceptionsThatAreReallyThrown() {
    Hot.agrees(4, n -> {
      List<String> trace = new ArrayList<>();
      try {
        trace.add("gave " + locked(n, trace));
      } catch (ArithmeticException | IllegalStateException e) {
        trace.add(e.getClass() + " " + Thread.holdsLock(Speculation.class));
      }
      return trace;
    });
  }

  static synchronized long twoLoops(int rounds) {
    long total = 0;
    for (int i = 0; i < rounds; i++) total += i;
    for (int i = 0; i < 500; i++) total--;
    return total;
  }

  static void testSynchronizedMethodThatLeavesItsLoopAndGetsHotAgain() {
    Check.equal(100_000L * 99_999 / 2 - 500, twoLoops(100_000));
    Check.that(!Thread.holdsLock(Speculation.class));
  }

  static double many(int a, long b, float c, double d, Object e, int f, double g, Object h, long i, float j) {
    if (a > 0)
      return many(a - 1, i, j, g, h, f + 1, d, e, b, c) * 2;
    return b + 3 * c + 5 * d + e.hashCode() + f + 7 * g + 2 * h.hashCode() + 11 * i + 13 * j;
  }

  static void testArgumentsOnTheStackThatChangePlaces() {
    Hot.agrees(6, n -> many(n, 1L << 40, 1.5f, 0.25, "e", 2, 9.5, "h", -4, 8f));
  }

  static final class Holder {
    final byte[] first = new byte[40_000];
    final byte[] second = new byte[40_000];
  }

  /** Collections fall between the holder's allocation and its stores, and more of them follow. */
  static void testNewObjectThatIsOldBeforeItsFieldsAreSet() {
    Holder[] holders = new Holder[64];
    for (int i = 0; i < 4000; i++) {
      Holder old = holders[i % 64];
      Check.that(old == null || (old.first[0] == (byte) (i - 64) && old.second[9] == (byte) (i - 64)));
      Holder holder = holders[i % 64] = new Holder();
      holder.first[0] = holder.second[9] = (byte) i;
    }
  }

  static void testMoreValuesThanRegistersAcrossCollections() {
    Hot.agrees(3, n -> {
      int[] a = {1}, b = {2}, c = {3}, d = {4}, e = {5}, f = {6}, g = {7}, h = {8};
      int[] i = {9}, j = {10}, k = {11}, l = {12}, m = {13}, o = {14};
      for (int round = 0; round < 20 + n; round++) {
        int[] first = Arrays.copyOf(a, 200);
        a = b;
        b = c;
        c = d;
        d = e;
        e = f;
        f = g;
        g = h;
        h = i;
        i = j;
        j = k;
        k = l;
        l = m;
        m = o;
        o = first;
      }
      return List.of(a[0], b[0], c[0], d[0], e[0], f[0], g[0], h[0], i[0], j[0], k[0], l[0], m[0], o[0]);
    });
  }
}
