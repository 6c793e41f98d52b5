import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/** Fields, arrays, type checks, cloning and strings. */
final class ObjectsAndArrays {
  static class Narrow {
    byte b;
    Object first;
    char c;
  }

  static final class Wide extends Narrow implements Cloneable {
    static long staticLong;
    static byte staticByte;
    static double staticDouble;
    static Object staticObject;

    boolean z;
    long j;
    short s;
    float f;
    Object second;
    double d;
    volatile int i;

    List<Object> values() {
      return Arrays.asList(b, first, c, z, j, s, f, second, d, i);
    }
    Wide copy() throws CloneNotSupportedException {
      return (Wide) clone();
    }
  }

  static final class Unique {
    Object copy() throws CloneNotSupportedException {
      return clone();
    }
  }

  static void testFieldsStartAtZeroAndDoNotOverlap() throws Exception {
    Wide wide = new Wide();
    Check.equal(Arrays.asList((byte) 0, null, '\0', false, 0L, (short) 0, 0f, null, 0d, 0), wide.values());
    wide.b = -1;
    wide.first = "a";
    wide.c = '\uffff';
    wide.z = true;
    wide.j = Long.MIN_VALUE;
    wide.s = -2;
    wide.f = 1.5f;
    wide.second = "b";
    wide.d = -2.5;
    wide.i = -3;
    List<Object> expected = List.of((byte) -1, "a", '\uffff', true, Long.MIN_VALUE, (short) -2, 1.5f, "b", -2.5, -3);
    Check.equal(expected, wide.values());
    Check.equal(expected, wide.copy().values());
    Check.raises(CloneNotSupportedException.class, () -> new Unique().copy());
  }

  static void testStatics() {
    Wide.staticByte--;
    Wide.staticLong += 1L << 40;
    Wide.staticDouble -= 0.5;
    Wide.staticObject = "s";
    Check.equal(List.of((byte) -1, 1L << 40, -0.5, "s"),
        List.of(Wide.staticByte, Wide.staticLong, Wide.staticDouble, Wide.staticObject));
  }

  static void testElementsKeepTheirSignAndWidth() {
    Check.equal(new int[] {-1, 0xffff, -1, -1},
        new int[] {new byte[] {0, -1}[1], new char[] {0, 0xffff}[1], new short[] {0, -1}[1], new int[] {0, -1}[1]});
    long[] longs = {1, 1L << 40};
    double[] doubles = {1, 0.5};
    float[] floats = {1, 0.5f};
    boolean[] flags = {false, true};
    Check.equal(1L << 40, longs[1]++);
    Check.equal(1.5, doubles[1] += floats[0]);
    Check.equal(0.25f, floats[1] *= floats[1]);
    Check.that(flags[0] ^= flags[1]);
  }

  static void testIndexesAreChecked() {
    int[] three = new int[3];
    Check.equal("Index 3 out of bounds for length 3",
        Check.raises(ArrayIndexOutOfBoundsException.class, () -> three[3]++).getMessage());
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> three[-1] = 0);
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> three[Integer.MIN_VALUE] = 0);
    Check.equal("-1", Check.raises(NegativeArraySizeException.class, () -> new long[-1].clone()).getMessage());
  }

  static void testSeveralDimensions() {
    String[][][] cube = new String[2][3][];
    Check.equal(3, cube[1].length);
    Check.that(cube[0] != cube[1] && cube[1][2] == null);
    Check.equal("[[[Ljava.lang.String;", cube.getClass().getName());
    Check.equal(new long[][] {{0}, {0}}, new long[2][1]);
    Check.raises(NegativeArraySizeException.class, () -> new int[0][-1].clone());
  }

  static void testTypeChecks() {
    Object strings = new String[0][];
    Object ints = new int[0];
    Object nothing = null;
    Check.that(strings instanceof Object[][] && strings instanceof Comparable<?>[][]);
    Check.that(strings instanceof Cloneable[] && strings instanceof Serializable && ints instanceof Cloneable);
    Check.that(!(strings instanceof String[]) && !(ints instanceof Object[]) && !(ints instanceof long[]));
    Check.that(new Runnable[0] instanceof Object[] && List.of() instanceof RandomAccess);
    Check.that(!(nothing instanceof Object) && (String) nothing == null);
    Check.contains("class [I cannot be cast to class java.lang.String",
        Check.raises(ClassCastException.class, () -> ((String) ints).length()).getMessage());
  }

  static void testStoresAreChecked() {
    Object[] numbers = new Number[1];
    numbers[0] = 1;
    Check.equal("java.lang.String", Check.raises(ArrayStoreException.class, () -> numbers[0] = "x").getMessage());
    numbers[0] = null;
  }

  static void testArraycopy() {
    int[] ints = {1, 2, 3, 4, 5};
    System.arraycopy(ints, 0, ints, 1, 4);
    Check.equal(new int[] {1, 1, 2, 3, 4}, ints);
    System.arraycopy(ints, 5, ints, 0, 0);
    String[] strings = new String[3];
    Check.raises(ArrayStoreException.class, () -> System.arraycopy(new Object[] {"a", 1, "c"}, 0, strings, 0, 3));
    Check.equal(new String[] {"a", null, null}, strings);
    Check.raises(ArrayStoreException.class, () -> System.arraycopy(ints, 0, new float[5], 0, 0));
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> System.arraycopy(ints, 1, ints, 0, Integer.MAX_VALUE));
    Check.contains("destination index -1",
        Check.raises(ArrayIndexOutOfBoundsException.class, () -> System.arraycopy(ints, 4, ints, -1, 5)).getMessage());
    Check.raises(NullPointerException.class, () -> System.arraycopy(null, 0, ints, 0, 0));
  }

  static void testLiteralsAreInternedAndDecoded() {
    Check.same("same text", new StringBuilder("same ").append("text").toString().intern());
    Check.equal(new char[] {0, 0xe9, 0x20ac, 0xd83d, 0xde00}, "\0\u00e9\u20ac\ud83d\ude00".toCharArray());
    String fresh = Long.toString(System.nanoTime());
    Check.same(fresh, fresh.intern());
  }
}
